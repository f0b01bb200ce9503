//! Each sort of AWS object: its lifecycle table, and the driver that makes its calls.
//!
//! A part's body is the create request in AWS's member names. Beside those it may hold `Region`,
//! `Tags`, and keys that a call of their own sets once the object exists.

pub(crate) mod acm;
pub(crate) mod ec2;
pub(crate) mod eks;
pub(crate) mod elb;
pub(crate) mod iam;
pub(crate) mod rds;
pub(crate) mod route53;
pub(crate) mod s3;
pub(crate) mod secret;

use std::time::Duration;

use kyku::provider::{
    ApiError, ApiResult, Attribute, Create, Created, Failure, Key, Kind, Listing, Object,
    Operation, Page, Proposal, Read, Sample, Sent, Step, Update, async_trait,
};
use kyku::{Error, Json};
use serde_json::json;

use crate::session::Session;
use crate::tags::Tags;

/// Where the object lives. Without it, that is the provider's region.
const REGION: Key =
    Key::new("Region").field("region").replaces().sent(Sent::Never).read(Read::Never);
const ARN: Attribute = Attribute::new("arn", Sample::Text);
/// For a kind that lives in the provider's region, and so has no [`REGION`] in its body.
pub(crate) const HOME: Attribute = Attribute::new("region", Sample::Text);
/// How long a new object may be missing from lists and reads.
const SETTLE: Duration = Duration::from_secs(30);

/// The calls for one kind. The contract is that of [`Api`](kyku::provider::Api).
#[async_trait]
pub(crate) trait Driver: Sync {
    fn kind(&self) -> &'static Kind;

    /// Whether its service has one endpoint for all regions.
    fn is_global(&self) -> bool {
        false
    }

    async fn list(&self, _aws: &Session, _listing: &Listing<'_>) -> ApiResult<Page> {
        Err(cannot(self.kind(), "listed"))
    }

    async fn read(&self, aws: &Session, id: &str, config: &Json) -> ApiResult<Option<Object>>;

    async fn find(&self, _aws: &Session, _config: &Json) -> ApiResult<Option<Object>> {
        Err(cannot(self.kind(), "found by name").meaning(Failure::Unsupported))
    }

    /// Where to list within the session's region, in a search for strays.
    async fn scopes(&self, _aws: &Session) -> ApiResult<Vec<Json>> {
        Ok(vec![json!({})])
    }

    /// Why AWS would refuse this, if it can be asked and would.
    async fn objection(
        &self,
        _aws: &Session,
        _proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        Ok(None)
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created>;

    /// Every route but that of tags.
    async fn update(&self, _aws: &Session, _update: &Update<'_>) -> ApiResult<Step> {
        Err(cannot(self.kind(), "updated"))
    }

    /// Sets these tags, and leaves the others.
    async fn tag(&self, _aws: &Session, _object: &Object, _tags: &Tags) -> ApiResult<()> {
        Err(cannot(self.kind(), "tagged"))
    }

    async fn untag(&self, _aws: &Session, _object: &Object, _keys: &[String]) -> ApiResult<()> {
        Err(cannot(self.kind(), "tagged"))
    }

    async fn delete(&self, aws: &Session, config: &Json, object: &Object) -> ApiResult<Step>;

    /// Whether what [`pending`] was given has finished.
    async fn poll(&self, _aws: &Session, _input: Json) -> ApiResult<bool> {
        Ok(true)
    }
}

pub(crate) fn drivers() -> Vec<&'static dyn Driver> {
    let services: &[&[&'static dyn Driver]] = &[
        ec2::DRIVERS,
        acm::DRIVERS,
        eks::DRIVERS,
        elb::DRIVERS,
        iam::DRIVERS,
        rds::DRIVERS,
        route53::DRIVERS,
        s3::DRIVERS,
        secret::DRIVERS,
    ];
    services.concat()
}

fn cannot(kind: &Kind, what: &str) -> ApiError {
    ApiError::fatal(format!("a {} cannot be {what}", kind.name))
}

/// A step that ends when the kind's driver, polled with `input`, says so.
fn pending(kind: &Kind, aws: &Session, input: Json) -> Step {
    Step::Pending(Operation(json!({ "kind": kind.name, "region": aws.region(), "input": input })))
}

/// Reads each object of a list that gave only their ids.
async fn read_each(
    driver: &dyn Driver,
    aws: &Session,
    ids: Vec<&str>,
    next: &Json,
) -> ApiResult<Page> {
    let mut objects = Vec::new();
    for id in ids {
        objects.extend(driver.read(aws, id, &Json::Null).await?);
    }
    Ok(Page::new(objects, crate::json::next_page(next)))
}

/// A scope for each of `parent`'s objects that Kyku made, with its id under `key`.
async fn scopes_inside(parent: &dyn Driver, aws: &Session, key: &str) -> ApiResult<Vec<Json>> {
    let parents = kyku::provider::every_page(|next| async move {
        let listing = Listing::new(parent.kind(), &Json::Null, "", next.as_deref());
        parent.list(aws, &listing).await.map(|page| (page.objects, page.next))
    });
    let marked = parents.await?.into_iter().filter(|object| object.mark.is_some());
    Ok(marked.map(|object| json!({ key: object.id })).collect())
}

/// The object that a read found on its one page. A page that is empty and leads on to another
/// does not say that the object is gone.
fn only_answer(page: Page, id: &str) -> ApiResult<Option<Object>> {
    if page.objects.is_empty() && page.next.is_some() {
        let message = format!("AWS answered the read of {id} with an empty page");
        return Err(ApiError::new(Failure::OutcomeUnknown, message));
    }
    Ok(page.objects.into_iter().find(|object| object.id == id))
}

/// Refuses to delete an object whose own protection, the key `flag`, is on.
fn unprotected(observed: &Object, flag: &str) -> kyku::Result<()> {
    if observed.config[flag] != true {
        return Ok(());
    }
    Err(Error::new(format!("`{flag}` is on, so AWS will not delete {}", observed.id))
        .help(format!("apply `{flag}: false` first; Kyku never lifts it by itself")))
}

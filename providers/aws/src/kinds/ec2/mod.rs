//! What EC2's objects share: tags in the create, filters on the describe, and a delete by id.

pub(crate) mod address;
pub(crate) mod group;
mod image;
pub(crate) mod instance;
mod instance_calls;
mod instance_checks;
pub(super) mod instance_type;
pub(crate) mod key_pair;
pub(crate) mod network;
pub(crate) mod routing;
pub(crate) mod volume;

use kyku::provider::{
    ApiError, ApiResult, Create, Created, Health, Key, Kind, Listing, Mark, Object, Page, Proposal,
    Step, Update, async_trait, every_page,
};
use kyku::{Error, Json};
use serde_json::json;

use super::{Driver, cannot, only_answer};
use crate::catalog::partition;
use crate::json::{items, next_page, text_at, with};
use crate::session::Session;
use crate::tags::{self, Tags};
use crate::wire::Operation;
use crate::wire::tables::ec2::{CREATE_TAGS, DELETE_TAGS};

pub(super) const DRIVERS: &[&dyn Driver] = &[
    &Ec2(&network::Vpcs),
    &Ec2(&network::Subnets),
    &Ec2(&routing::InternetGateways),
    &Ec2(&routing::RouteTables),
    &Ec2(&address::Addresses),
    &address::Associations,
    &Ec2(&routing::NatGateways),
    &Ec2(&group::Groups),
    &group::Rules,
    &Ec2(&key_pair::KeyPairs),
    &Ec2(&volume::Volumes),
    &Ec2(&instance_calls::Instances),
];

const NAME_TAG: Key = Key::new("Tags.Name").field("name");
const NETWORK: Key = Key::new("VpcId").field("network").replaces();

/// How one sort of object is called for.
struct Calls {
    /// Its name in `TagSpecifications` and in ARNs.
    resource_type: &'static str,
    /// The member that holds its id. With an `s`, it selects objects in a describe.
    id: &'static str,
    create: &'static Operation,
    /// A JSON Pointer to the id in the create's reply.
    created: &'static str,
    describe: &'static Operation,
    /// The list in the describe's reply.
    list: &'static str,
    page_size: Option<u16>,
    delete: &'static Operation,
}

/// What is particular to one sort of object.
#[async_trait]
trait Particulars: Sync {
    fn kind(&self) -> &'static Kind;

    fn calls(&self) -> Calls;

    /// Turns an object whose config is the describe's item into one in the shape of the body.
    /// `None` if it is deleted but still listed.
    fn observe(&self, object: Object) -> ApiResult<Option<Object>>;

    /// Adds what `config` declares and the describe omits.
    async fn complete(&self, _aws: &Session, object: Object, _config: &Json) -> ApiResult<Object> {
        Ok(object)
    }

    /// The filters that find it without a mark.
    fn filters(&self, _config: &Json) -> Option<Vec<Json>> {
        None
    }

    /// The filters found nothing. An error says what stands in its place.
    async fn check_room(&self, _aws: &Session, _config: &Json) -> ApiResult<()> {
        Ok(())
    }

    /// Why AWS would refuse this, if it can be asked and would.
    async fn objection(
        &self,
        _aws: &Session,
        _proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        Ok(None)
    }

    /// The create request, less tags and token.
    async fn request(&self, _aws: &Session, create: &Create<'_>) -> ApiResult<Json> {
        Ok(create.body.clone())
    }

    async fn update(&self, _aws: &Session, _update: &Update<'_>) -> ApiResult<Step> {
        Err(cannot(self.kind(), "updated"))
    }

    /// Undoes what would block its delete.
    async fn release(&self, _aws: &Session, _object: &Object) -> ApiResult<()> {
        Ok(())
    }
}

/// A filter on one value, which is never read as a pattern.
fn filter(name: &str, value: &Json) -> Json {
    let value = value.as_str().unwrap_or_default();
    let literal = value.replace('\\', "\\\\").replace('*', "\\*").replace('?', "\\?");
    json!({ "Name": name, "Values": [literal] })
}

/// The health of an object whose `State` is `pending` until it is `available`.
fn availability(object: &Object) -> Health {
    match object.config["State"].as_str() {
        Some(state @ ("pending" | "creating" | "deleting")) => Health::Pending(state.to_owned()),
        Some(state @ ("failed" | "error")) => {
            Health::Failed(object.config["FailureMessage"].as_str().unwrap_or(state).to_owned())
        }
        _ => Health::Ready,
    }
}

/// The object, with these entries over its config.
fn amended(mut object: Object, changes: Json) -> Object {
    object.config = with(&object.config, changes);
    object
}

struct Ec2(&'static dyn Particulars);

impl Ec2 {
    async fn describe(&self, aws: &Session, mut input: Json) -> ApiResult<Page> {
        let calls = self.0.calls();
        if calls.describe.takes("IncludePublicKey") {
            input = with(&input, json!({ "IncludePublicKey": true }));
        }
        let Some(reply) = aws.if_found(calls.describe, input).await? else {
            return Ok(Page::default());
        };
        let (region, account) = (aws.region(), &aws.caller().await?.account);
        let arn =
            format!("arn:{}:ec2:{region}:{account}:{}", partition(region), calls.resource_type);
        // Instances come grouped by the call that launched them.
        let entries = items(&reply[calls.list]).iter().flat_map(|entry| match calls.list {
            "Reservations" => items(&entry["Instances"]),
            _ => std::slice::from_ref(entry),
        });
        let mut objects = Vec::new();
        for entry in entries {
            let id = text_at(entry, &format!("/{}", calls.id))?;
            let object = tags::object(id, entry, tags::from_list(&entry["Tags"]));
            objects.extend(self.0.observe(object.attribute("arn", format!("{arn}/{id}")))?);
        }
        Ok(Page::new(objects, next_page(&reply["NextToken"])))
    }

    async fn page(&self, aws: &Session, filters: &[Json], page: Option<&str>) -> ApiResult<Page> {
        let calls = self.0.calls();
        let key = if calls.describe.takes("Filters") { "Filters" } else { "Filter" };
        let input = json!({ key: filters, "MaxResults": calls.page_size, "NextToken": page });
        self.describe(aws, input).await
    }

    async fn all(&self, aws: &Session, filters: &[Json]) -> ApiResult<Vec<Object>> {
        every_page(|next| async move {
            self.page(aws, filters, next.as_deref()).await.map(|it| (it.objects, it.next))
        })
        .await
    }
}

#[async_trait]
impl Driver for Ec2 {
    fn kind(&self) -> &'static Kind {
        self.0.kind()
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let ours = filter(&format!("tag:{}", Mark::STACK), &listing.stack.into());
        self.page(aws, &[ours], listing.page).await
    }

    async fn read(&self, aws: &Session, id: &str, config: &Json) -> ApiResult<Option<Object>> {
        let page = self.describe(aws, json!({ format!("{}s", self.0.calls().id): [id] })).await?;
        match only_answer(page, id)? {
            Some(object) => Ok(Some(self.0.complete(aws, object, config).await?)),
            None => Ok(None),
        }
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        let Some(filters) = self.0.filters(config) else {
            return Ok(None);
        };
        let mut found = self.all(aws, &filters).await?;
        if found.len() > 1 {
            let ids: Vec<_> = found.iter().map(|object| object.id.as_str()).collect();
            let message = format!("more than one {} matches: {}", self.kind().name, ids.join(", "));
            return Err(ApiError::fatal(message).help("name the one that you mean by its id"));
        }
        match found.pop() {
            Some(object) => Ok(Some(self.0.complete(aws, object, config).await?)),
            None => self.0.check_room(aws, config).await.map(|()| None),
        }
    }

    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        self.0.objection(aws, proposal).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let calls = self.0.calls();
        let tags = tags::to_list(&tags::for_create(create));
        let marks = json!({
            "Tags": null,
            "TagSpecifications": [{ "ResourceType": calls.resource_type, "Tags": tags }],
            "ClientToken": calls.create.takes("ClientToken").then_some(&create.mark.token),
        });
        let reply =
            aws.call(calls.create, with(&self.0.request(aws, create).await?, marks)).await?;
        Ok(Created::new(text_at(&reply, calls.created)?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        self.0.update(aws, update).await
    }

    async fn tag(&self, aws: &Session, object: &Object, tags: &Tags) -> ApiResult<()> {
        let input = json!({ "Resources": [object.id], "Tags": tags::to_list(tags) });
        aws.call(&CREATE_TAGS, input).await.map(drop)
    }

    async fn untag(&self, aws: &Session, object: &Object, keys: &[String]) -> ApiResult<()> {
        let keys: Json = keys.iter().map(|key| json!({ "Key": key })).collect();
        aws.call(&DELETE_TAGS, json!({ "Resources": [object.id], "Tags": keys })).await.map(drop)
    }

    async fn delete(&self, aws: &Session, _: &Json, object: &Object) -> ApiResult<Step> {
        let Calls { delete, id, .. } = self.0.calls();
        self.0.release(aws, object).await?;
        let input = if delete.takes(id) {
            json!({ id: object.id })
        } else {
            json!({ format!("{id}s"): [object.id] })
        };
        aws.if_found(delete, input).await?;
        Ok(Step::Settling)
    }

    async fn poll(&self, aws: &Session, input: Json) -> ApiResult<bool> {
        volume::is_modified(aws, input).await
    }
}

//! The I/O half: each call goes to the driver of its kind, in the region of its part.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kyku::provider::{
    Account, Api, ApiError, ApiResult, Checked, Create, Created, Kind, Listing, Mark, Object,
    Operation, Page, Proposal, Search, Step, Target, Update, async_trait,
};
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

use crate::json::{typed, with};
use crate::kinds::{self, Driver};
use crate::session::{Connection, Session};
use crate::tags;

/// Where calls to global services go when the provider has no region.
const GLOBAL_REGION: &str = "us-east-1";

pub(crate) struct AwsApi {
    connection: Arc<Connection>,
    drivers: BTreeMap<&'static str, &'static dyn Driver>,
}

/// What [`kinds::pending`] puts in an operation.
#[derive(Deserialize)]
struct Pending {
    kind: String,
    region: String,
    input: Json,
}

impl AwsApi {
    pub async fn new(connection: Connection) -> ApiResult<Self> {
        connection.credentials.get().await?;
        Ok(Self {
            connection: Arc::new(connection),
            drivers: kinds::drivers().into_iter().map(|each| (each.kind().name, each)).collect(),
        })
    }

    fn driver(&self, kind: &str) -> ApiResult<&'static dyn Driver> {
        let driver = self.drivers.get(kind).copied();
        driver.ok_or_else(|| ApiError::fatal(format!("this provider has no kind `{kind}`")))
    }

    fn route(&self, kind: &Kind, config: &Json) -> ApiResult<(&'static dyn Driver, Session)> {
        let driver = self.driver(kind.name)?;
        let region = (config["Region"].as_str().or(self.connection.home()))
            .or(driver.is_global().then_some(GLOBAL_REGION))
            .ok_or_else(|| {
                ApiError::fatal(format!(
                    "a {} lives in the provider's region, and none is set",
                    kind.name
                ))
                .help("set AWS_REGION, or use `Aws::from_env().region(..)`")
            })?;
        Ok((driver, Session::new(&self.connection, region)))
    }

    /// A session for questions about the account as a whole.
    fn home(&self) -> Session {
        Session::new(&self.connection, self.connection.home().unwrap_or(GLOBAL_REGION))
    }

    /// A region that does not exist has no endpoint to say so, so the provider's own is asked.
    async fn region_objection(&self, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        let Some(region) = proposal.sends("Region").and_then(Json::as_str) else {
            return Ok(None);
        };
        let home = self.home();
        if region == home.region() {
            return Ok(None);
        }
        let enabled = home.enabled_regions().await?;
        if enabled.iter().any(|known| known == region) {
            return Ok(None);
        }
        let error = Error::new(format!("this account has no region {region}"));
        Ok(Some(error.help(format!("enable it, or use one of {}", enabled.join(", ")))))
    }

    /// The regions that the stack's objects name, and the provider's own.
    fn regions<'a>(&'a self, search: &Search<'a>) -> BTreeSet<&'a str> {
        let named = search.neighbours.iter().filter_map(|it| it.config["Region"].as_str());
        named.chain(self.connection.home()).collect()
    }
}

/// State keeps this for the kinds that declare it.
fn located(object: Object, aws: &Session) -> Object {
    object.attribute(kinds::HOME.name, aws.region())
}

#[async_trait]
impl Api for AwsApi {
    async fn account(&self) -> ApiResult<Option<Account>> {
        let region = self.connection.home().map(str::to_owned);
        Ok(Some(Account::new(&self.home().caller().await?.account, region)))
    }

    async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page> {
        let (driver, aws) = self.route(listing.kind, listing.scope)?;
        let Page { objects, next, .. } = driver.list(&aws, listing).await?;
        Ok(Page::new(objects.into_iter().map(|it| located(it, &aws)).collect(), next))
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        let (driver, aws) = self.route(target.kind, target.config)?;
        Ok(driver.read(&aws, target.id, target.config).await?.map(|it| located(it, &aws)))
    }

    async fn find(&self, kind: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        let (driver, aws) = self.route(kind, config)?;
        Ok(driver.find(&aws, config).await?.map(|it| located(it, &aws)))
    }

    async fn scopes(&self, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        let driver = self.driver(search.kind.name)?;
        if !search.kind.scope.contains(&"Region") {
            // With no region of the provider's own, no key or secret can have been made.
            let has_place = driver.is_global() || self.connection.home().is_some();
            return Ok(if has_place { search.shared_scopes() } else { Vec::new() });
        }
        let mut scopes = Vec::new();
        for region in self.regions(search) {
            let inner = driver.scopes(&Session::new(&self.connection, region)).await?;
            scopes.extend(inner.iter().map(|scope| with(scope, json!({ "Region": region }))));
        }
        Ok(scopes)
    }

    async fn check(&self, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        if let Some(objection) = self.region_objection(proposal).await? {
            return Ok(Checked::Refused(objection));
        }
        let (driver, aws) = self.route(proposal.kind, proposal.config)?;
        Ok(driver.objection(&aws, proposal).await?.map_or(Checked::Passed, Checked::Refused))
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        let (driver, aws) = self.route(create.kind, create.config)?;
        let created = driver.create(&aws, create).await?;
        self.connection.note_create();
        Ok(created)
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        let (driver, aws) = self.route(update.target.kind, update.target.config)?;
        if update.route != tags::ROUTE {
            return driver.update(&aws, update).await;
        }
        let set = tags::from_map(&update.target.config["Tags"]);
        let previous = tags::from_map(&update.previous["Tags"]);
        let removed: Vec<_> = previous.into_keys().filter(|key| !set.contains_key(key)).collect();
        if !removed.is_empty() {
            driver.untag(&aws, update.observed, &removed).await?;
        }
        if !set.is_empty() {
            driver.tag(&aws, update.observed, &set).await?;
        }
        Ok(Step::Settling)
    }

    async fn mark(&self, target: &Target<'_>, observed: &Object, mark: &Mark) -> ApiResult<Step> {
        let (driver, aws) = self.route(target.kind, target.config)?;
        driver.tag(&aws, observed, &tags::of_mark(mark)).await?;
        Ok(Step::Done(None))
    }

    async fn delete(&self, target: &Target<'_>, observed: &Object) -> ApiResult<Step> {
        let (driver, aws) = self.route(target.kind, target.config)?;
        driver.delete(&aws, target.config, observed).await
    }

    async fn poll(&self, operation: &Operation) -> ApiResult<bool> {
        let Pending { kind, region, input } = typed(&operation.0)?;
        self.driver(&kind)?.poll(&Session::new(&self.connection, &region), input).await
    }

    async fn cluster_token(&self, cluster: &str) -> ApiResult<kyku::provider::Token> {
        let credentials = self.connection.credentials.get().await?;
        crate::token::for_cluster(cluster, credentials, std::time::SystemTime::now())
    }

    fn credentials(&self) -> Vec<String> {
        self.connection.credentials.secrets()
    }
}

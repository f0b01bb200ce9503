//! The I/O half.
//!
//! Nearly every Google object lives in a [`Collection`], which makes all of its calls; a kind adds
//! only its [`Quirks`]. What has no name of its own, such as an attachment, is a [`Setting`].

mod auth;
mod collection;
mod dialect;
mod google;
mod marks;
pub(crate) mod names;
mod operation;
pub(crate) mod patch;
mod quirks;

pub(crate) use collection::{Collection, Insert, Place, RESPELL, zone_of};
pub(crate) use google::{Google, Service, at};
use kyku::Json;
use kyku::provider::{
    Account, Api, ApiError, ApiResult, Checked, Create, Created, Kind, Listing, Mark, Object,
    Operation, Page, Proposal, Search, Step, Target, Token, Update, async_trait,
};
pub(crate) use marks::Carrier;
pub(crate) use operation::again;
pub(crate) use quirks::Quirks;

use crate::resources::{COLLECTIONS, SETTINGS};

/// Something that lives inside another object, and that its config alone identifies.
#[async_trait]
pub(crate) trait Setting: Sync {
    fn kind(&self) -> &'static Kind;

    fn id(&self, config: &Json) -> ApiResult<String>;

    /// It, if both it and its parent exist. The id is filled in afterwards.
    async fn get(&self, google: &Google, config: &Json) -> ApiResult<Option<Object>>;

    /// Makes it as `config` says. Doing so twice is harmless.
    async fn put(&self, google: &Google, config: &Json) -> ApiResult<Step>;

    async fn remove(&self, google: &Google, config: &Json, observed: &Object) -> ApiResult<Step>;
}

enum Server {
    Collection(&'static Collection),
    Setting(&'static dyn Setting),
}

fn server(kind: &Kind) -> ApiResult<Server> {
    let collection = COLLECTIONS.iter().find(|collection| collection.kind.name == kind.name);
    let setting = || SETTINGS.iter().find(|setting| setting.kind().name == kind.name);
    collection
        .map(|collection| Server::Collection(collection))
        .or_else(|| setting().map(|setting| Server::Setting(*setting)))
        .ok_or_else(|| ApiError::fatal(format!("this provider has no kind `{}`", kind.name)))
}

#[async_trait]
impl Api for Google {
    async fn account(&self) -> ApiResult<Option<Account>> {
        Ok(Some(Account::new(&self.project, None)))
    }

    async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page> {
        match server(listing.kind)? {
            Server::Collection(collection) => collection.list(self, listing).await,
            Server::Setting(_) => Ok(Page::default()),
        }
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        match server(target.kind)? {
            Server::Collection(collection) => collection.read(self, target).await,
            Server::Setting(_) => self.find(target.kind, target.config).await,
        }
    }

    async fn find(&self, kind: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        match server(kind)? {
            Server::Collection(collection) => collection.find(self, config).await,
            Server::Setting(setting) => {
                let mut found = setting.get(self, config).await?;
                if let Some(object) = &mut found {
                    object.id = setting.id(config)?;
                }
                Ok(found)
            }
        }
    }

    async fn scopes(&self, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        match server(search.kind)? {
            Server::Collection(collection) => collection.scopes(self).await,
            Server::Setting(_) => Ok(Vec::new()),
        }
    }

    async fn check(&self, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        let Server::Collection(collection) = server(proposal.kind)? else {
            return Ok(Checked::Passed);
        };
        Ok(collection.objection(self, proposal).await?.map_or(Checked::Passed, Checked::Refused))
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        match server(create.kind)? {
            Server::Collection(collection) => collection.create(self, create).await,
            Server::Setting(setting) => Ok(Created::new(
                setting.id(create.config)?,
                setting.put(self, create.config).await?,
            )),
        }
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        match server(update.target.kind)? {
            Server::Collection(collection) => collection.update(self, update).await,
            Server::Setting(setting) => setting.put(self, update.target.config).await,
        }
    }

    async fn mark(&self, target: &Target<'_>, _observed: &Object, mark: &Mark) -> ApiResult<Step> {
        match server(target.kind)? {
            Server::Collection(collection) => collection.mark(self, target.id, mark).await,
            Server::Setting(_) => Ok(Step::Done(None)),
        }
    }

    async fn delete(&self, target: &Target<'_>, observed: &Object) -> ApiResult<Step> {
        match server(target.kind)? {
            Server::Collection(collection) => collection.delete(self, target, observed).await,
            Server::Setting(setting) => setting.remove(self, target.config, observed).await,
        }
    }

    async fn poll(&self, operation: &Operation) -> ApiResult<bool> {
        self.has_finished(operation).await
    }

    /// GKE takes the same access token as the APIs.
    async fn cluster_token(&self, _cluster: &str) -> ApiResult<Token> {
        self.auth.current().await
    }

    fn credentials(&self) -> Vec<String> {
        self.client.secrets()
    }
}

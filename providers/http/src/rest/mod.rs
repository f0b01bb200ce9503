//! The shape that plain REST resources share.
//!
//! A provider implements [`Cloud`] once, for what all of its API has in common: paging, marks and
//! operations. It implements [`Rest`] for each kind, giving the path and how to read a reply, and
//! overriding only what is peculiar. [`RestApi`] then sends each of the engine's calls to its kind.

mod api;
mod config;
mod offers;
pub mod plain;

pub use api::RestApi;
pub use config::{is_among, items, missing, pick, query, reshaped, set, text};
use kyku::Json;
use kyku::provider::{
    Account, ApiError, ApiResult, Checked, Create, Created, Kind, Listing, Mark, Object, Operation,
    Page, Proposal, Search, Step, Target, Token, Update, async_trait,
};
pub use offers::{Offers, Unfit, checked, is_foreign, not_offered};

use crate::{Client, Path};

/// The help for a name that is taken. `import` comes last, as it makes the object this stack's to delete.
pub const TAKEN: &str = "to use the one that exists, look it up if it is a network, key or zone (`ExistingVpc`, \
    `ExistingSshKey`, `ExistingDnsZone`); otherwise declare another name, or `import` it if nothing else \
    manages it and `destroy` may delete it";

/// What all the resources of one API have in common.
#[async_trait]
pub trait Cloud: Send + Sync + 'static {
    /// The client that plain calls go through, and whose pace and secrets the engine gets.
    fn client(&self) -> &Client;

    /// Asks for the largest page, and for the one that `page` names.
    fn paged(&self, path: Path, page: Option<&str>) -> Path;

    /// What names the page after this one.
    fn next_page(&self, reply: &Json) -> ApiResult<Option<String>>;

    /// Narrows a list to one stack's objects, where every list can be.
    fn of_stack(&self, path: Path, _stack: &str) -> Path {
        path
    }

    /// Puts the mark into a request, in the cloud's usual way.
    fn put_mark(&self, body: &mut Json, mark: &Mark);

    /// Where the object with this id is, in `collection`.
    fn member(&self, collection: Path, id: &str) -> ApiResult<Path> {
        Ok(collection.segment(id))
    }

    /// Rewrites the mark of the object at `path`, where one call does that for every kind.
    async fn mark(&self, path: Path, _observed: &Object, _mark: &Mark) -> ApiResult<Step> {
        Err(ApiError::fatal(format!("{path} cannot be tagged")))
    }

    /// What the reply to a change says that the cloud is still doing.
    fn operation(&self, _reply: &Json) -> ApiResult<Option<Operation>> {
        Ok(None)
    }

    /// See [`Api::poll`](kyku::provider::Api::poll).
    async fn poll(&self, _operation: &Operation) -> ApiResult<bool> {
        Ok(true)
    }

    /// See [`Api::account`](kyku::provider::Api::account).
    async fn account(&self) -> ApiResult<Option<Account>> {
        Ok(None)
    }

    /// See [`Api::cluster_token`](kyku::provider::Api::cluster_token).
    async fn cluster_token(&self, _cluster: &str) -> ApiResult<Token> {
        Err(ApiError::fatal("this provider has no clusters"))
    }

    /// How far a change got, given its reply.
    fn step(&self, reply: &Json) -> ApiResult<Step> {
        Ok(self.operation(reply)?.map_or(Step::Settling, Step::Pending))
    }
}

/// The keys that a reply keeps its objects under.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Envelope {
    /// The key of a single object. Empty if the reply is the object.
    pub one: &'static str,
    /// The key of a list's items.
    pub many: &'static str,
    /// Whether the cloud leaves that key out of an empty list.
    pub omits_empty: bool,
}

impl Envelope {
    /// One object is under `one`, and a list always has `many`.
    pub const fn new(one: &'static str, many: &'static str) -> Self {
        Self { one, many, omits_empty: false }
    }

    /// One object is the whole reply, and a list has `many` unless it is empty.
    pub const fn bare(many: &'static str) -> Self {
        Self { one: "", many, omits_empty: true }
    }
}

/// One kind of object on the cloud `C`.
///
/// The async methods are those of [`Api`](kyku::provider::Api). Their defaults are the functions
/// of [`plain`], which an override can call too.
#[async_trait]
pub trait Rest<C: Cloud>: Send + Sync {
    /// The kind.
    fn kind(&self) -> &'static Kind;

    /// The keys that replies keep these objects under.
    fn envelope(&self) -> Envelope;

    /// Where objects are listed and created. `config` holds at least the kind's scope keys.
    fn collection(&self, cloud: &C, config: &Json) -> ApiResult<Path>;

    /// The cloud's description of one object, in the shape of the request that makes it.
    fn object(&self, cloud: &C, item: &Json) -> ApiResult<Object>;

    /// The client for this kind's API.
    fn client<'a>(&self, cloud: &'a C) -> &'a Client {
        cloud.client()
    }

    /// Where one object is.
    fn path(&self, cloud: &C, target: &Target<'_>) -> ApiResult<Path> {
        cloud.member(self.collection(cloud, target.config)?, target.id)
    }

    /// Narrows a list to one stack's objects.
    fn of_stack(&self, cloud: &C, path: Path, stack: &str) -> Path {
        cloud.of_stack(path, stack)
    }

    /// Narrows the list that [`find`](Self::find) searches.
    fn narrowed(&self, path: Path, _config: &Json) -> Path {
        path
    }

    /// Whether `object` is the one that [`find`](Self::find) seeks: by default, whether it agrees
    /// with `config` on the kind's identity.
    fn is_match(&self, config: &Json, object: &Object) -> bool {
        plain::same_identity(self.kind(), config, object)
    }

    /// The body of the create request.
    fn create_body(&self, cloud: &C, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = create.body.clone();
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    /// One page of the stack's objects.
    async fn list(&self, cloud: &C, listing: &Listing<'_>) -> ApiResult<Page> {
        plain::list(self, cloud, listing).await
    }

    /// One object.
    async fn read(&self, cloud: &C, target: &Target<'_>) -> ApiResult<Option<Object>> {
        plain::read(self, cloud, target).await
    }

    /// The object that `config` names, whoever owns it.
    async fn find(&self, cloud: &C, config: &Json) -> ApiResult<Option<Object>> {
        plain::find(self, cloud, config).await
    }

    /// Every object that `config` names. A kind whose names can repeat returns [`plain::find_all`].
    async fn find_all(&self, cloud: &C, config: &Json) -> ApiResult<Vec<Object>> {
        Ok(self.find(cloud, config).await?.into_iter().collect())
    }

    /// Where to list in a search for strays.
    async fn scopes(&self, _cloud: &C, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        Ok(search.shared_scopes())
    }

    /// Whether the cloud would take a create or an update.
    async fn check(&self, _cloud: &C, _proposal: &Proposal<'_>) -> ApiResult<Checked> {
        Ok(Checked::Passed)
    }

    /// Starts to create an object.
    async fn create(&self, cloud: &C, create: &Create<'_>) -> ApiResult<Created> {
        plain::create(self, cloud, create).await
    }

    /// Makes the changes of one route.
    async fn update(&self, _cloud: &C, update: &Update<'_>) -> ApiResult<Step> {
        Err(unknown_route(update))
    }

    /// Rewrites the mark.
    async fn mark(
        &self,
        cloud: &C,
        target: &Target<'_>,
        observed: &Object,
        mark: &Mark,
    ) -> ApiResult<Step> {
        cloud.mark(self.path(cloud, target)?, observed, mark).await
    }

    /// Starts to delete an object.
    async fn delete(&self, cloud: &C, target: &Target<'_>, _observed: &Object) -> ApiResult<Step> {
        plain::delete(self, cloud, target).await
    }
}

/// The error for a route that the lifecycle table names and `update` does not know.
pub fn unknown_route(update: &Update<'_>) -> ApiError {
    ApiError::fatal(format!("a {} has no update `{}`", update.target.kind.name, update.route))
}

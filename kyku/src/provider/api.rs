//! The I/O half of a provider.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::{
    ApiError, Checked, Failure, KeyPath, Kind, Mark, Object, Proposal, Search, Token, Tokens,
};
use crate::Json;

/// The result of a call to a cloud.
pub type ApiResult<T> = Result<T, ApiError>;

/// The calls of one cloud. No method sleeps, retries or polls: it says what happened, and the
/// engine does that. A method may be called again after any error, and so makes at most one
/// request that is not safe to repeat.
#[async_trait]
pub trait Api: Send + Sync {
    /// Whom the credentials belong to, if the cloud tells. State records it.
    async fn account(&self) -> ApiResult<Option<Account>> {
        Ok(None)
    }

    /// One page of the objects that may be this stack's. Others may be among them.
    async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page>;

    /// One object. `None` only if the cloud says that it is gone; an error is never that.
    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>>;

    /// The object that a create with this config would collide with, whoever owns it, searching
    /// every page. Needed by kinds that are unmarked, unlisted, [looked for first](Kind::look_first)
    /// or [looked up](super::Part::lookup).
    async fn find(&self, kind: &'static Kind, _config: &Json) -> ApiResult<Option<Object>> {
        Err(ApiError::new(Failure::Unsupported, format!("a {} cannot be found by name", kind.name)))
    }

    /// Every object that a create with this config may have made, whoever owns it. A kind that can
    /// carry no mark needs it if the cloud lets two objects share a name: a create whose reply was
    /// lost can then leave a second one.
    async fn find_all(&self, kind: &'static Kind, config: &Json) -> ApiResult<Vec<Object>> {
        Ok(self.find(kind, config).await?.into_iter().collect())
    }

    /// The [scopes](Kind::scope) to list in a search for strays of a kind that the stack may not
    /// hold at all. By default they are [those of the stack's objects](Search::shared_scopes).
    async fn scopes(&self, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        Ok(search.shared_scopes())
    }

    /// Asks the cloud whether it would take a create or an update, and changes nothing. The engine
    /// calls it for each one in a plan that deletes something, so that a misspelt size or image
    /// stops the plan while the old object still runs. It checks by itself, with
    /// [`find`](Self::find), that a new [name](Kind::identity) is free. A kind with a
    /// [dry run](Kind::dry_run) is asked about in every plan, and answers for the name too.
    ///
    /// An error means that the cloud could not be asked, and the plan then says so.
    async fn check(&self, _proposal: &Proposal<'_>) -> ApiResult<Checked> {
        Ok(Checked::Passed)
    }

    /// Starts to create an object, with its mark in the same request. Once that request may
    /// have been carried out, any error must be [`OutcomeUnknown`](super::Failure::OutcomeUnknown).
    async fn create(&self, create: &Create<'_>) -> ApiResult<Created>;

    /// Makes the changes of one route.
    async fn update(&self, update: &Update<'_>) -> ApiResult<Step>;

    /// Rewrites the mark of an object that was imported or moved, and nothing else.
    async fn mark(&self, target: &Target<'_>, _observed: &Object, _mark: &Mark) -> ApiResult<Step> {
        Err(ApiError::fatal(format!("a {} cannot be tagged", target.kind.name)))
    }

    /// Starts to delete an object. One that is gone already is [`Step::Done`].
    async fn delete(&self, target: &Target<'_>, observed: &Object) -> ApiResult<Step>;

    /// Whether an operation has finished. One that finished badly is a fatal error.
    async fn poll(&self, _operation: &Operation) -> ApiResult<bool> {
        Ok(true)
    }

    /// What a call for the object with this config is waiting for. The engine asks when one call
    /// takes long, and tells the user.
    async fn waits_for(&self, _kind: &'static Kind, _config: &Json) -> Option<String> {
        None
    }

    /// The least time between any two polls that the cloud's rate limit allows just now.
    fn pace(&self) -> Duration {
        Duration::ZERO
    }

    /// A fresh token for the cluster that a [`ClusterConnection`](super::ClusterConnection) names.
    async fn cluster_token(&self, _cluster: &str) -> ApiResult<Token> {
        Err(ApiError::fatal("this provider has no clusters"))
    }

    /// The credentials in use, so that they are masked if the cloud echoes them.
    fn credentials(&self) -> Vec<String> {
        Vec::new()
    }
}

/// What [`Provider::connect`](super::Provider::connect) gets.
#[non_exhaustive]
pub struct Connect {
    /// The provider's [settings](super::Provider::settings), resolved.
    pub settings: Json,
    /// Cluster tokens from the stack's other providers.
    pub tokens: Arc<dyn Tokens>,
}

/// An account, project or cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// Its id.
    pub id: String,
    /// The region, if the provider as a whole is bound to one.
    pub region: Option<String>,
}

impl Account {
    /// The account with this id, in this region if the provider is bound to one.
    pub fn new(id: impl Into<String>, region: Option<String>) -> Self {
        Self { id: id.into(), region }
    }
}

/// A request for one page.
#[non_exhaustive]
pub struct Listing<'a> {
    /// What to list.
    pub kind: &'static Kind,
    /// A config that holds only the kind's [scope](Kind::scope) keys.
    pub scope: &'a Json,
    /// The [`Mark::stack`] to filter by, where the cloud can.
    pub stack: &'a str,
    /// The previous page's [`Page::next`].
    pub page: Option<&'a str>,
}

/// One page of a list. A scope that no longer exists gives an empty one.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Page {
    /// Its objects.
    pub objects: Vec<Object>,
    /// What leads to the next page.
    pub next: Option<String>,
}

impl Page {
    /// A page, and what leads to the next one.
    pub fn new(objects: Vec<Object>, next: Option<String>) -> Self {
        Self { objects, next }
    }
}

/// An existing object.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Target<'a> {
    /// Its kind.
    pub kind: &'static Kind,
    /// Its [`Object::id`].
    pub id: &'a str,
    /// The part's whole body. In an update it is the new one, with the defaults of removed keys.
    /// Otherwise it is what was last applied (or, on import, declared), with any newly declared
    /// keys, and lacks the values that are unknown or cannot be decrypted.
    pub config: &'a Json,
    /// The [attributes](super::Attribute) that state holds of it, less the secret ones. There are
    /// none on import.
    pub attributes: &'a BTreeMap<String, Json>,
}

/// A request to create an object.
#[non_exhaustive]
pub struct Create<'a> {
    /// Its kind.
    pub kind: &'static Kind,
    /// The part's whole body.
    pub config: &'a Json,
    /// The same, less the keys that are not [sent](super::Sent) on create.
    pub body: &'a Json,
    /// The mark to put on it. Its token also serves as the cloud's idempotency token.
    pub mark: &'a Mark,
}

/// A request to change an object.
#[non_exhaustive]
pub struct Update<'a> {
    /// The object, with its new config.
    pub target: Target<'a>,
    /// The route that the lifecycle table gives these keys.
    pub route: &'static str,
    /// The keys of this route that change.
    pub changed: &'a [KeyPath],
    /// What was last applied, with the keys and items of any update since that was cut short.
    pub previous: &'a Json,
    /// The object as last read.
    pub observed: &'a Object,
    /// Its mark, for calls that replace all tags or the description.
    pub mark: &'a Mark,
}

/// How far a call got.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "it is returned once per request, and never stored")]
pub enum Step {
    /// It is finished. With the object from the reply, the engine need not read it.
    Done(Option<Object>),
    /// The engine reads the object until it is ready or, after a delete, gone.
    Settling,
    /// The engine polls this operation, and then goes on as for `Settling`.
    Pending(Operation),
    /// One of several requests was made. The engine polls the operation if there is one, reads
    /// the object, and makes the same call again. After a create it means `Pending` or `Settling`.
    Again(Option<Operation>),
}

/// Something that the cloud is still doing, in the provider's own terms.
#[derive(Clone, Debug)]
pub struct Operation(pub Json);

/// The reply to a create.
#[non_exhaustive]
pub struct Created {
    /// The new [`Object::id`].
    pub id: String,
    /// How far it got.
    pub step: Step,
    /// Attributes that no later read returns.
    pub attributes: BTreeMap<String, Json>,
}

impl Created {
    /// The object with this id is on its way.
    pub fn new(id: impl Into<String>, step: Step) -> Self {
        Self { id: id.into(), step, attributes: BTreeMap::new() }
    }

    /// The reply held the object. If it is not ready, the engine waits for it.
    pub fn object(object: Object) -> Self {
        Self::new(object.id.clone(), Step::Done(Some(object)))
    }

    /// Adds an attribute that no later read returns.
    #[must_use]
    pub fn attribute(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.attributes.insert(name.to_owned(), value.into());
        self
    }
}

impl Connect {
    #[doc(hidden)]
    pub fn new(settings: Json, tokens: Arc<dyn Tokens>) -> Self {
        Self { settings, tokens }
    }
}

impl<'a> Listing<'a> {
    #[doc(hidden)]
    pub fn new(
        kind: &'static Kind,
        scope: &'a Json,
        stack: &'a str,
        page: Option<&'a str>,
    ) -> Self {
        Self { kind, scope, stack, page }
    }
}

impl<'a> Target<'a> {
    /// The object of this kind and id.
    pub fn new(kind: &'static Kind, id: &'a str, config: &'a Json) -> Self {
        static NONE: BTreeMap<String, Json> = BTreeMap::new();
        Self { kind, id, config, attributes: &NONE }
    }

    /// The same, with these attributes.
    #[must_use]
    pub fn with_attributes(self, attributes: &'a BTreeMap<String, Json>) -> Self {
        Self { attributes, ..self }
    }
}

impl<'a> Create<'a> {
    #[doc(hidden)]
    pub fn new(kind: &'static Kind, config: &'a Json, body: &'a Json, mark: &'a Mark) -> Self {
        Self { kind, config, body, mark }
    }
}

impl<'a> Update<'a> {
    #[doc(hidden)]
    pub fn new(
        target: Target<'a>,
        route: &'static str,
        changed: &'a [KeyPath],
        previous: &'a Json,
        observed: &'a Object,
        mark: &'a Mark,
    ) -> Self {
        Self { target, route, changed, previous, observed, mark }
    }

    /// Whether the key at `pattern`, or something inside it, changes.
    pub fn changes(&self, pattern: &str) -> bool {
        self.changed.iter().any(|path| path.is_within(pattern))
    }
}

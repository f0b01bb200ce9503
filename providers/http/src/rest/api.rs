//! The engine's calls, each sent to its kind.

use std::sync::Arc;
use std::time::Duration;

use kyku::Json;
use kyku::provider::{
    Account, Api, ApiError, ApiResult, Checked, Create, Created, Kind, Listing, Mark, Object,
    Operation, Page, Proposal, Search, Step, Target, Token, Update, async_trait,
};

use super::{Cloud, Rest};

/// The [`Api`] of a cloud whose kinds implement [`Rest`].
pub struct RestApi<C: Cloud> {
    cloud: C,
    resources: &'static [&'static dyn Rest<C>],
    delegates: Vec<(&'static Kind, Arc<dyn Api>)>,
}

enum Server<'a, C: Cloud> {
    Rest(&'a dyn Rest<C>),
    Other(&'a dyn Api),
}

impl<C: Cloud> RestApi<C> {
    /// The API that serves these kinds.
    pub fn new(cloud: C, resources: &'static [&'static dyn Rest<C>]) -> Self {
        Self { cloud, resources, delegates: Vec::new() }
    }

    /// Another API serves this kind, as object storage does buckets. It is never asked to poll.
    #[must_use]
    pub fn delegate(mut self, kind: &'static Kind, api: Arc<dyn Api>) -> Self {
        self.delegates.push((kind, api));
        self
    }

    fn server(&self, kind: &Kind) -> ApiResult<Server<'_, C>> {
        let rest = self.resources.iter().find(|rest| rest.kind().name == kind.name);
        let other = || self.delegates.iter().find(|(served, _)| served.name == kind.name);
        rest.map(|rest| Server::Rest(*rest))
            .or_else(|| other().map(|(_, api)| Server::Other(&**api)))
            .ok_or_else(|| ApiError::fatal(format!("this provider has no kind `{}`", kind.name)))
    }
}

#[async_trait]
impl<C: Cloud> Api for RestApi<C> {
    async fn account(&self) -> ApiResult<Option<Account>> {
        self.cloud.account().await
    }

    async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page> {
        match self.server(listing.kind)? {
            Server::Rest(rest) => rest.list(&self.cloud, listing).await,
            Server::Other(api) => api.list(listing).await,
        }
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        match self.server(target.kind)? {
            Server::Rest(rest) => rest.read(&self.cloud, target).await,
            Server::Other(api) => api.read(target).await,
        }
    }

    async fn find(&self, kind: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        match self.server(kind)? {
            Server::Rest(rest) => rest.find(&self.cloud, config).await,
            Server::Other(api) => api.find(kind, config).await,
        }
    }

    async fn find_all(&self, kind: &'static Kind, config: &Json) -> ApiResult<Vec<Object>> {
        match self.server(kind)? {
            Server::Rest(rest) => rest.find_all(&self.cloud, config).await,
            Server::Other(api) => api.find_all(kind, config).await,
        }
    }

    async fn scopes(&self, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        match self.server(search.kind)? {
            Server::Rest(rest) => rest.scopes(&self.cloud, search).await,
            Server::Other(api) => api.scopes(search).await,
        }
    }

    async fn check(&self, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        match self.server(proposal.kind)? {
            Server::Rest(rest) => rest.check(&self.cloud, proposal).await,
            Server::Other(api) => api.check(proposal).await,
        }
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        match self.server(create.kind)? {
            Server::Rest(rest) => rest.create(&self.cloud, create).await,
            Server::Other(api) => api.create(create).await,
        }
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        match self.server(update.target.kind)? {
            Server::Rest(rest) => rest.update(&self.cloud, update).await,
            Server::Other(api) => api.update(update).await,
        }
    }

    async fn mark(&self, target: &Target<'_>, observed: &Object, mark: &Mark) -> ApiResult<Step> {
        match self.server(target.kind)? {
            Server::Rest(rest) => rest.mark(&self.cloud, target, observed, mark).await,
            Server::Other(api) => api.mark(target, observed, mark).await,
        }
    }

    async fn delete(&self, target: &Target<'_>, observed: &Object) -> ApiResult<Step> {
        match self.server(target.kind)? {
            Server::Rest(rest) => rest.delete(&self.cloud, target, observed).await,
            Server::Other(api) => api.delete(target, observed).await,
        }
    }

    async fn poll(&self, operation: &Operation) -> ApiResult<bool> {
        self.cloud.poll(operation).await
    }

    fn pace(&self) -> Duration {
        self.cloud.client().pace()
    }

    async fn cluster_token(&self, cluster: &str) -> ApiResult<Token> {
        self.cloud.cluster_token(cluster).await
    }

    fn credentials(&self) -> Vec<String> {
        let others = self.delegates.iter().flat_map(|(_, api)| api.credentials());
        self.cloud.client().secrets().into_iter().chain(others).collect()
    }
}

//! The I/O half: objects through the API server, and releases through `helm`.

mod apply;
mod client;
mod connection;
mod discovery;
pub(crate) mod drift;
mod dry_run;
pub(crate) mod fields;
pub(crate) mod health;
pub(crate) mod leftovers;
pub(crate) mod lookup;
pub(crate) mod merge;
mod objects;
mod refusal;
mod search;
mod url;
pub(crate) mod verdict;
mod wire;

use http::StatusCode;
use kyku::Json;
use kyku::provider::{
    Account, Api, ApiError, ApiResult, Checked, Create, Created, Kind, Listing, Mark, Object, Page,
    Proposal, Search, Step, Target, Update, async_trait,
};
use serde::Deserialize;

pub(crate) use self::apply::Applier;
pub(crate) use self::client::{Client, Mode, Patch};
pub(crate) use self::connection::{CONTEXT, Source, kubeconfig};
use self::discovery::Discovery;
pub(crate) use self::dry_run::is_going;
use self::fields::{HELM, KYKU, Managers};
pub(crate) use self::objects::{Objects, Place};
use self::refusal::Refusal;
pub(crate) use self::url::{Url, is_segment};
pub(crate) use self::wire::{decoded, encode_string_data, set, set_mark, take_mark, text};
use crate::helm::{LocalCharts, Releases};
use crate::kinds::{HELM_RELEASE, LOOKUP};

/// The type of the Secrets in which Helm keeps its releases.
pub(crate) const HELM_RECORD: &str = "helm.sh/release.v1";
const PAGE_SIZE: &str = "500";
/// For objects so large, such as an operator's definitions, that a whole page holds too much.
const SMALL_PAGE_SIZE: &str = "10";
const USE_OR_RENAME: &str = "to use it, refer to it by its name and remove this declaration; for a new one, choose another name";

pub(crate) struct Cluster {
    client: Client,
    discovery: Discovery,
    yielding: Vec<String>,
    charts: LocalCharts,
}

impl Cluster {
    pub(crate) fn new(client: Client, yielding: Vec<String>, charts: LocalCharts) -> Self {
        Self { client, discovery: Discovery::default(), yielding, charts }
    }

    fn objects(&self) -> Objects<'_> {
        self.objects_of(KYKU)
    }

    fn objects_of(&self, own: &'static str) -> Objects<'_> {
        let managers = Managers { own, yielding: &self.yielding };
        Objects { client: &self.client, discovery: &self.discovery, managers }
    }

    /// Helm's calls, if the kind is Helm's.
    fn releases(&self, kind: &Kind) -> Option<Releases<'_>> {
        let releases =
            Releases { client: &self.client, objects: self.objects_of(HELM), charts: &self.charts };
        (kind.name == HELM_RELEASE.name).then_some(releases)
    }
}

#[async_trait]
impl Api for Cluster {
    /// A cluster has no id, but its `kube-system` namespace lives exactly as long as it does.
    async fn account(&self) -> ApiResult<Option<Account>> {
        match self.client.get(&Url::fixed("/api/v1/namespaces/kube-system")).await? {
            Ok(namespace) => Ok(text(&namespace, "/metadata/uid").map(|id| Account::new(id, None))),
            Err(refusal) if refusal.code == StatusCode::FORBIDDEN => Ok(None),
            Err(refusal) => Err(refusal.into()),
        }
    }

    async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page> {
        match self.releases(listing.kind) {
            Some(releases) => releases.list(listing).await,
            None => self.objects().list(listing).await,
        }
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        match self.releases(target.kind) {
            Some(releases) => releases.read(Some(target.id), target.config).await,
            None => self.objects().read(target.kind, Some(target.id), target.config).await,
        }
    }

    async fn find(&self, kind: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        match self.releases(kind) {
            Some(releases) => releases.read(None, config).await,
            None if kind.name == LOOKUP.name => self.objects().look_up(config).await,
            None => self.objects().read(kind, None, config).await,
        }
    }

    async fn scopes(&self, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        Ok(search::scopes(search))
    }

    async fn check(&self, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        let Some(dry_run) = proposal.dry_run else { return Ok(Checked::Passed) };
        match self.releases(proposal.kind) {
            Some(releases) => releases.preview(proposal, dry_run).await,
            None => self.objects().check(proposal, dry_run).await,
        }
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        match self.releases(create.kind) {
            Some(releases) => releases.install(create).await,
            None => self.objects().create(create).await,
        }
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        match self.releases(update.target.kind) {
            Some(releases) => releases.upgrade(update).await,
            None => self.objects().update(update).await,
        }
    }

    async fn mark(&self, target: &Target<'_>, observed: &Object, mark: &Mark) -> ApiResult<Step> {
        match self.releases(target.kind) {
            Some(releases) => releases.mark(target, mark).await,
            None => self.objects().mark(target, observed, mark).await,
        }
    }

    async fn delete(&self, target: &Target<'_>, observed: &Object) -> ApiResult<Step> {
        match self.releases(target.kind) {
            Some(releases) => releases.uninstall(target).await,
            None => self.objects().delete(target, observed).await,
        }
    }

    async fn waits_for(&self, kind: &'static Kind, config: &Json) -> Option<String> {
        self.releases(kind)?.waits_for(config).await.ok()
    }

    fn credentials(&self) -> Vec<String> {
        self.client.tokens_used()
    }
}

/// The reply to a list.
#[derive(Deserialize)]
pub(crate) struct Items {
    items: Option<Vec<Json>>,
    metadata: ListMetadata,
}

#[derive(Deserialize)]
struct ListMetadata {
    #[serde(rename = "continue")]
    next: Option<String>,
}

impl Items {
    /// One page's objects, and what leads to the next page.
    pub(crate) async fn page(
        client: &Client,
        url: Url,
        page: Option<&str>,
    ) -> ApiResult<(Vec<Json>, Option<String>)> {
        Ok(Self::try_page(client, url, page).await??)
    }

    pub(crate) async fn try_page(
        client: &Client,
        url: Url,
        page: Option<&str>,
    ) -> ApiResult<Result<(Vec<Json>, Option<String>), Refusal>> {
        let url = page.into_iter().fold(url, |url, page| url.query("continue", page));
        let reply = match client.get(&url.clone().query("limit", PAGE_SIZE)).await? {
            Err(refusal) if refusal.is_oversized() => {
                client.get(&url.query("limit", SMALL_PAGE_SIZE)).await?
            }
            answer => answer,
        };
        let reply = match reply {
            Ok(reply) => reply,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let Self { items, metadata } = serde_json::from_value(reply)?;
        Ok(Ok((items.unwrap_or_default(), metadata.next.filter(|next| !next.is_empty()))))
    }
}

/// The error for a create whose name is in use.
pub(crate) fn taken(kind: &str, object: &Object, ours: &Mark) -> ApiError {
    let id = &object.id;
    let (whose, help) = match &object.mark {
        Some(mark) if mark.stack == ours.stack => (
            "as another resource of this stack",
            format!(
                "choose another name, or adopt it: run `import` with this resource's id and {id}"
            ),
        ),
        Some(_) => ("and belongs to another stack or environment", USE_OR_RENAME.to_owned()),
        // Importing comes last, because `destroy` then deletes the object.
        None => (
            "and Kyku does not own it",
            format!(
                "{USE_OR_RENAME}; only if nothing else manages it, run `import` with this resource's id and {id}"
            ),
        ),
    };
    ApiError::fatal(format!("the {kind} {id} exists already, {whose}")).help(help)
}

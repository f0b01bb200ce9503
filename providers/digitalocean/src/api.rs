//! What all of DigitalOcean's API has in common: access, paging and actions.

use std::collections::BTreeSet;
use std::sync::{Mutex as SyncMutex, MutexGuard, PoisonError};

use kyku::Json;
use kyku::provider::{
    Account, ApiError, ApiResult, Failure, Mark, Operation, Step, Token, async_trait,
};
use kyku_http::rest::{Cloud, Offers, set, text};
use kyku_http::{Client, Method, Path, Request, StatusCode, decode, setting};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, RwLock};

use crate::dialect::Errors;
use crate::resources::cluster;
use crate::tags::{self, Sweep};

const ENDPOINT: &str = "https://api.digitalocean.com";
const PAGE_SIZE: u32 = 200;

/// The DigitalOcean API, for one team.
pub(crate) struct Ocean {
    client: Client,
    /// VPCs that are made at the same time can fail.
    pub vpc_creates: Mutex<()>,
    /// Read while a tag is put to use, and written while unused ones are deleted.
    pub tag_use: RwLock<()>,
    pub offers: Offers,
    seen_clusters: SyncMutex<BTreeSet<String>>,
}

/// What an [`Operation`] waits for.
#[derive(Serialize, Deserialize)]
pub(crate) enum Awaited {
    Action(u64),
    Sweep(Sweep),
}

impl Awaited {
    pub fn operation(&self) -> ApiResult<Operation> {
        Ok(Operation(serde_json::to_value(self)?))
    }
}

#[derive(Deserialize)]
struct Action {
    #[serde(rename = "type")]
    kind: String,
    status: String,
}

#[derive(Deserialize)]
struct ActionReply {
    action: Action,
}

impl Ocean {
    pub fn connect(settings: &Json) -> ApiResult<Self> {
        let variables = ["DIGITALOCEAN_TOKEN", "DIGITALOCEAN_ACCESS_TOKEN"];
        let token = setting(settings, "token", &variables).ok_or_else(|| {
            ApiError::new(Failure::NoCredentials, "there is no token for DigitalOcean")
                .help("set DIGITALOCEAN_TOKEN to one made in the control panel, or rehearse with `--sandbox`")
        })?;
        let origin = setting(settings, "endpoint", &["DIGITALOCEAN_API_URL"]);
        let base = format!("{}/v2", origin.as_deref().unwrap_or(ENDPOINT).trim_end_matches('/'));
        let client = Client::new(&base, Errors)?.bearer(token);
        Ok(Self {
            client,
            vpc_creates: Mutex::default(),
            tag_use: RwLock::default(),
            offers: Offers::default(),
            seen_clusters: SyncMutex::default(),
        })
    }

    /// The ids of the clusters that any reply has shown.
    pub fn seen_clusters(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.seen_clusters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts an action on the Droplet or volume at `path`.
    pub async fn act(&self, path: Path, body: Json) -> ApiResult<Step> {
        self.step(&self.client.post(path.join("actions"), &body).await?)
    }

    /// Sends a change whose reply says nothing of use.
    pub async fn change(&self, method: Method, path: Path, body: &Json) -> ApiResult<Step> {
        self.client.send(Request::new(method, path).json(body)).await?.json::<Json>()?;
        Ok(Step::Settling)
    }

    async fn has_finished(&self, id: u64) -> ApiResult<bool> {
        let ActionReply { action } = self.client.get(Path::new("actions").segment(id)).await?;
        if action.status == "errored" {
            return Err(ApiError::fatal(format!("DigitalOcean's action `{}` failed", action.kind))
                .help("apply again; if it fails the same way, look at the object in the control panel"));
        }
        Ok(action.status == "completed")
    }
}

#[async_trait]
impl Cloud for Ocean {
    fn client(&self) -> &Client {
        &self.client
    }

    fn paged(&self, path: Path, page: Option<&str>) -> Path {
        path.query("per_page", PAGE_SIZE).query_opt("page", page)
    }

    /// Only the number is taken from the link, so the token never goes to another address.
    fn next_page(&self, reply: &Json) -> ApiResult<Option<String>> {
        let Ok(link) = text(reply, "links.pages.next") else { return Ok(None) };
        let page = link.split(['?', '&']).find_map(|pair| pair.strip_prefix("page="));
        let unnumbered = || {
            ApiError::new(
                Failure::OutcomeUnknown,
                "DigitalOcean's link to the next page has no number",
            )
        };
        page.map(|page| Some(page.to_owned())).ok_or_else(unnumbered)
    }

    /// The kinds that carry a mark in their tags ask for it: see [`tags::create`].
    fn put_mark(&self, body: &mut Json, mark: &Mark) {
        if let Some(declared) = body.get("tags").filter(|tags| tags.is_object()) {
            set(body, "tags", tags::names(declared).chain(mark.tags()).collect());
        }
    }

    fn operation(&self, reply: &Json) -> ApiResult<Option<Operation>> {
        let id = reply.pointer("/action/id").or_else(|| reply.pointer("/links/actions/0/id"));
        id.map(|id| Awaited::Action(decode(id)?).operation()).transpose()
    }

    async fn poll(&self, operation: &Operation) -> ApiResult<bool> {
        match decode(&operation.0)? {
            Awaited::Action(id) => self.has_finished(id).await,
            Awaited::Sweep(sweep) => sweep.run(self).await,
        }
    }

    /// The team, which a token without the scope `account:read` is not told.
    async fn account(&self) -> ApiResult<Option<Account>> {
        let reply = self.client.send(Request::new(Method::GET, Path::new("account"))).await?;
        if reply.status() == StatusCode::FORBIDDEN {
            return Ok(None);
        }
        Ok(text(&reply.json()?, "account.team.uuid").ok().map(|team| Account::new(team, None)))
    }

    async fn cluster_token(&self, cluster: &str) -> ApiResult<Token> {
        cluster::token(self, cluster).await
    }
}

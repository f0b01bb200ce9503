//! What all of Hetzner's API has in common: access, paging, labels and actions.

use kyku::Json;
use kyku::provider::{
    ApiError, ApiResult, Failure, Mark, Object, Operation, Step, Update, async_trait,
};
use kyku_http::rest::{Cloud, Offers, set};
use kyku_http::{Client, Method, Path, Request, decode, setting};
use serde::Deserialize;
use serde_json::json;

use crate::dialect::{Errors, Problem};
use crate::labels;

const ENDPOINT: &str = "https://api.hetzner.cloud/v1";
const PAGE_SIZE: u32 = 50;

/// The Hetzner Cloud API, for one project.
pub(crate) struct Hcloud {
    client: Client,
    pub offers: Offers,
}

/// A request to an action's path, and its body.
pub(crate) type Call = (Path, Json);

#[derive(Deserialize)]
struct Action {
    id: u64,
    command: String,
    status: String,
    error: Option<Problem>,
}

/// The places where a reply can name actions.
#[derive(Deserialize)]
struct Started {
    action: Option<Action>,
    actions: Option<Vec<Action>>,
    next_actions: Option<Vec<Action>>,
}

#[derive(Deserialize)]
struct Actions {
    actions: Vec<Action>,
}

#[derive(Deserialize)]
struct Paged {
    meta: Meta,
}

#[derive(Deserialize)]
struct Meta {
    pagination: Pagination,
}

#[derive(Deserialize)]
struct Pagination {
    next_page: Option<u64>,
}

impl Hcloud {
    pub fn connect(settings: &Json) -> ApiResult<Self> {
        let token = setting(settings, "token", &["HCLOUD_TOKEN"]).ok_or_else(|| {
            ApiError::new(Failure::NoCredentials, "there is no token for Hetzner").help(
                "set HCLOUD_TOKEN to one made in the Hetzner Console, or rehearse with `--sandbox`",
            )
        })?;
        let endpoint = setting(settings, "endpoint", &["HCLOUD_ENDPOINT"]);
        let client = Client::new(endpoint.as_deref().unwrap_or(ENDPOINT), Errors)?.bearer(token);
        Ok(Self { client, offers: Offers::default() })
    }

    /// Starts one action.
    pub async fn act(&self, path: Path, body: Json) -> ApiResult<Step> {
        self.act_in_turn(vec![(path, body)]).await
    }

    /// Starts an action that takes no body.
    pub async fn trigger(&self, path: Path) -> ApiResult<Step> {
        self.step(&self.client.send(Request::new(Method::POST, path)).await?.json()?)
    }

    /// Starts the first of the actions that are still needed. An object takes one at a time, so
    /// the engine waits for it, reads the object and asks for the rest.
    pub async fn act_in_turn(&self, calls: Vec<Call>) -> ApiResult<Step> {
        let is_last = calls.len() == 1;
        let Some((path, body)) = calls.into_iter().next() else {
            return Ok(Step::Settling);
        };
        let reply: Json = self.client.post(path, &body).await?;
        if is_last { self.step(&reply) } else { Ok(Step::Again(self.operation(&reply)?)) }
    }

    /// Sets the route's changed keys with the object's own `PUT`.
    pub async fn put_settings(&self, path: Path, update: &Update<'_>) -> ApiResult<Step> {
        let declared = update.target.config.as_object().into_iter().flatten();
        let mut body: serde_json::Map<_, _> = declared
            .filter(|(key, _)| update.changes(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        if update.changes("labels") {
            body.insert("labels".to_owned(), labels::updated(update));
        }
        self.client.put::<Json>(path, &body.into()).await?;
        Ok(Step::Settling)
    }
}

#[async_trait]
impl Cloud for Hcloud {
    fn client(&self) -> &Client {
        &self.client
    }

    fn paged(&self, path: Path, page: Option<&str>) -> Path {
        path.query("per_page", PAGE_SIZE).query_opt("page", page)
    }

    fn next_page(&self, reply: &Json) -> ApiResult<Option<String>> {
        Ok(decode::<Paged>(reply)?.meta.pagination.next_page.map(|page| page.to_string()))
    }

    fn of_stack(&self, path: Path, stack: &str) -> Path {
        path.query("label_selector", format_args!("{}={stack}", Mark::STACK))
    }

    fn put_mark(&self, body: &mut Json, mark: &Mark) {
        let labels = labels::marked(labels::of(body), mark);
        set(body, "labels", labels);
    }

    fn member(&self, collection: Path, id: &str) -> ApiResult<Path> {
        let number: u64 = id.trim().parse().map_err(|_| {
            ApiError::fatal(format!("{id:?} is not a Hetzner id"))
                .help("give the number that the Hetzner Console or `hcloud` shows for the object")
        })?;
        Ok(collection.segment(number))
    }

    async fn mark(&self, path: Path, observed: &Object, mark: &Mark) -> ApiResult<Step> {
        let labels = labels::marked(labels::of(&observed.config), mark);
        self.client.put::<Json>(path, &json!({ "labels": labels })).await?;
        Ok(Step::Settling)
    }

    fn operation(&self, reply: &Json) -> ApiResult<Option<Operation>> {
        let Some(Started { action, actions, next_actions }) = decode(reply)? else {
            return Ok(None);
        };
        let all = action.into_iter().chain(actions.into_iter().chain(next_actions).flatten());
        let open: Vec<_> = all.filter(|it| it.status != "success").map(|it| it.id).collect();
        Ok((!open.is_empty()).then(|| Operation(open.into())))
    }

    async fn poll(&self, operation: &Operation) -> ApiResult<bool> {
        let ids: Vec<u64> = decode(&operation.0)?;
        let path = ids.iter().fold(Path::new("actions"), |path, id| path.query("id", id));
        let Actions { actions } = self.client.get(path).await?;
        if let Some(failed) = actions.iter().find(|action| action.status == "error") {
            let why = failed.error.as_ref().map(|it| format!(": {} ({})", it.message, it.code));
            let message = format!("Hetzner's action `{}` failed", failed.command);
            return Err(ApiError::fatal(message + &why.unwrap_or_default()).help(
                "apply again; if it fails the same way, look at the object in the Hetzner Console",
            ));
        }
        Ok(actions.iter().all(|action| action.status != "running"))
    }
}

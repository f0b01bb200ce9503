//! Sends one request to the API server, with credentials that are good at that moment.

use std::error::Error as StdError;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use http::{Method, StatusCode, header};
use http_body_util::{BodyExt, Collected, LengthLimitError, Limited};
use kube::client::{AuthError, Body};
use kyku::provider::{ApiError, ApiResult, BadJson, Failure, log, parse_json_reply};
use kyku::{Error, Json};

use super::connection::{Session, Source, refused_credentials};
use super::fields::KYKU;
use super::refusal::Refusal;
use super::url::Url;

/// A little over the minute after which the server gives up by itself.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(75);
/// A page holds 500 objects, each of which may be far larger than a cloud's.
const MAX_REPLY_MIB: usize = 256;

/// The server's answer: an object, or its reason for giving none.
pub(crate) type Answer = Result<Json, Refusal>;

/// How a patch is read.
#[derive(Clone, Copy)]
pub(crate) enum Patch {
    Apply,
    Merge,
    Operations,
}

/// Whether a change is made, or only tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Real,
    DryRun,
}

impl Mode {
    /// Either way, a field that the kind lacks is refused, and not dropped.
    pub(crate) fn of(self, url: &Url) -> Url {
        let url = url.clone().query("fieldValidation", "Strict");
        if self == Self::DryRun { url.query("dryRun", "All") } else { url }
    }
}

pub(crate) struct Client {
    pub source: Source,
    session: tokio::sync::Mutex<Arc<Session>>,
    tokens_used: Mutex<Vec<String>>,
}

struct Request<'a> {
    method: Method,
    url: &'a Url,
    content_type: &'static str,
    body: Vec<u8>,
}

impl Client {
    pub(crate) async fn connect(source: Source) -> ApiResult<Self> {
        let session = source.open().await?;
        let tokens_used = Mutex::new(session.token.iter().cloned().collect());
        Ok(Self { source, session: Arc::new(session).into(), tokens_used })
    }

    pub(crate) fn tokens_used(&self) -> Vec<String> {
        self.tokens_used.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) async fn get(&self, url: &Url) -> ApiResult<Answer> {
        self.send(Request { method: Method::GET, url, content_type: JSON, body: Vec::new() }).await
    }

    pub(crate) async fn patch(&self, url: &Url, patch: Patch, body: &Json) -> ApiResult<Answer> {
        self.patch_as(KYKU, url, patch, body).await
    }

    pub(crate) async fn patch_as(
        &self,
        manager: &str,
        url: &Url,
        patch: Patch,
        body: &Json,
    ) -> ApiResult<Answer> {
        let content_type = match patch {
            Patch::Apply => "application/apply-patch+yaml",
            Patch::Merge => "application/merge-patch+json",
            Patch::Operations => "application/json-patch+json",
        };
        let url = &url.clone().query("fieldManager", manager);
        let body = crate::yaml::write(body).into_bytes();
        self.send(Request { method: Method::PATCH, url, content_type, body }).await
    }

    pub(crate) async fn post(&self, url: &Url, body: &Json) -> ApiResult<Answer> {
        let body = body.to_string().into_bytes();
        self.send(Request { method: Method::POST, url, content_type: JSON, body }).await
    }

    pub(crate) async fn delete(&self, url: &Url, options: &Json) -> ApiResult<Answer> {
        let body = options.to_string().into_bytes();
        self.send(Request { method: Method::DELETE, url, content_type: JSON, body }).await
    }

    /// A session with credentials that were got just now.
    pub(crate) async fn fresh_session(&self) -> ApiResult<Arc<Session>> {
        self.session_unless(|_| true).await
    }

    /// The current session, or a new one if that is `stale`.
    async fn session_unless(
        &self,
        stale: impl Fn(&Arc<Session>) -> bool,
    ) -> ApiResult<Arc<Session>> {
        let mut current = self.session.lock().await;
        if stale(&current) {
            let session = self.source.open().await?;
            if session.server != current.server {
                let message = format!("the kubeconfig no longer leads to {}", current.server);
                return Err(ApiError::fatal(message).help("run the command again"));
            }
            let mut tokens = self.tokens_used.lock().unwrap_or_else(PoisonError::into_inner);
            let unseen = session.token.clone().filter(|token| !tokens.contains(token));
            tokens.extend(unseen);
            *current = Arc::new(session);
        }
        Ok(Arc::clone(&current))
    }

    async fn send(&self, request: Request<'_>) -> ApiResult<Answer> {
        let session = self.session_unless(|session| session.is_expiring()).await?;
        match exchange(&session, &request).await? {
            // Nothing was done, so any request is safe to send again.
            Err(refusal) if refusal.code == StatusCode::UNAUTHORIZED => {
                let renewed = self.session_unless(|current| Arc::ptr_eq(current, &session)).await?;
                exchange(&renewed, &request).await
            }
            answer => Ok(answer),
        }
    }
}

const JSON: &str = "application/json";

async fn exchange(session: &Session, request: &Request<'_>) -> ApiResult<Answer> {
    let built = http::Request::builder()
        .method(&request.method)
        .uri(request.url.as_str())
        .header(header::ACCEPT, JSON)
        .header(header::CONTENT_TYPE, request.content_type)
        .header(header::USER_AGENT, concat!("kyku/", env!("CARGO_PKG_VERSION")))
        .body(Body::from(request.body.clone()))?;
    let line = || format!("{} {}", request.method, request.url.as_str());
    let logged = log::begin("Kubernetes", line, || log::Body::Bytes(request.body.clone()));
    let reply = tokio::time::timeout(REQUEST_TIMEOUT, async {
        let (head, body) = session.client.send(built).await?.into_parts();
        Ok((head, Limited::new(body, MAX_REPLY_MIB << 20).collect().await))
    });
    let server = &session.server;
    let unclear = |what: &str| ApiError::new(Failure::OutcomeUnknown, format!("{server} {what}"));
    let (head, body) = match reply.await {
        Ok(reply) => reply.map_err(|error| broken(error, server))?,
        Err(_) => return Err(unclear("did not answer in time")),
    };
    let body =
        body.map(Collected::to_bytes).map_err(|error| match error.is::<LengthLimitError>() {
            true => unclear(&format!("sent a reply that is over the limit of {MAX_REPLY_MIB} MiB"))
                .help("check that this address is the cluster's"),
            false => unclear(&format!("broke off its reply: {error}")),
        })?;
    logged.end(log::Status::Http(head.status.as_u16()), || log::Body::Bytes(body.to_vec()));
    if !head.status.is_success() {
        return Ok(Err(Refusal::read(&head, &body)));
    }
    match parse_json_reply(&body) {
        Ok(object) if object.is_object() => Ok(Ok(object)),
        Err(BadJson::TooManyValues) => Ok(Err(Refusal::oversized())),
        _ => Err(unclear("did not answer as a Kubernetes API server does")),
    }
}

/// Sorts a failure of the transport by whether the request can have arrived.
fn broken(error: kube::Error, server: &str) -> ApiError {
    let first: &(dyn StdError + 'static) = &error;
    let causes: Vec<_> = std::iter::successors(Some(first), |&cause| cause.source()).collect();
    if let Some(error) = causes.iter().find_map(|cause| cause.downcast_ref::<AuthError>()) {
        return refused_credentials(error);
    }
    let root = causes.last().map(ToString::to_string).unwrap_or_default();
    // The type of hyper's error is not exported by `kube`, so its phase is told by its text.
    if !causes.iter().any(|cause| cause.to_string().contains("(Connect)")) {
        let message = format!("lost the connection to {server}: {root}");
        return ApiError::new(Failure::OutcomeUnknown, message);
    }
    let error = Error::new(format!("cannot reach the cluster at {server}: {root}"));
    let is_tls = |error: &io::Error| error.to_string().contains("certificate");
    if causes.iter().filter_map(|cause| cause.downcast_ref()).any(is_tls) {
        return error.help("check the cluster's address and its certificate authority").into();
    }
    ApiError::from(error.help("check that it is running, and the way to it, such as a VPN"))
        .meaning(Failure::Unreachable)
}

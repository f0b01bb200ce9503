//! A plain-HTTP front for a real server, through which requests are seen and disturbed.

use std::fs;
use std::future::pending;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use super::{Cluster, Loopback};
use crate::conformance::MutationHook;
use crate::fake::Flow;

/// Passes requests on. It stops, closing every connection, when dropped.
pub struct Relay {
    /// Where it listens.
    pub url: String,
    shared: Arc<Shared>,
    _listener: Loopback,
}

struct Shared {
    server: String,
    delay: Mutex<Duration>,
    client: reqwest::Client,
    requests: Mutex<Vec<String>>,
    hook: Mutex<Option<MutationHook>>,
    token_file: Mutex<Option<PathBuf>>,
    answers: Mutex<Vec<(String, String)>>,
}

impl Relay {
    /// For a plain-HTTP server.
    pub fn to(server: &str) -> Self {
        Self::start(server, reqwest::Client::builder().tls_certs_only([]))
    }

    /// For the API server, which it calls as the administrator.
    pub fn to_cluster(cluster: &Cluster) -> Self {
        let token = format!("Bearer {}", cluster.token).parse().unwrap();
        let headers = HeaderMap::from_iter([(header::AUTHORIZATION, token)]);
        let client = reqwest::Client::builder().tls_certs_only([cluster.certificate()]);
        Self::start(&cluster.server, client.default_headers(headers))
    }

    fn start(server: &str, client: reqwest::ClientBuilder) -> Self {
        crate::install_crypto();
        let shared = Arc::new(Shared {
            server: server.to_owned(),
            delay: Mutex::default(),
            client: client.no_proxy().build().unwrap(),
            requests: Mutex::default(),
            hook: Mutex::default(),
            token_file: Mutex::default(),
            answers: Mutex::default(),
        });
        let app = Router::new().fallback(pass_on).with_state(Arc::clone(&shared));
        let listener = Loopback::serve(app);
        Self { url: listener.url.clone(), shared, _listener: listener }
    }

    /// The requests since the last call, as `METHOD /path`.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

    /// Holds each request back for this long.
    pub fn set_delay(&self, delay: Duration) {
        *self.shared.delay.lock().unwrap() = delay;
    }

    /// Refuses each request whose bearer token is not what this file holds at the time.
    pub fn require_token_in(&self, file: impl Into<PathBuf>) {
        *self.shared.token_file.lock().unwrap() = Some(file.into());
    }

    /// From now on, each request whose path and query end with `ending` gets this body.
    pub fn answer(&self, ending: &str, body: impl Into<String>) {
        self.shared.answers.lock().unwrap().push((ending.to_owned(), body.into()));
    }

    /// Sets the hook, or removes it.
    pub fn after_mutation(&self, hook: Option<MutationHook>) {
        *self.shared.hook.lock().unwrap() = hook;
    }
}

async fn pass_on(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    mut headers: HeaderMap,
    body: Bytes,
) -> Response {
    shared.requests.lock().unwrap().push(format!("{method} {}", uri.path()));
    let delay = *shared.delay.lock().unwrap();
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
    if let Some(file) = &*shared.token_file.lock().unwrap() {
        let wanted = format!("Bearer {}", fs::read_to_string(file).unwrap());
        if headers.get(header::AUTHORIZATION).is_none_or(|given| *given != wanted) {
            return StatusCode::UNAUTHORIZED.into_response();
        }
    }
    let target = uri.to_string();
    if let Some((_, body)) =
        shared.answers.lock().unwrap().iter().find(|(ending, _)| target.ends_with(ending))
    {
        return body.clone().into_response();
    }
    // moto tells the service from the signature. A bearer token gives way to the administrator's.
    if headers.get(header::AUTHORIZATION).is_some_and(|it| it.as_bytes().starts_with(b"Bearer")) {
        headers.remove(header::AUTHORIZATION);
    }
    headers.remove(header::HOST);
    let onward = shared.client.request(method.clone(), format!("{}{uri}", shared.server));
    let onward = onward.headers(headers).body(body);
    let reply = onward.send().await.unwrap();
    let is_dry_run = uri.query().is_some_and(|query| query.contains("dryRun="));
    if method != Method::GET && !is_dry_run && reply.status().is_success() {
        // Each try of Helm's writes a record with the next number.
        let label =
            format!("{method} {}", uri.path().trim_end_matches(|c: char| c.is_ascii_digit()));
        let flow = shared.hook.lock().unwrap().as_mut().map(|hook| hook(&label));
        if flow == Some(Flow::Abandon) {
            // A `helm` that outlives its killed parent gets no further, as if it had died too.
            pending::<()>().await;
        }
    }

    let mut response = Response::builder().status(reply.status());
    for name in [header::CONTENT_TYPE, header::CONTENT_ENCODING] {
        if let Some(value) = reply.headers().get(&name) {
            response = response.header(name, value);
        }
    }
    // Helm watches, so replies are passed on as they come.
    let chunks = futures_util::stream::try_unfold(reply, |mut reply| async {
        reply.chunk().await.map(|chunk| Some((chunk?, reply)))
    });
    response.body(Body::from_stream(chunks)).unwrap()
}

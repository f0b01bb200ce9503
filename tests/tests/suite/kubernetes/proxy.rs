//! A plain-HTTP front for the real API server, through which a test sees and disturbs requests.

use std::future::{IntoFuture, pending};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::Response;
use axum::serve::ListenerExt;
use kyku_tests::conformance::MutationHook;
use kyku_tests::fake::Flow;
use kyku_tests::services::Cluster;
use tokio::sync::oneshot;

/// Passes requests on as the administrator. It stops, closing every connection, when dropped.
pub struct Proxy {
    pub url: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

struct Shared {
    cluster: Cluster,
    client: reqwest::Client,
    requests: Mutex<Vec<String>>,
    hook: Mutex<Option<MutationHook>>,
}

pub fn certificate(cluster: &Cluster) -> reqwest::Certificate {
    kyku_tests::install_crypto();
    reqwest::Certificate::from_pem(cluster.certificate_authority.as_bytes()).unwrap()
}

impl Proxy {
    pub fn start(cluster: &Cluster) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([certificate(cluster)]);
        let shared = Arc::new(Shared {
            cluster: cluster.clone(),
            client: client.build().unwrap(),
            requests: Mutex::default(),
            hook: Mutex::default(),
        });
        let app = Router::new().fallback(pass_on).with_state(Arc::clone(&shared));
        let (stop, stopped) = oneshot::channel();
        thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
                tokio::spawn(axum::serve(listener, app).into_future());
                let _ = stopped.await;
            });
        });
        Self { url, shared, _stop: stop }
    }

    /// The requests since the last call, as `METHOD /path`.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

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
    headers.remove(header::AUTHORIZATION);
    headers.remove(header::HOST);
    let onward = shared.client.request(method.clone(), format!("{}{uri}", shared.cluster.server));
    let onward = onward.headers(headers).bearer_auth(&shared.cluster.token).body(body);
    let reply = onward.send().await.unwrap();
    if method != Method::GET && reply.status().is_success() {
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

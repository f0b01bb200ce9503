//! The listener between Kyku and moto.

use std::future::IntoFuture;
use std::net::TcpListener;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::serve::ListenerExt;
use reqwest::blocking::Client;
use tokio::sync::oneshot;

use super::{Call, Reply};

type Answer = Box<dyn FnMut(&Call, &dyn Fn() -> Reply) -> Reply + Send>;

/// moto's backends are not safe for threads, so one account's calls are answered one at a time.
pub(super) struct Traffic {
    moto: String,
    account: String,
    pub calls: Mutex<Vec<Call>>,
    pub answer: Mutex<Answer>,
}

impl Traffic {
    pub fn new(moto: &str, account: &str) -> Self {
        Self {
            moto: moto.to_owned(),
            account: account.to_owned(),
            calls: Mutex::default(),
            answer: Mutex::new(Box::new(|_, moto| moto())),
        }
    }

    fn serve(&self, method: &Method, uri: &Uri, mut headers: HeaderMap, body: &Bytes) -> Reply {
        static CLIENT: LazyLock<Client> = LazyLock::new(|| {
            crate::install_crypto();
            Client::builder().no_proxy().timeout(None).build().unwrap()
        });
        let call = Call::new(method, uri, &headers, body);
        headers.remove(HOST);
        let moto = || {
            let request = CLIENT.request(method.clone(), format!("{}{uri}", self.moto));
            let request =
                request.headers(headers.clone()).header("x-moto-account-id", &self.account);
            let reply = request.body(body.clone()).send().expect("moto answers");
            let (status, mut headers) = (reply.status().as_u16(), reply.headers().clone());
            for framing in [CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING] {
                headers.remove(framing);
            }
            Reply { status, headers, body: reply.text().unwrap() }
        };
        let mut answer = self.answer.lock().unwrap_or_else(PoisonError::into_inner);
        self.calls.lock().unwrap().push(call.clone());
        answer(&call, &moto)
    }
}

/// It stops when dropped.
pub(super) struct Proxy {
    pub url: String,
    _running: oneshot::Sender<()>,
}

impl Proxy {
    pub fn start(traffic: Arc<Traffic>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (running, stopped) = oneshot::channel();
        thread::spawn(move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
                let app = Router::new().fallback(handle).with_state(traffic);
                tokio::spawn(axum::serve(listener, app).into_future());
                let _ = stopped.await;
            });
        });
        Self { url, _running: running }
    }
}

async fn handle(
    State(traffic): State<Arc<Traffic>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, HeaderMap, String) {
    let serve = move || traffic.serve(&method, &uri, headers, &body);
    let reply = tokio::task::spawn_blocking(serve).await.expect("the test's answer does not panic");
    (StatusCode::from_u16(reply.status).unwrap(), reply.headers, reply.body)
}

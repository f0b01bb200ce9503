//! The listener between Kyku and moto.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use reqwest::blocking::Client;

use super::{Call, Reply};
use crate::services::Loopback;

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

pub(super) fn start(traffic: Arc<Traffic>) -> Loopback {
    Loopback::serve(Router::new().fallback(handle).with_state(traffic))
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

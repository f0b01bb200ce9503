//! The HTTP side: a listener on a thread of its own.

use std::io;
use std::net::TcpListener;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::Response;

use super::Shared;
use super::pipeline::{self, Incoming, Outcome};
use crate::services::Loopback;

pub(super) fn start(listener: TcpListener, state: Shared) -> io::Result<Loopback> {
    Loopback::on(listener, Router::new().fallback(handle).with_state(state))
}

/// Counts a request as in progress until it is answered or its client leaves.
struct InProgress(Shared);

impl InProgress {
    fn begin(shared: &Shared) -> Self {
        let mut state = shared.lock();
        state.concurrency += 1;
        state.peak_concurrency = state.peak_concurrency.max(state.concurrency);
        Self(shared.clone())
    }
}

impl Drop for InProgress {
    fn drop(&mut self) {
        self.0.lock().concurrency -= 1;
    }
}

async fn handle(
    State(shared): State<Shared>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let _in_progress = InProgress::begin(&shared);
    let text = |name| {
        headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned()
    };
    let incoming = Incoming {
        method: method.to_string(),
        target: uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
        authorization: text(header::AUTHORIZATION),
        content_type: text(header::CONTENT_TYPE),
        body: body.to_vec(),
    };
    let latency = shared.lock().controls.latency;
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    // On a thread that may block, since a test's hook may, and that runs on if the client leaves.
    match tokio::task::spawn_blocking(move || pipeline::serve(&shared, &incoming)).await {
        Ok(Outcome::Respond { status, headers, body }) => {
            let mut response = Response::builder().status(status);
            for (name, value) in headers {
                response = response.header(name, value);
            }
            response.body(Body::from(body)).expect("the status and headers are valid")
        }
        Ok(Outcome::Hang(limit)) => {
            tokio::time::sleep(limit).await;
            disconnect()
        }
        Ok(Outcome::Disconnect) | Err(_) => disconnect(),
    }
}

/// A response whose body fails at once, which makes the server close before it has sent anything.
fn disconnect() -> Response {
    let failure = Err::<Bytes, _>(io::Error::from(io::ErrorKind::ConnectionAborted));
    Response::new(Body::from_stream(futures_util::stream::iter([failure])))
}

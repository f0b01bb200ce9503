//! A test's own HTTP server.

use std::future::IntoFuture;
use std::net::TcpListener;
use std::thread;

use axum::Router;
use axum::serve::ListenerExt;
use tokio::sync::oneshot;

/// Serves on a free loopback port. It stops, closing every connection, when dropped.
pub struct Loopback {
    /// Where it listens.
    pub url: String,
    _stop: oneshot::Sender<()>,
}

impl Loopback {
    /// Starts serving `app` on a thread of its own.
    pub fn serve(app: Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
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
        Self { url, _stop: stop }
    }
}

//! A test's own HTTP server.

use std::future::IntoFuture;
use std::io;
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use axum::Router;
use axum::serve::ListenerExt;
use tokio::sync::oneshot;

/// Serves on a thread of its own. It stops, closing every connection, when dropped.
pub struct Loopback {
    /// Where it listens.
    pub url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Loopback {
    /// Starts serving `app` on a free port.
    pub fn serve(app: Router) -> Self {
        Self::on(TcpListener::bind("127.0.0.1:0").unwrap(), app).unwrap()
    }

    pub(crate) fn on(listener: TcpListener, app: Router) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("loopback".into()).spawn(move || {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            let runtime = builder.enable_all().build().expect("a runtime starts");
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).expect("it listens");
                let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
                tokio::spawn(axum::serve(listener, app).into_future());
                let _ = stopped.await;
            });
            // A test's hook may still be running, and may be what dropped the server.
            runtime.shutdown_background();
        })?;
        Ok(Self { url, running: Some((stop, thread)) })
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            let _ = stop.send(());
            let _ = thread.join();
        }
    }
}

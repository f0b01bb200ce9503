//! A server that makes a preview on `PUT /NAME`, and removes it on `DELETE /NAME`, in the cluster
//! that `kubectl` would use.
//!
//! ```text
//! PREVIEW_PASSPHRASE=... cargo run -- 127.0.0.1:8080
//! curl -X PUT 127.0.0.1:8080/pr-12
//! ```
//!
//! It asks nobody who they are, so keep it behind something that does.

#![allow(clippy::print_stderr)]

mod environment;

use std::collections::HashMap;
use std::env;
use std::process::ExitCode;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::put;
use kyku_runtime::Engine;
use kyku_runtime::engine::{self, Event};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, OwnedMutexGuard};

struct Previews {
    passphrase: String,
    engines: Mutex<HashMap<String, Arc<Mutex<Engine>>>>,
}

impl Previews {
    /// The engine of one preview, once the requests before this one are done with it.
    async fn engine(&self, name: String) -> OwnedMutexGuard<Engine> {
        let new = || {
            let label = name.clone();
            let engine = Engine::new("previews", environment::declare)
                .env(&name)
                .passphrase(&self.passphrase)
                .on_event(move |event| {
                    if let Event::Finished(step, _) = event {
                        eprintln!("{label}: {:?} {}", step.verb, step.address);
                    }
                });
            Arc::new(Mutex::new(engine))
        };
        let engine = self.engines.lock().await.entry(name.clone()).or_insert_with(new).clone();
        engine.lock_owned().await
    }
}

/// Removes a new preview that is left unfinished, as when its client hangs up.
struct Attempt {
    engine: Arc<OwnedMutexGuard<Engine>>,
    is_kept: bool,
}

impl Drop for Attempt {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        let engine = Arc::clone(&self.engine);
        // This waits for the apply that was dropped to save what it made.
        tokio::spawn(async move {
            match engine.destroy().await {
                Ok(_) => eprintln!("an unfinished preview was removed"),
                Err(error) => eprintln!("an unfinished preview was not removed: {error}"),
            }
        });
    }
}

type Reply = Result<String, (StatusCode, String)>;

fn failure(error: engine::Error) -> (StatusCode, String) {
    (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n"))
}

async fn make(State(previews): State<Arc<Previews>>, Path(name): Path<String>) -> Reply {
    let engine = Arc::new(previews.engine(name).await);
    let existed = !engine.state().await.map_err(failure)?.is_empty();
    let plan = engine.plan().await.map_err(failure)?;
    let mut attempt = Attempt { engine, is_kept: existed };
    attempt.engine.apply(plan).await.map_err(failure)?;
    attempt.is_kept = true;
    attempt.engine.output("url").await.map_err(failure)
}

async fn remove(State(previews): State<Arc<Previews>>, Path(name): Path<String>) -> Reply {
    let engine = previews.engine(name).await;
    // On a task of its own it goes on, though the client hangs up.
    let removed = tokio::spawn(async move { engine.destroy().await }).await;
    let removed = removed.map_err(|it| (StatusCode::INTERNAL_SERVER_ERROR, it.to_string()))?;
    Ok(format!("{} resources removed\n", removed.map_err(failure)?.changes.len()))
}

async fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let passphrase = env::var("PREVIEW_PASSPHRASE").map_err(|_| "set PREVIEW_PASSPHRASE")?;
    let address = env::args().nth(1).unwrap_or_else(|| "127.0.0.1:8080".to_owned());
    let listener = TcpListener::bind(address).await?;
    eprintln!("listening on {}", listener.local_addr()?);
    let previews = Arc::new(Previews { passphrase, engines: Mutex::default() });
    let routes = Router::new().route("/{name}", put(make).delete(remove)).with_state(previews);
    Ok(axum::serve(listener, routes).await?)
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = serve().await else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

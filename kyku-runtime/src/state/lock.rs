//! Holding the lock: its record, waiting for it, and keeping it fresh.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kyku::{Error, Result};
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;

use super::store::Store;
use crate::clock::{self, Backoff};
use crate::crypto::random;
use crate::stop::Stop;

/// A record that has not been refreshed for this long has lost its holder.
pub const STALE_AFTER: Duration = Duration::from_secs(5 * 60);
const REFRESH_EVERY: Duration = Duration::from_secs(30);

/// Who holds a lock.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Holder {
    pub pid: u32,
    pub host: String,
    /// When the holder last showed that it is alive.
    pub timestamp: String,
    /// Tells this hold from any other by the same process id.
    pub id: String,
}

impl Holder {
    fn this_process() -> Result<Self> {
        let host = gethostname::gethostname().to_string_lossy().into_owned();
        Ok(Self { pid: std::process::id(), host, timestamp: clock::now(), id: random::token()? })
    }

    pub fn refreshed(&self) -> Self {
        Self { timestamp: clock::now(), ..self.clone() }
    }

    pub fn is_stale(&self) -> bool {
        clock::age(&self.timestamp).is_none_or(|age| age > STALE_AFTER)
    }

    pub fn describe(&self) -> String {
        if self.host.is_empty() {
            return "another process".to_owned();
        }
        format!("process {} on {} (last seen {})", self.pid, self.host, self.timestamp)
    }
}

pub fn lost() -> Error {
    Error::new("this run has lost the state lock, so it changes nothing more")
        .help("let the run that has it finish, then run `plan`; `import --strays` finds anything that was not recorded")
}

/// The lock, while it is held.
pub struct Lock {
    store: Arc<dyn Store>,
    heartbeat: JoinHandle<()>,
}

impl Lock {
    /// Takes the lock, waiting up to `timeout` for it. If it is ever lost, `stop` is asked for.
    pub async fn acquire(
        store: &Arc<dyn Store>,
        timeout: Duration,
        stop: &Stop,
        waiting: &dyn Fn(String),
    ) -> Result<Self> {
        let (started, mut backoff, mut is_told) = (Instant::now(), Backoff::polls(), false);
        let me = Holder::this_process()?;
        while let Some(holder) = store.try_lock(&me.refreshed()).await? {
            let Some(left) = timeout.checked_sub(started.elapsed()) else {
                return Err(Error::new(format!("the state is locked by {}", holder.describe())).help(
                    "wait for that run, or pass `--lock-timeout 5m`; if it died on another machine, `force-unlock` frees the lock now",
                ));
            };
            if !is_told {
                waiting(format!("waiting for the state lock, held by {}", holder.describe()));
                is_told = true;
            }
            stop.sleep(clock::scaled(backoff.pause()).min(left)).await?;
        }
        let heartbeat = tokio::spawn(keep_fresh(Arc::clone(store), stop.clone()));
        Ok(Self { store: Arc::clone(store), heartbeat })
    }

    pub async fn release(self) -> Result<()> {
        self.store.unlock().await
    }
}

/// A run that is dropped stops refreshing its lock, so that another can break it.
impl Drop for Lock {
    fn drop(&mut self) {
        self.heartbeat.abort();
    }
}

async fn keep_fresh(store: Arc<dyn Store>, stop: Stop) {
    loop {
        tokio::time::sleep(clock::scaled(REFRESH_EVERY)).await;
        // Any other failure may pass, and each change checks the lock for itself before it is sent.
        if store.refresh_lock().await == Err(lost()) {
            return stop.ask(lost());
        }
    }
}

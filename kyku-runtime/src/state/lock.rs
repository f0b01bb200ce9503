//! Holding the lock: its record, waiting for it, and keeping it fresh.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kyku::{Error, Result};
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;

use super::store::Store;
use crate::clock::{self, Backoff};
use crate::crypto::random;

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
    Error::new("this run has lost the state lock, so it writes nothing more")
        .help("let the run that has it finish, then run `plan`; `import --strays` finds anything that was not recorded")
}

/// The lock, while it is held.
pub struct Lock {
    store: Arc<dyn Store>,
    heartbeat: JoinHandle<()>,
}

impl Lock {
    pub async fn acquire(
        store: &Arc<dyn Store>,
        patience: Duration,
        waiting: &dyn Fn(String),
    ) -> Result<Self> {
        let (started, mut backoff, mut told) = (Instant::now(), Backoff::polls(), false);
        let me = Holder::this_process()?;
        while let Some(holder) = store.try_lock(&me.refreshed()).await? {
            let Some(left) = patience.checked_sub(started.elapsed()) else {
                return Err(Error::new(format!("the state is locked by {}", holder.describe())).help(
                    "wait for that run, or pass `--lock-timeout 5m`; if it died on another machine, `force-unlock` frees the lock now",
                ));
            };
            if !std::mem::replace(&mut told, true) {
                waiting(format!("waiting for the state lock, held by {}", holder.describe()));
            }
            tokio::time::sleep(clock::scaled(backoff.pause()).min(left)).await;
        }
        let beating = Arc::clone(store);
        let heartbeat = tokio::spawn(async move {
            loop {
                tokio::time::sleep(clock::scaled(REFRESH_EVERY)).await;
                // A failure here is met again, and reported, by the next write.
                let _ = beating.refresh_lock().await;
            }
        });
        Ok(Self { store: Arc::clone(store), heartbeat })
    }

    pub async fn release(self) -> Result<()> {
        let released = self.store.unlock().await;
        self.heartbeat.abort();
        released
    }
}

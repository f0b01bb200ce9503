//! Stopping a run: calls in flight finish, and no new one starts.
//!
//! Ctrl-C, SIGTERM and the loss of the lock each ask for that. A second signal ends the process.

use std::time::Duration;

use kyku::{Error, Result};
use tokio::sync::watch;

/// The shell's own code for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

#[derive(Clone, Default)]
pub struct Stop(watch::Sender<Option<Error>>);

impl Stop {
    /// From now on, a signal asks for a stop.
    pub fn catch_signals(&self) -> Result<()> {
        let (stop, mut signals) = (self.clone(), Signals::new()?);
        tokio::spawn(async move {
            signals.next().await;
            stop.ask(interrupted());
            signals.next().await;
            // The journal has all that the next run needs.
            std::process::exit(INTERRUPTED);
        });
        Ok(())
    }

    /// Asks for a stop. Of several causes, the first is reported.
    pub fn ask(&self, cause: Error) {
        self.0.send_modify(|asked| {
            asked.get_or_insert(cause);
        });
    }

    /// Why a stop was asked for, if one was.
    pub fn cause(&self) -> Option<Error> {
        self.0.borrow().clone()
    }

    /// Waits until a stop is asked for.
    pub async fn asked(&self) -> Error {
        let _ = self.0.subscribe().wait_for(Option::is_some).await;
        self.cause().unwrap_or_else(interrupted)
    }

    /// Does work that changes nothing, and gives it up as soon as a stop is asked for.
    pub async fn unless_asked<T, E: From<Error>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        tokio::select! {
            outcome = work => outcome,
            cause = self.asked() => Err(cause.into()),
        }
    }

    /// Sleeps, and fails as soon as a stop is asked for.
    pub async fn sleep(&self, pause: Duration) -> Result<()> {
        tokio::time::timeout(pause, self.asked()).await.map_or(Ok(()), Err)
    }
}

fn interrupted() -> Error {
    Error::new("interrupted").help("what was done is saved: run the command again to go on")
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> Result<Self> {
        Ok(Self(tokio::signal::windows::ctrl_c()?))
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}

//! Ctrl-C and SIGTERM: the first lets calls in flight finish, and the second ends the process.

use std::time::Duration;

use kyku::{Error, Result};
use tokio::sync::watch;

/// The shell's own code for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    /// From now on, a signal asks for a stop.
    pub fn catch_signals(&self) -> Result<()> {
        let (stop, mut signals) = (self.clone(), Signals::new()?);
        tokio::spawn(async move {
            signals.next().await;
            stop.0.send_replace(true);
            signals.next().await;
            // The journal has all that the next run needs.
            std::process::exit(INTERRUPTED);
        });
        Ok(())
    }

    pub fn is_asked(&self) -> bool {
        *self.0.borrow()
    }

    async fn asked(&self) {
        let _ = self.0.subscribe().wait_for(|asked| *asked).await;
    }

    /// Does work that changes nothing, and gives it up as soon as a stop is asked for.
    pub async fn unless_asked<T, E: From<Error>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        tokio::select! {
            outcome = work => outcome,
            () = self.asked() => Err(interrupted().into()),
        }
    }

    /// Sleeps, and fails as soon as a stop is asked for.
    pub async fn sleep(&self, pause: Duration) -> Result<()> {
        tokio::time::timeout(pause, self.asked()).await.map_or(Ok(()), |()| Err(interrupted()))
    }
}

pub fn interrupted() -> Error {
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

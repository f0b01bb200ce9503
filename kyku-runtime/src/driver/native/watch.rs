//! Watching over a step: saying what it waits for, and giving up on it.

use std::cell::RefCell;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use kyku::provider::{ApiResult, Failure, Kind};
use kyku::{Error, Result};

use super::check::replace_help;
use crate::clock;
use crate::cloud::{Cloud, Retry};
use crate::context::Context;
use crate::data::Data;
use crate::event::Event;
use crate::record_key::RecordKey;

/// How long past its timeout a step may wait for a call that is in flight.
const GRACE: Duration = Duration::from_secs(120);
const FIRST_NOTICE: Duration = Duration::from_secs(10);
const LATER_NOTICES: Duration = Duration::from_secs(30);
/// However time is scaled, a local server can take this long over an ordinary call.
const SOONEST_NOTICE: Duration = Duration::from_secs(2);

pub(super) struct Watch<'a> {
    pub context: &'a Context<'a>,
    pub cloud: &'a Cloud,
    pub key: &'a RecordKey,
    pub kind: &'static Kind,
    pub config: &'a Data,
    pub timeout: Duration,
    /// Why the step last paused, if it has since the last notice.
    pub cause: RefCell<Option<String>>,
}

impl Watch<'_> {
    pub fn retry(&self) -> Retry<'_> {
        self.context.retry(self.cloud).within(self.timeout).noting(&self.cause)
    }

    /// Gives up on a call that is never answered. The journal has announced it, so the next run looks.
    pub async fn over<T>(&self, work: impl Future<Output = ApiResult<T>>) -> Result<T> {
        let timeout = self.timeout;
        let outcome = tokio::select! {
            biased;
            outcome = tokio::time::timeout(timeout.saturating_add(timeout.min(GRACE)), work) => outcome,
            never = self.tell() => match never {},
        };
        match outcome {
            Ok(Ok(done)) => Ok(done),
            Ok(Err(failed)) if failed.failure == Failure::NeedsReplace => {
                Err(failed.error.help(replace_help(&self.key.address)))
            }
            Ok(Err(failed)) => Err(failed.error),
            Err(_) => Err(Error::new(format!(
                "timed out after {}, with a call unanswered",
                humantime::format_duration(timeout)
            ))
            .help("apply again to go on, or give the resource a longer `timeout`")),
        }
    }

    async fn tell(&self) -> Infallible {
        let (started, mut pause) = (Instant::now(), FIRST_NOTICE);
        loop {
            tokio::time::sleep(clock::scaled(pause).max(SOONEST_NOTICE)).await;
            let cause = match self.cause.take() {
                Some(cause) => Some(cause),
                None => self.cloud.api.waits_for(self.kind, &self.config.reveal_known()).await,
            };
            let cause = cause.as_deref().unwrap_or("the cloud has not answered yet");
            (self.context.events)(Event::Waiting(self.key, started.elapsed(), cause));
            pause = LATER_NOTICES;
        }
    }
}

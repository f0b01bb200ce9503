//! The one call that changes an object. It is journaled first, and never sent twice.

use std::pin::pin;
use std::time::Duration;

use kyku::provider::plugin::{Applied, Planned};
use kyku::{Error, Result};

use super::Work;
use crate::clock;
use crate::data::Data;
use crate::refresh::plugin::open_call;
use crate::state::journal::Entry;

/// How long a call may go on after Ctrl-C. By then its cloud has most likely answered and the
/// provider only waits, so cutting it short loses no id.
const GRACE: Duration = Duration::from_secs(5);

pub(super) struct Ended {
    pub applied: Applied,
    /// Whether the provider was asked to stop. It may then have dropped a request's reply.
    pub was_stopped: bool,
}

impl Work<'_, '_> {
    /// Sends the plan, once the entry that `announce` makes of its open call is in the journal.
    /// After an error the call is either not sent, or still open.
    pub(super) async fn call(
        &self,
        planned: Planned,
        announce: impl FnOnce(Data) -> Entry,
    ) -> Result<Ended> {
        let context = self.context;
        context.stop.cause().map_or(Ok(()), Err)?;
        context.store.check_lock().await?;
        let ticket = self.session.ticket().await?;
        self.job.ledger.note(announce(open_call(&ticket))).await?;

        let mut call = pin!(self.session.apply(self.kind, planned, &ticket));
        let told_to_stop = async {
            context.stop.asked().await;
            context.note(format!("giving the provider a moment to finish `{}`", self.job.step.key));
            tokio::time::sleep(clock::scaled(GRACE)).await;
        };
        let ended = tokio::select! {
            // Stopping a provider for one call ends its others too, and they must know it.
            biased;
            () = told_to_stop => {
                context.note(format!("asking the provider to cut its work on `{}` short", self.job.step.key));
                let (applied, ()) = tokio::join!(call, self.session.stop());
                Ended { applied, was_stopped: true }
            }
            applied = &mut call => Ended { applied, was_stopped: false },
            error = self.timed_out() => return Err(error),
        };
        if let Applied::Answered { warnings, .. } = &ended.applied {
            for warning in warnings {
                context.warn(context.program.blame_record(&self.job.step.key, warning.clone()));
            }
        }
        Ok(ended)
    }

    /// Providers wait by themselves, so there is no limit but a declared one. Stopping the provider
    /// would cut its other calls short too, so this one is left to the supervisor.
    async fn timed_out(&self) -> Error {
        let resource = self.context.program.resource(&self.job.step.key.address.resource);
        let Some(timeout) = resource.and_then(|resource| resource.lifecycle.timeout) else {
            return std::future::pending().await;
        };
        tokio::time::sleep(timeout).await;
        Error::new(format!("timed out after {}", humantime::format_duration(timeout)))
            .help("its provider goes on with it, and the next run waits for that")
    }
}

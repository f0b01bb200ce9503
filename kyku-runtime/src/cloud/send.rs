//! Sending a change to an object that exists: retry, read it again, and go on until all is taken.

use std::cell::Cell;
use std::time::Duration;

use kyku::provider::{ApiResult, Failure, Mark, Object, Step as Reply, Target};
use kyku::{Error, Result};

use super::Retry;
use crate::clock::Backoff;
use crate::state::lock;
use crate::state::store::Store;

/// Sends one step's changes, and knows what they may have done.
pub struct Sender<'a> {
    pub retry: Retry<'a>,
    store: &'a dyn Store,
    is_in_doubt: Cell<bool>,
    was_taken: Cell<bool>,
}

impl<'a> Sender<'a> {
    pub fn new(retry: Retry<'a>, store: &'a dyn Store) -> Self {
        Self { retry, store, is_in_doubt: Cell::new(false), was_taken: Cell::new(false) }
    }

    /// One that knows nothing of what this has sent.
    pub fn afresh(&self) -> Self {
        Self::new(self.retry, self.store)
    }

    /// Whether a request had no known outcome, and so may yet take effect.
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt.get()
    }

    /// Whether the object is certainly as it was.
    pub fn has_changed_nothing(&self) -> bool {
        !self.is_in_doubt() && !self.was_taken.get()
    }

    /// Comes before every change: without the lock, another run may be at work on the same objects.
    pub async fn check_lock(&self) -> Result<()> {
        if self.retry.cloud.is_simulated {
            return Ok(());
        }
        let checked = self.store.check_lock().await;
        if checked == Err(lock::lost()) {
            self.retry.stop.ask(lock::lost());
        }
        checked
    }

    /// Makes `call` until the cloud has taken all of it, each time with the object as it then is.
    /// Returns the last reply, or `None` if the object has gone meanwhile.
    ///
    /// A call whose outcome is unknown is not repeated if the object `shows` that it was made.
    pub async fn until_taken(
        &self,
        target: &Target<'_>,
        mut observed: Object,
        call: impl AsyncFn(&Object) -> ApiResult<Reply>,
        shows: impl Fn(&Object) -> bool,
    ) -> ApiResult<Option<Reply>> {
        let (mut tries, mut backoff) = (self.retry.tries(), Backoff::polls());
        loop {
            self.check_lock().await?;
            let outcome = call(&observed).await;
            let is_unknown =
                outcome.as_ref().is_err_and(|it| it.failure == Failure::OutcomeUnknown);
            let may_be_unseen = outcome.as_ref().is_err_and(|it| it.may_be_lag);
            self.is_in_doubt.set(self.is_in_doubt() || is_unknown);
            self.was_taken.set(self.was_taken.get() || outcome.is_ok());
            match outcome {
                Ok(reply @ Reply::Again(Some(_))) => {
                    self.retry.finish(reply).await?;
                    tries = self.retry.tries();
                }
                Ok(Reply::Again(None)) => {
                    let state = "the cloud has taken only a part of the change";
                    self.retry.pause(&mut backoff, state).await?;
                    tries = self.retry.tries();
                }
                Ok(reply) => return Ok(Some(reply)),
                Err(failed) => tries.after(failed).await?,
            }
            let age = if may_be_unseen { Duration::ZERO } else { Duration::MAX };
            match self.retry.read_settled(target, age).await? {
                Some(object) if is_unknown && shows(&object) => return Ok(Some(Reply::Settling)),
                Some(object) => observed = object,
                None => return Ok(None),
            }
        }
    }

    /// Rewrites an object's mark, and returns the object as it then is.
    pub async fn retag(
        &self,
        target: &Target<'_>,
        observed: Object,
        mark: &Mark,
    ) -> ApiResult<Object> {
        let call = async |object: &Object| self.retry.cloud.api.mark(target, object, mark).await;
        let reply = self.until_taken(target, observed, call, |_| false).await?;
        self.retry.finish(reply.ok_or_else(|| vanished(target))?).await?;
        Ok(self.retry.read(target).await?.ok_or_else(|| vanished(target))?)
    }
}

pub fn vanished(target: &Target<'_>) -> Error {
    Error::new(format!("the {} {} is gone", target.kind.name, target.id))
        .help("apply again, to make it anew")
}

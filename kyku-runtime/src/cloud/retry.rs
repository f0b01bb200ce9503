//! Retrying, paging and waiting, for every cloud.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use kyku::provider::{
    ApiError, ApiResult, Failure, Kind, Listing, Object, Operation, Step as Reply, Target,
    every_page,
};
use kyku::{Error, Json};

use super::Cloud;
use crate::clock::{self, Backoff};
use crate::event::{Event, Events};
use crate::stop::Stop;

const UNREACHABLE_TRIES: u32 = 4;
const UNKNOWN_TRIES: u32 = 8;
/// How long a call outside any step may be put off by a rate limit.
const READ_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// One step's calls to one cloud, and how long they may take.
#[derive(Clone, Copy)]
pub struct Retry<'a> {
    pub cloud: &'a Cloud,
    pub(super) stop: &'a Stop,
    events: Events<'a>,
    started: Instant,
    timeout: Duration,
    /// Where it keeps the cause of its latest pause, for whoever tells the user.
    cause: Option<&'a RefCell<Option<String>>>,
}

/// The tries at one call.
pub struct Tries<'a> {
    retry: Retry<'a>,
    backoff: Backoff,
    failures: u32,
    /// When the latest try began.
    began: Instant,
}

impl<'a> Retry<'a> {
    pub fn new(cloud: &'a Cloud, stop: &'a Stop, events: Events<'a>) -> Self {
        Self {
            cloud,
            stop,
            events,
            started: Instant::now(),
            timeout: clock::timeout(READ_TIMEOUT),
            cause: None,
        }
    }

    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn noting(self, cause: &'a RefCell<Option<String>>) -> Self {
        Self { cause: Some(cause), ..self }
    }

    fn note(self, cause: &str) {
        if let Some(slot) = self.cause {
            slot.replace(Some(cause.to_owned()));
        }
    }

    pub fn tries(self) -> Tries<'a> {
        Tries { retry: self, backoff: Backoff::retries(), failures: 0, began: Instant::now() }
    }

    /// Makes a call that is safe to repeat.
    pub async fn call<T, F: Future<Output = ApiResult<T>>>(
        self,
        call: impl Fn() -> F,
    ) -> ApiResult<T> {
        let mut tries = self.tries();
        loop {
            match call().await {
                Ok(reply) => return Ok(reply),
                Err(error) => tries.after(error).await?,
            }
        }
    }

    pub async fn read(self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        self.call(|| self.cloud.api.read(target)).await
    }

    /// Reads an object that was made `age` ago, and may not be visible yet.
    pub async fn read_settled(
        self,
        target: &Target<'_>,
        age: Duration,
    ) -> ApiResult<Option<Object>> {
        self.until_settled(target.kind, age, async || self.read(target).await).await
    }

    pub async fn find(self, kind: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        self.call(|| self.cloud.api.find(kind, config)).await
    }

    pub async fn find_all(self, kind: &'static Kind, config: &Json) -> ApiResult<Vec<Object>> {
        self.call(|| self.cloud.api.find_all(kind, config)).await
    }

    /// Every page.
    pub async fn list(
        self,
        kind: &'static Kind,
        scope: &Json,
        stack: &str,
    ) -> ApiResult<Vec<Object>> {
        every_page(|next| async move {
            let listing = Listing::new(kind, scope, stack, next.as_deref());
            let page = self.call(|| self.cloud.api.list(&listing)).await?;
            Ok((page.objects, page.next))
        })
        .await
    }

    /// Looks until there is something, or a look that began after the kind's lag found nothing.
    pub(super) async fn until_settled(
        self,
        kind: &Kind,
        age: Duration,
        look: impl AsyncFn() -> ApiResult<Option<Object>>,
    ) -> ApiResult<Option<Object>> {
        let (settled, mut backoff) =
            (Instant::now() + clock::scaled(kind.settle).saturating_sub(age), Backoff::polls());
        loop {
            let is_last = Instant::now() >= settled;
            match look().await? {
                None if !is_last => {
                    let left = settled.saturating_duration_since(Instant::now());
                    self.stop.sleep(clock::scaled(backoff.pause()).min(left)).await?;
                }
                found => return Ok(found),
            }
        }
    }

    /// Waits for the operation that a call started, and returns the object if the reply held it.
    pub async fn finish(self, reply: Reply) -> ApiResult<Option<Object>> {
        match reply {
            Reply::Done(object) => Ok(object),
            Reply::Pending(operation) | Reply::Again(Some(operation)) => {
                self.poll(&operation).await.map(|()| None)
            }
            _ => Ok(None),
        }
    }

    async fn poll(self, operation: &Operation) -> ApiResult<()> {
        let mut backoff = Backoff::polls();
        loop {
            self.pause(&mut backoff, "the cloud's operation is still running").await?;
            if self.call(|| self.cloud.api.poll(operation)).await? {
                return Ok(());
            }
        }
    }

    /// Waits for the next poll, or fails if the time is up while `state` holds.
    pub async fn pause(self, backoff: &mut Backoff, state: &str) -> ApiResult<()> {
        self.note(state);
        let left = self.left(|| Error::new(state))?;
        self.stop.sleep(clock::scaled(backoff.pause()).min(left)).await?;
        let (pace, now) = (self.cloud.api.pace(), Instant::now());
        let turn = self.cloud.next_poll.get().max(now);
        self.cloud.next_poll.set(turn + clock::scaled(pace.min(READ_TIMEOUT)));
        if turn > now {
            (self.events)(Event::Throttled(&self.cloud.key));
            self.stop.sleep(turn - now).await?;
        }
        Ok(())
    }

    fn left(self, cause: impl FnOnce() -> Error) -> Result<Duration, Error> {
        self.timeout.checked_sub(self.started.elapsed()).ok_or_else(|| {
            let cause = cause()
                .context(format!("timed out after {}", humantime::format_duration(self.timeout)));
            match cause.next_step() {
                Some(_) => cause,
                None => cause.help("apply again to go on, or give the resource a longer `timeout`"),
            }
        })
    }
}

impl Tries<'_> {
    /// Pauses before the next try, or gives the error back if there is to be none.
    pub async fn after(&mut self, error: ApiError) -> ApiResult<()> {
        let Retry { cloud, stop, events, .. } = self.retry;
        cloud.mask_credentials();
        let mut pause = self.backoff.pause();
        match error.failure {
            Failure::Throttled(asked) => {
                events(Event::Throttled(&cloud.key));
                pause = asked.map_or(pause, |asked| asked.max(pause));
            }
            // The cloud answered, so a long wait does not add up the failures along it.
            Failure::InUse => self.failures = 0,
            Failure::Unreachable | Failure::OutcomeUnknown => {
                self.failures += 1;
                let is_unreachable = error.failure == Failure::Unreachable;
                let limit = if is_unreachable { UNREACHABLE_TRIES } else { UNKNOWN_TRIES };
                if self.failures >= limit {
                    return Err(error);
                }
            }
            Failure::Fatal if error.may_be_lag && self.began < cloud.lags_until.get() => {}
            _ => return Err(error),
        }
        self.retry
            .note(&format!("it is tried again, as the cloud said: {}", error.error.message()));
        let left = self.retry.left(|| error.error)?;
        stop.sleep(clock::scaled(pause).min(left)).await?;
        self.began = Instant::now();
        Ok(())
    }
}

//! Rate-limit headers, as waits and as a pace for polling.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use http::HeaderMap;

/// No header makes one wait longer than this. If the limit still holds, the cloud says so again.
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);

/// How a cloud hands out the `RateLimit-Limit` requests of one period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RateLimit {
    /// They come back one by one, evenly over this period. `RateLimit-Reset` is when all are back,
    /// which is far later than the next request can go.
    Refilled(Duration),
    /// Each counts for this period. `RateLimit-Reset` is when the oldest stops counting.
    Sliding(Duration),
}

/// What the latest reply said about the limit.
#[derive(Default)]
pub(crate) struct Budget {
    pace_micros: AtomicU64,
}

impl Budget {
    /// Polls are free while half the limit is left. Then they slow to the rate at which requests
    /// come back, and at last to half of that, so that changes still get through.
    pub fn observe(&self, limit: RateLimit, headers: &HeaderMap) {
        let Some((total, remaining)) = counts(headers) else { return };
        let slowdown = match remaining {
            _ if remaining > total / 2 => 0,
            _ if remaining > total / 10 => 1,
            _ => 2,
        };
        let pace = limit.interval(total).saturating_mul(slowdown).min(LONGEST_WAIT);
        self.pace_micros.store(pace.as_micros().try_into().unwrap_or(0), Ordering::Relaxed);
    }

    pub fn pace(&self) -> Duration {
        Duration::from_micros(self.pace_micros.load(Ordering::Relaxed))
    }
}

impl RateLimit {
    fn interval(self, total: u32) -> Duration {
        let (Self::Refilled(period) | Self::Sliding(period)) = self;
        period / total.max(1)
    }
}

/// How long a throttled request should wait, if the headers tell.
pub(crate) fn wait(limit: Option<RateLimit>, headers: &HeaderMap) -> Option<Duration> {
    let told = number(headers, "retry-after").map(Duration::from_secs);
    told.or_else(|| until_next_request(limit?, headers)).map(|wait| wait.min(LONGEST_WAIT))
}

fn until_next_request(limit: RateLimit, headers: &HeaderMap) -> Option<Duration> {
    let (total, 0) = counts(headers)? else { return None };
    match limit {
        RateLimit::Refilled(_) => Some(limit.interval(total)),
        RateLimit::Sliding(_) => {
            let reset = Duration::from_secs(number(headers, "ratelimit-reset")?);
            reset.checked_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?)
        }
    }
}

fn counts(headers: &HeaderMap) -> Option<(u32, u32)> {
    number(headers, "ratelimit-limit").zip(number(headers, "ratelimit-remaining"))
}

fn number<T: std::str::FromStr>(headers: &HeaderMap, name: &str) -> Option<T> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn headers(remaining: u32, reset_in: u64) -> HeaderMap {
        let reset = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + reset_in;
        let mut headers = HeaderMap::new();
        headers.insert("ratelimit-limit", 3600.into());
        headers.insert("ratelimit-remaining", remaining.into());
        headers.insert("ratelimit-reset", reset.into());
        headers
    }

    #[test]
    fn polling_slows_as_the_limit_nears_and_recovers() {
        let budget = Budget::default();
        for (remaining, seconds) in [(3599, 0), (1000, 1), (5, 2), (3000, 0)] {
            budget.observe(RateLimit::Refilled(HOUR), &headers(remaining, 3000));
            assert_eq!(budget.pace(), Duration::from_secs(seconds));
        }
    }

    #[test]
    fn waits_last_until_the_next_request_can_go() {
        let (refilled, sliding) = (Some(RateLimit::Refilled(HOUR)), Some(RateLimit::Sliding(HOUR)));
        assert_eq!(wait(refilled, &headers(0, 3600)), Some(Duration::from_secs(1)));
        assert_eq!(wait(sliding, &headers(0, 3000)), Some(LONGEST_WAIT));
        assert_eq!(wait(sliding, &headers(10, 3000)), None);
        let mut burst = headers(10, 3000);
        burst.insert("retry-after", 7.into());
        assert_eq!(wait(None, &burst), Some(Duration::from_secs(7)));
    }
}

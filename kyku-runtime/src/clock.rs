//! Timestamps, and the length of the engine's pauses.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

/// Tests against local servers set `KYKU_TIME_SCALE` below 1 to shorten every pause.
static SCALE: LazyLock<f64> = LazyLock::new(|| {
    let scale = std::env::var("KYKU_TIME_SCALE").ok().and_then(|text| text.parse().ok());
    // The unit tests call no server at all.
    let default = if cfg!(test) { 0.001 } else { 1.0 };
    scale.filter(|scale| (0.0..=1.0).contains(scale)).unwrap_or(default)
});

/// After this long, a request that has shown no effect is taken never to have arrived.
const LONG_PAST: Duration = Duration::from_secs(60 * 60);

pub fn scaled(duration: Duration) -> Duration {
    Duration::try_from_secs_f64(duration.as_secs_f64() * *SCALE).unwrap_or(duration)
}

/// A default timeout. Scaling leaves a minute of it, as a local server is not faster to answer.
pub fn timeout(default: Duration) -> Duration {
    scaled(default).max(default.min(Duration::from_secs(60)))
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

/// How long ago `timestamp` was: zero if it lies ahead, and `None` if it is not one.
pub fn age(timestamp: &str) -> Option<Duration> {
    Some(humantime::parse_rfc3339_weak(timestamp).ok()?.elapsed().unwrap_or_default())
}

/// Whether a request that was sent at `timestamp` can no longer take effect.
pub fn is_long_past(timestamp: &str) -> bool {
    age(timestamp).is_none_or(|age| age > LONG_PAST)
}

/// Pauses that grow, with jitter so that concurrent steps spread out.
pub struct Backoff {
    next: Duration,
    growth: f64,
    longest: Duration,
}

impl Backoff {
    pub fn retries() -> Self {
        Self { next: Duration::from_millis(200), growth: 2.0, longest: Duration::from_secs(20) }
    }

    pub fn polls() -> Self {
        Self { next: Duration::from_millis(200), growth: 1.4, longest: Duration::from_secs(10) }
    }

    pub fn pause(&mut self) -> Duration {
        let pause = self.next.mul_f64(0.75 + fastrand::f64() / 2.0);
        self.next = self.next.mul_f64(self.growth).min(self.longest);
        pause
    }
}

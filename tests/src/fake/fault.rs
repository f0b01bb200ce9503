//! Ways for a request to go wrong, and the rules that choose which requests do.

use std::time::{Duration, Instant};

use super::inspect::Request;

/// What happens to a request in place of its normal course.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Not carried out; the cloud's own error for this status, such as 401, 429 or 503.
    Status(u16),
    /// Carried out, and then answered with the cloud's own error for this status.
    StatusAfter(u16),
    /// Not carried out; this status and this body, labelled as JSON.
    Body(u16, String),
    /// Not carried out; this status with a proxy's HTML page.
    Html(u16),
    /// Not carried out; the cloud's own error for this status, quoting the request's body.
    Echo(u16),
    /// Not carried out, and not answered for [`Fake::hang_for`](super::Fake::hang_for).
    Hang,
    /// Carried out, and then the connection closes with no reply.
    DropReply,
    /// Answered with a 504, and carried out all the same once this many more requests have come.
    Late(usize),
    /// Answered with a 504, and carried out at [`Fake::release_held`](super::Fake::release_held).
    Held,
    /// Accepted, but the asynchronous operation that it starts ends in an error. A request that
    /// starts none is not affected.
    OperationFails,
}

/// Faults for a seeded share of all requests.
#[derive(Clone, Debug)]
pub struct Chaos {
    /// The same seed gives the same sequence of faults.
    pub seed: u64,
    /// The share of requests that suffer one, from 0 to 1.
    pub share: f64,
    /// The faults to choose from, each as likely as the next.
    pub faults: Vec<Fault>,
}

impl Chaos {
    /// Throttling, 5xx before and after the work, hangs and dropped replies.
    pub fn new(seed: u64, share: f64) -> Self {
        let faults = vec![
            Fault::Status(429),
            Fault::Status(502),
            Fault::Status(503),
            Fault::StatusAfter(502),
            Fault::Hang,
            Fault::DropReply,
        ];
        Self { seed, share, faults }
    }
}

/// Sees each request, and may choose a fault for it.
pub(super) type Rule = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;

/// A token bucket.
pub(super) struct RateLimit {
    /// The one operation that it covers, if not all.
    pub operation: Option<String>,
    burst: u32,
    refill: Duration,
    full_at: Instant,
}

/// Where a client stands with a rate limit.
pub(super) struct Quota {
    pub limit: u32,
    pub remaining: u32,
    pub exceeded: bool,
    pub until_next: Duration,
    pub until_full: Duration,
}

impl RateLimit {
    pub fn new(operation: Option<String>, burst: u32, refill: Duration) -> Self {
        Self { operation, burst, refill, full_at: Instant::now() }
    }

    pub fn spend(&mut self) {
        self.full_at = Instant::now() + self.refill * self.burst;
    }

    /// Counts one request, unless the bucket is empty.
    pub fn take(&mut self) -> Quota {
        let now = Instant::now();
        let capacity = self.refill * self.burst;
        let mut until_full = self.full_at.saturating_duration_since(now);
        let exceeded = until_full + self.refill > capacity;
        if !exceeded {
            until_full += self.refill;
            self.full_at = now + until_full;
        }
        let missing = until_full.as_nanos().div_ceil(self.refill.as_nanos().max(1)) as u32;
        Quota {
            limit: self.burst,
            remaining: self.burst.saturating_sub(missing),
            exceeded,
            until_next: until_full.saturating_sub(self.refill * missing.saturating_sub(1)),
            until_full,
        }
    }
}

impl Quota {
    /// What goes with an injected 429, after which the very next request may pass.
    pub fn momentarily_exceeded() -> Self {
        Self {
            limit: 3600,
            remaining: 0,
            exceeded: true,
            until_next: Duration::ZERO,
            until_full: Duration::ZERO,
        }
    }
}

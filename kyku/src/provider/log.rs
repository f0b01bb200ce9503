//! How a provider tells the engine of each request that it makes.
//!
//! What is told is not masked, so it never goes to `tracing` from here. The engine, which knows
//! the secrets, sets a sink on each thread of a run. This is no public API.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::data::Data;

thread_local! {
    static SINK: RefCell<Option<Arc<dyn Sink>>> = const { RefCell::new(None) };
}

pub trait Sink: Send + Sync {
    fn wants_bodies(&self) -> bool;

    fn record(&self, request: Request);
}

/// Has this thread's requests told to `sink`, or to nobody.
pub fn set_sink(sink: Option<Arc<dyn Sink>>) {
    SINK.set(sink);
}

/// A request, and how it ended.
pub struct Request {
    pub service: String,
    /// What was asked, such as a method and a URL.
    pub line: String,
    pub status: Status,
    pub took: Duration,
    pub sent: Body,
    pub received: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Http(u16),
    Done,
    Failed,
    Unanswered,
}

pub enum Body {
    None,
    /// JSON, XML or a form. Of anything else only the size is shown.
    Bytes(Vec<u8>),
    /// A value whose secrets are marked.
    Value(Data),
    /// The size of what is never shown.
    Closed(usize),
}

impl Status {
    pub fn of<T, E>(outcome: &Result<T, E>) -> Self {
        if outcome.is_ok() { Self::Done } else { Self::Failed }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(code) => write!(f, "{code}"),
            Self::Done => f.write_str("ok"),
            Self::Failed => f.write_str("failed"),
            Self::Unanswered => f.write_str("no reply"),
        }
    }
}

/// A request in flight. One that is dropped is told as unanswered.
pub struct InFlight(Option<(Arc<dyn Sink>, Instant, Request)>);

/// Notes that a request is being sent. With no log on, neither function is called.
pub fn begin(
    service: &str,
    line: impl FnOnce() -> String,
    sent: impl FnOnce() -> Body,
) -> InFlight {
    InFlight(SINK.with_borrow(Clone::clone).map(|sink| {
        let request = Request {
            service: service.to_owned(),
            line: line(),
            status: Status::Unanswered,
            took: Duration::ZERO,
            sent: if sink.wants_bodies() { sent() } else { Body::None },
            received: Body::None,
        };
        (sink, Instant::now(), request)
    }))
}

impl InFlight {
    pub fn end(mut self, status: Status, received: impl FnOnce() -> Body) {
        if let Some((sink, _, request)) = &mut self.0 {
            request.status = status;
            if sink.wants_bodies() {
                request.received = received();
            }
        }
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        if let Some((sink, started, request)) = self.0.take() {
            sink.record(Request { took: started.elapsed(), ..request });
        }
    }
}

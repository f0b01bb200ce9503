//! The request log: each request of a run, masked, as an event of `tracing`.

mod parse;
mod redact;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use kyku::__private::Address;
use kyku::provider::log::{Request, Sink, Status};
use tracing::Level;

/// The target of the events. A request is at `DEBUG`, and its bodies are at `TRACE`.
pub const TARGET: &str = "kyku::request";

tokio::task_local! {
    static SUBJECT: Address;
}

/// Logs the requests of `work` as those of this part.
pub fn about<F: Future>(address: &Address, work: F) -> impl Future<Output = F::Output> + use<F> {
    SUBJECT.scope(address.clone(), work)
}

/// The sink for a run, if anything listens. `declared` gives the plain texts of the declarations.
pub fn sink(declared: impl FnOnce() -> HashSet<String>) -> Option<Arc<dyn Sink>> {
    if !tracing::enabled!(target: TARGET, Level::DEBUG) {
        return None;
    }
    let declared = tracing::enabled!(target: TARGET, Level::TRACE).then(declared);
    Some(Arc::new(Log { declared, failures: Mutex::default() }))
}

struct Log {
    /// Only if bodies are logged.
    declared: Option<HashSet<String>>,
    failures: Mutex<Failures>,
}

/// How often each request has failed in a row. Whichever layer repeats it, that is its retries.
#[derive(Default)]
struct Failures(HashMap<String, u32>);

impl Failures {
    fn retries(&mut self, request: String, status: Status) -> u32 {
        let earlier = self.0.remove(&request).unwrap_or(0);
        // "Not found" is an answer, and to ask again is to poll.
        if !matches!(status, Status::Done | Status::Http(..400 | 404)) {
            self.0.insert(request, earlier.saturating_add(1));
        }
        earlier
    }
}

impl Sink for Log {
    fn wants_bodies(&self) -> bool {
        self.declared.is_some()
    }

    fn record(&self, Request { service, line, status, took, sent, received }: Request) {
        let resource = SUBJECT.try_with(ToString::to_string).unwrap_or_default();
        let request = redact::line(line.trim());
        let subject = if resource.is_empty() { String::new() } else { format!("{resource}: ") };
        let title = format!("{subject}{service} {request}");
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        let retries = failures.retries(title.clone(), status);
        drop(failures);

        let ms = u64::try_from(took.as_millis()).unwrap_or(u64::MAX);
        let retry = if retries == 0 { String::new() } else { format!(", retry {retries}") };
        tracing::debug!(
            target: TARGET, resource, service, request, %status, ms, retries,
            "{title} -> {status} ({ms} ms{retry})"
        );
        let Some(declared) = &self.declared else { return };
        let is_refused = matches!(status, Status::Http(400..));
        for (direction, body, is_refusal) in
            [("sent", sent, false), ("received", received, is_refused)]
        {
            if let Some(body) = redact::body(body, is_refusal, declared) {
                tracing::trace!(target: TARGET, resource, service, request, "{direction} {body}");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_that_failed_is_retried_and_one_that_was_answered_is_not() {
        let mut failures = Failures::default();
        let sequence = [
            ("a", Status::Http(429), 0),
            ("b", Status::Http(404), 0),
            ("a", Status::Unanswered, 1),
            ("b", Status::Http(200), 0),
            ("a", Status::Http(201), 2),
            ("a", Status::Done, 0),
        ];
        for (request, status, retries) in sequence {
            assert_eq!(failures.retries(request.to_owned(), status), retries, "{request} {status}");
        }
    }
}

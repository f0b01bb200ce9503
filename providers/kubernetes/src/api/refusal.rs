//! What the API server says when it says no, and what that means.

use std::collections::BTreeMap;
use std::time::Duration;

use http::StatusCode;
use http::header::RETRY_AFTER;
use kyku::provider::{ApiError, BadJson, Failure, parse_json_reply};
use serde::Deserialize;

/// How much is quoted of a reply that is not the API server's own, such as a proxy's page.
const QUOTED_CHARS: usize = 200;

/// The server's phrases for a change that only a new object can have.
const IMMUTABLE: [&str; 6] = [
    "immutable",
    "updates to statefulset spec",
    "may not change once set",
    "cannot change roleRef",
    "pod updates may not change",
    "updates to parameters are forbidden",
];

#[derive(Debug)]
pub(crate) struct Refusal {
    pub code: StatusCode,
    retry_after: Option<Duration>,
    status: Status,
}

#[derive(Debug, Default, Deserialize)]
struct Status {
    message: String,
    #[serde(default)]
    details: Details,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Details {
    name: String,
    kind: String,
    causes: Vec<Cause>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Cause {
    reason: String,
    message: String,
    field: String,
}

impl Refusal {
    pub(crate) fn read(head: &http::response::Parts, body: &[u8]) -> Self {
        let status = parse_json_reply(body).ok().and_then(|json| Status::deserialize(json).ok());
        let status = status.unwrap_or_else(|| Status {
            message: String::from_utf8_lossy(body).trim().chars().take(QUOTED_CHARS).collect(),
            details: Details::default(),
        });
        let seconds =
            head.headers.get(RETRY_AFTER).and_then(|text| text.to_str().ok()?.parse().ok());
        Self { code: head.status, retry_after: seconds.map(Duration::from_secs), status }
    }

    /// Stands for a reply that holds too much to be read.
    pub(crate) fn oversized() -> Self {
        let status = Status { message: BadJson::TooManyValues.to_string(), ..Status::default() };
        Self { code: StatusCode::OK, retry_after: None, status }
    }

    /// Whether the server agreed, and only its reply was refused.
    pub(crate) fn is_oversized(&self) -> bool {
        self.code.is_success()
    }

    /// Whether the server itself says that there is no object of this name. A bare 404 may be
    /// a proxy's, or mean that the path is not served.
    pub(crate) fn is_missing(&self, name: &str) -> bool {
        self.code == StatusCode::NOT_FOUND && self.status.details.name == name
    }

    /// The fields that an apply would have taken from others, by their manager.
    pub(crate) fn conflicts(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut conflicts = BTreeMap::<_, Vec<_>>::new();
        for cause in &self.status.details.causes {
            if cause.reason == "FieldManagerConflict" {
                let manager = cause.message.split('"').nth(1).unwrap_or(&cause.message);
                conflicts.entry(manager).or_default().push(cause.field.trim_start_matches('.'));
            }
        }
        conflicts
    }

    /// The error for a refused update, which names any immutable fields.
    pub(crate) fn of_update(self) -> ApiError {
        let causes = self.status.details.causes.iter();
        let is_immutable = |cause: &&Cause| IMMUTABLE.iter().any(|it| cause.message.contains(it));
        // A cause's message starts by quoting the whole value, which may be a pod's spec.
        let fields: Vec<_> = causes.filter(is_immutable).map(Cause::briefly).collect();
        if fields.is_empty() {
            return self.into();
        }
        ApiError::fatal(format!("the cluster cannot change {}", fields.join(" or ")))
            .help("undo the change, or make the object anew: apply with `--replace` and its id")
    }
}

impl Cause {
    fn briefly(&self) -> String {
        let reason = self.message.lines().next().and_then(|line| line.rsplit(": ").next());
        format!("`{}` in place ({})", self.field, reason.unwrap_or_default())
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        let Refusal { code, retry_after, status: Status { message, details } } = refusal;
        let error = ApiError::fatal(format!("{message} (HTTP {})", code.as_u16()));
        match code.as_u16() {
            401 => error.help("log in to the cluster again, and check with `kubectl auth whoami`"),
            403 if message.contains(" cannot ") => {
                error.help("ask the cluster's administrator for a role that allows it")
            }
            404 if details.kind == "namespaces" => {
                error.help("declare a `K8sNamespace`, and give its handle as `namespace`")
            }
            409 => error.meaning(Failure::InUse),
            429 => error.meaning(Failure::Throttled(retry_after)),
            // A body that does not fit the kind's schema is a 500.
            500 if message.contains("failed to create typed patch object") => {
                error.help("correct that field; `kubectl explain` lists those of a kind")
            }
            // The request got no further than admission, whose webhook may still be starting.
            500 if message.contains("failed calling webhook") => {
                error.meaning(Failure::Unreachable)
            }
            200 | 408 | 500.. => error.meaning(Failure::OutcomeUnknown),
            _ => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(code: u16, body: &str) -> Refusal {
        let reply = http::Response::builder().status(code).header(RETRY_AFTER, "2").body(());
        Refusal::read(&reply.unwrap().into_parts().0, body.as_bytes())
    }

    #[test]
    fn only_the_servers_word_means_gone() {
        let gone = r#"{"message": "not found", "details": {"name": "web"}}"#;
        assert!(refusal(404, gone).is_missing("web"));
        assert!(!refusal(403, gone).is_missing("web"));
        assert!(!refusal(404, "404 page not found").is_missing("web"));
        assert!(!refusal(404, r#"{"message": "no route"}"#).is_missing("web"));
    }

    #[test]
    fn failures_say_whether_to_try_again() {
        let failure = |code, message| {
            ApiError::from(refusal(code, &format!(r#"{{"message": "{message}"}}"#))).failure
        };
        assert_eq!(failure(429, ""), Failure::Throttled(Some(Duration::from_secs(2))));
        assert_eq!(failure(500, "etcdserver: request timed out"), Failure::OutcomeUnknown);
        assert_eq!(failure(500, "failed to create typed patch object"), Failure::Fatal);
        assert_eq!(failure(500, "failed calling webhook"), Failure::Unreachable);
        assert_eq!(failure(422, "is invalid"), Failure::Fatal);
    }
}

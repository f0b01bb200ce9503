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
const IMMUTABLE: [&str; 7] = [
    "immutable",
    "updates to statefulset spec",
    "may not change once set",
    "cannot change roleRef",
    "pod updates may not change",
    "updates to parameters are forbidden",
    "may not be changed in an update",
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
            if let Some(manager) = cause.conflicts_with() {
                conflicts.entry(manager).or_default().push(cause.field.trim_start_matches('.'));
            }
        }
        conflicts
    }

    /// Forgets the conflicts with the managers that are not `wanted`.
    pub(crate) fn keep_conflicts(&mut self, wanted: impl Fn(&str) -> bool) {
        self.status.details.causes.retain(|cause| cause.conflicts_with().is_none_or(&wanted));
    }

    pub(crate) fn message(&self) -> &str {
        &self.status.message
    }

    pub(crate) fn lacks_namespace(&self) -> bool {
        self.code == StatusCode::NOT_FOUND && self.status.details.kind == "namespaces"
    }

    /// Whether the object would not be valid.
    pub(crate) fn is_invalid(&self) -> bool {
        self.code == StatusCode::UNPROCESSABLE_ENTITY
    }

    /// Whether the body does not fit the kind's schema. In an apply, that is a 500.
    pub(crate) fn is_misfit(&self) -> bool {
        ["failed to create typed patch object", "strict decoding error"]
            .iter()
            .any(|phrase| self.message().contains(phrase))
    }

    /// Whether only a new object can have the change.
    pub(crate) fn is_immutable(&self) -> bool {
        self.status.details.causes.iter().any(Cause::is_immutable)
    }

    /// The [`words`] of each field that is at fault, but for those that cannot change at all.
    pub(crate) fn invalid_fields(&self) -> Vec<Vec<String>> {
        let causes = self.status.details.causes.iter().filter(|it| !it.is_immutable());
        let fields = causes.filter(|_| self.is_invalid()).map(|cause| words(&cause.field));
        fields.filter(|field| !field.is_empty()).collect()
    }

    /// The same refusal, for only those of its fields that are not in `doubt`. `None` if that is none.
    pub(crate) fn beyond(mut self, doubt: impl Fn(&[String]) -> bool) -> Option<Self> {
        let is_invalid = self.is_invalid();
        let causes = &mut self.status.details.causes;
        causes.retain(|cause| is_invalid && !doubt(&words(&cause.field)));
        let each: Vec<_> = causes.iter().map(Cause::briefly).collect();
        self.status.message = each.join("; ");
        (!each.is_empty()).then_some(self)
    }
}

impl Cause {
    fn conflicts_with(&self) -> Option<&str> {
        let manager = self.message.split('"').nth(1).unwrap_or(&self.message);
        (self.reason == "FieldManagerConflict").then_some(manager)
    }

    /// A message starts by quoting the value, which may say anything.
    fn reason(&self) -> &str {
        self.message.lines().next().and_then(|line| line.rsplit(": ").next()).unwrap_or_default()
    }

    fn is_immutable(&self) -> bool {
        IMMUTABLE.iter().any(|phrase| self.reason().contains(phrase))
    }

    /// What cannot change is not quoted, as it may be a whole pod's spec.
    fn briefly(&self) -> String {
        if self.is_immutable() {
            return format!(
                "the cluster cannot change `{}` in place ({})",
                self.field,
                self.reason()
            );
        }
        format!("{}: {}", self.field, self.message)
    }
}

/// The keys of a field's path, whichever way it is written, and without positions in lists.
pub(crate) fn words(path: &str) -> Vec<String> {
    let pieces = path.split(['.', '[', ']', '"']);
    pieces.filter(|it| !it.is_empty() && it.parse::<usize>().is_err()).map(str::to_owned).collect()
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        if let Some((manager, fields)) = refusal.conflicts().first_key_value() {
            let message = format!("the field manager {manager:?} owns `{}`", fields.join("`, `"));
            return ApiError::fatal(message).help(format!(
                "leave it to that manager by not declaring it, or take it over with \
                 `Kubernetes::take_fields_from({manager:?})`"
            ));
        }
        if refusal.is_immutable() {
            let each = refusal.status.details.causes.iter().map(Cause::briefly);
            return ApiError::new(Failure::NeedsReplace, each.collect::<Vec<_>>().join("; "));
        }
        let is_misfit = refusal.is_misfit();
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
            _ if is_misfit => {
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
    fn what_cannot_change_is_named_and_not_quoted() {
        let invalid = |message: &str| {
            let cause = serde_json::json!({ "field": "spec.template", "message": message });
            let status =
                serde_json::json!({ "message": message, "details": { "causes": [cause] } });
            ApiError::from(refusal(422, &status.to_string()))
        };
        let fixed = invalid("Invalid value: {\"password\": \"hunter2\"}: field is immutable");
        assert_eq!(fixed.failure, Failure::NeedsReplace);
        assert_eq!(
            fixed.error.message(),
            "the cluster cannot change `spec.template` in place (field is immutable)"
        );
        assert_eq!(
            invalid("Invalid value: \"immutable!\": must be a name").failure,
            Failure::Fatal
        );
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

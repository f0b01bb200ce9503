//! How Google's APIs say no.

use kyku::provider::{Failure, parse_json_reply};
use kyku_http::{Dialect, Refusal, StatusCode};
use serde::Deserialize;

/// The code given to a refusal because the API is not enabled in the project.
pub(super) const DISABLED: &str = "SERVICE_DISABLED";

/// These come with a 403, as a missing permission does.
const THROTTLED: &[&str] = &[
    "rateLimitExceeded",
    "userRateLimitExceeded",
    "RATE_LIMIT_EXCEEDED",
    "CONCURRENT_OPERATIONS_QUOTA_EXCEEDED",
];

/// A stale fingerprint or etag is among these, because every change starts with a fresh read.
const BUSY: &[&str] = &[
    "resourceNotReady",
    "resourceInUseByAnotherResource",
    "operationInProgress",
    // A machine that moves to another balancer has yet to leave the first.
    "instanceInMultipleLoadBalancedIgs",
    "CLUSTER_ALREADY_HAS_OPERATION",
    "conditionNotMet",
    "staleData",
    "ABORTED",
];

/// An organisation policy refuses with the reason of a stale fingerprint. Only its words differ.
const BY_POLICY: &[&str] = &["constraint", "public access prevention", "permitted customer"];

const CHECK_ACCESS: &str = "check the project, its quotas, and the roles of these credentials";

pub(super) struct GoogleErrors;

#[derive(Deserialize)]
struct Body {
    error: Status,
}

/// Older APIs give their reasons in `errors`, and newer ones in `details` and `status`.
#[derive(Deserialize)]
struct Status {
    message: String,
    status: Option<String>,
    #[serde(default)]
    errors: Vec<Detail>,
    #[serde(default)]
    details: Vec<Detail>,
}

#[derive(Deserialize)]
struct Detail {
    reason: Option<String>,
}

impl Dialect for GoogleErrors {
    fn name(&self) -> &'static str {
        "Google Cloud"
    }

    fn refusal(&self, status: StatusCode, body: &[u8]) -> Option<Refusal> {
        let Body { error } = Body::deserialize(parse_json_reply(body).ok()?).ok()?;
        let details = error.errors.iter().chain(&error.details);
        let reasons: Vec<&str> = details
            .filter_map(|detail| detail.reason.as_deref())
            .chain(error.status.as_deref())
            .collect();
        let is_any = |known: &[&str]| reasons.iter().any(|reason| known.contains(reason));

        if is_any(&[DISABLED, "accessNotConfigured"]) {
            return Some(
                Refusal::new(DISABLED, &error.message)
                    .help("enable that API in the project, with `gcloud services enable`"),
            );
        }
        let refusal = Refusal::new(reasons.first().copied().unwrap_or("error"), &error.message);
        Some(match status.as_u16() {
            _ if is_any(THROTTLED) => refusal.meaning(Failure::Throttled(None)),
            412 if BY_POLICY.iter().any(|words| error.message.contains(words)) => {
                refusal.help("a policy of the organisation forbids this: declare it otherwise, or ask for an exception")
            }
            400..500 if is_any(BUSY) => refusal.meaning(Failure::InUse),
            // GKE does not always give a reason for it.
            400 if error.message.contains("incompatible operation") => {
                refusal.meaning(Failure::InUse)
            }
            // The same for an address that moves to another machine.
            400 if error.message.contains("already in-use") => refusal.meaning(Failure::InUse),
            // A new service account takes a while to be seen by other APIs.
            400 if error.message.starts_with("Service account") && error.message.contains("does not exist") => refusal.meaning(Failure::InUse),
            401 => refusal.help(
                "set a fresh GOOGLE_OAUTH_ACCESS_TOKEN, or unset it and run `gcloud auth application-default login`",
            ),
            // IAM says this of a service account that it cannot see yet.
            403 if error.message.contains("or it may not exist") => refusal.or_lag().help(CHECK_ACCESS),
            403 => refusal.help(CHECK_ACCESS),
            404 => refusal.not_found(),
            _ => refusal,
        })
    }
}

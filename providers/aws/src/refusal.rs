//! Why a call failed, and what the engine may conclude from that.

use std::error::Error;
use std::iter::successors;

use kyku::Json;
use kyku::provider::{ApiError, Failure};

use crate::wire::ServiceError;

pub(crate) const SIGN_IN: &str =
    "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for SSO, run `aws sso login`";

const THROTTLED: &[&str] = &[
    "PriorRequestNotComplete",
    "RequestLimitExceeded",
    "RequestThrottled",
    "SlowDown",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
];

const BUSY: &[&str] = &[
    "ConcurrentModification",
    "ConcurrentTagAccess",
    "DeleteConflict",
    "DependencyViolation",
    "IncorrectInstanceState",
    "IncorrectModificationState",
    "IncorrectState",
    "InvalidDBInstanceState",
    "InvalidDBSubnetGroupStateFault",
    "InvalidGroup.InUse",
    "InvalidIPAddress.InUse",
    "OperationAborted",
    "ResourceInUse",
    "ResourceInUseException",
    "VolumeInUse",
];

const BAD_CREDENTIALS: &[&str] = &[
    "AuthFailure",
    "ExpiredToken",
    "ExpiredTokenException",
    "InvalidAccessKeyId",
    "InvalidClientTokenId",
    "RequestExpired",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
];

const DENIED: &[&str] =
    &["AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "AuthorizationError"];

/// Codes, with words of their messages, by which one service says that it cannot yet see what
/// was just made in another.
const NOT_SEEN_YET: &[(&str, &str)] = &[
    ("InvalidParameterValue", "instance profile"),
    ("InvalidParameterValue", "iam role"),
    ("InvalidParameterException", "role"),
    ("MalformedPolicyDocument", "invalid principal"),
    ("InvalidParameterValue", "monitoring"),
    ("InvalidTarget", ""),
];

/// A failed call, with AWS's code kept apart for callers that expect one.
pub(crate) struct Refusal {
    pub code: String,
    pub error: ApiError,
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl Refusal {
    /// `lagging` says that something was created a moment ago, and may not be visible everywhere.
    pub fn new(
        operation: &str,
        region: &str,
        status: u16,
        said: ServiceError,
        lagging: bool,
    ) -> Self {
        let code = said.code.unwrap_or_else(|| format!("HTTP {status}"));
        let message = said.message.as_deref().unwrap_or("the reply gave no reason");
        let failure = meaning(status, &code, &message.to_lowercase(), lagging);
        let error =
            ApiError::new(failure, format!("{operation} in {region} failed: {code}: {message}"));
        let error = if BAD_CREDENTIALS.contains(&code.as_str()) {
            error.help(format!(
                "check that the region is enabled, and renew the credentials: {SIGN_IN}"
            ))
        } else if DENIED.contains(&code.as_str()) {
            error.help(format!(
                "allow {operation} for these credentials, then run the command again"
            ))
        } else if let Some(help) = conflict_help(&code) {
            error.help(help)
        } else {
            error
        };
        Self { code, error }
    }

    /// The request could not be made, or got no reply.
    pub fn without_reply(operation: &str, region: &str, mut failed: ApiError) -> Self {
        failed.error = failed.error.context(format!("{operation} in {region} failed"));
        if failed.failure == Failure::Unreachable {
            failed = failed.help("check the region's name, the network and AWS_ENDPOINT_URL");
        }
        Self { code: String::new(), error: failed }
    }

    /// Whether AWS says that what the request names does not exist.
    pub fn is_not_found(&self) -> bool {
        is_not_found(&self.code)
    }

    /// Whether what does not exist is something that the call itself names.
    pub fn says_gone(&self, operation: &str, input: &Json) -> bool {
        self.is_not_found() && is_about_request(&self.code, operation, input)
    }
}

/// What to do about a name that is taken. Importing comes last: `destroy` then deletes the object.
fn conflict_help(code: &str) -> Option<String> {
    let first = match code {
        "InvalidKeyPair.Duplicate" => {
            "to use that key, look it up with `ExistingSshKey`; for a new one, choose another `name`"
        }
        "BucketAlreadyExists" => {
            return Some("all AWS customers share bucket names: choose another `name`".to_owned());
        }
        "InvalidGroup.Duplicate" => "choose another `name`",
        _ if code.contains("AlreadyExists") && code != "RouteAlreadyExists" => {
            "choose another `name`"
        }
        _ => return None,
    };
    Some(format!("{first}; only if nothing else manages it, `import` it"))
}

fn is_not_found(code: &str) -> bool {
    let code = code.trim_end_matches("Exception").trim_end_matches("Fault");
    code.ends_with("NotFound") || code.ends_with("NotFoundError") || code.starts_with("NoSuch")
}

/// A read can only miss what it asks for. A change can also miss something behind that:
/// `ReleaseAddress` can answer `InvalidNetworkInterfaceID.NotFound`, and the address stays.
fn is_about_request(code: &str, operation: &str, input: &Json) -> bool {
    let is_read = ["Describe", "Get", "List"].iter().any(|verb| operation.starts_with(verb));
    let noun = code.trim_start_matches("Invalid").trim_start_matches("NoSuch");
    let noun = noun.split("NotFound").next().unwrap_or(noun).trim_end_matches('.');
    let noun = noun.trim_end_matches("ID").trim_end_matches("Id");
    let mut members = input.as_object().into_iter().flatten().map(|(member, _)| member);
    is_read
        || matches!(noun, "Resource" | "Entity")
        || noun == "Attachment" && operation.starts_with("Detach")
        || operation.contains(noun)
        || members.any(|member| member.contains(noun))
}

fn meaning(status: u16, code: &str, message: &str, lagging: bool) -> Failure {
    let not_seen_yet = is_not_found(code)
        || NOT_SEEN_YET.iter().any(|(known, words)| *known == code && message.contains(words));
    if THROTTLED.contains(&code) || status == 429 {
        Failure::Throttled(None)
    } else if BUSY.contains(&code) && !message.contains("already exists") || lagging && not_seen_yet
    {
        Failure::InUse
    } else if code.starts_with("Insufficient") {
        // A lack of capacity comes as a 500, though nothing was made.
        Failure::Fatal
    } else if (300..500).contains(&status) {
        Failure::Fatal
    } else {
        Failure::OutcomeUnknown
    }
}

/// An error and its causes, on one line.
pub(crate) fn explain(error: &(dyn Error + 'static)) -> String {
    let causes = successors(Some(error), |error| (*error).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_decides_before_the_status() {
        for (status, code, message, lagging, expected) in [
            (503, "RequestLimitExceeded", "", false, Failure::Throttled(None)),
            (400, "Throttling", "", false, Failure::Throttled(None)),
            (400, "DependencyViolation", "", false, Failure::InUse),
            (409, "ResourceInUseException", "cluster has nodegroups", false, Failure::InUse),
            (409, "ResourceInUseException", "cluster already exists", false, Failure::Fatal),
            (400, "InvalidVpcID.NotFound", "", true, Failure::InUse),
            (400, "InvalidVpcID.NotFound", "", false, Failure::Fatal),
            (
                400,
                "InvalidParameterValue",
                "invalid iam instance profile name",
                true,
                Failure::InUse,
            ),
            (400, "InvalidParameterValue", "bad tenancy", true, Failure::Fatal),
            (500, "InsufficientInstanceCapacity", "", false, Failure::Fatal),
            (500, "InternalError", "", false, Failure::OutcomeUnknown),
            (200, "HTTP 200", "", false, Failure::OutcomeUnknown),
        ] {
            assert_eq!(meaning(status, code, message, lagging), expected, "{code}: {message}");
        }
    }

    #[test]
    fn a_change_that_misses_something_else_has_not_found_its_object_gone() {
        let address = serde_json::json!({ "AllocationId": "eipalloc-1" });
        for (code, operation, expected) in [
            ("InvalidAllocationID.NotFound", "ReleaseAddress", true),
            ("InvalidAddress.NotFound", "ReleaseAddress", true),
            ("InvalidNetworkInterfaceID.NotFound", "ReleaseAddress", false),
            ("InvalidSubnetID.NotFound", "DeleteNatGateway", false),
            ("NatGatewayNotFound", "DeleteNatGateway", true),
            ("InvalidGroup.NotFound", "DeleteSecurityGroup", true),
            ("InvalidAttachment.NotFound", "DetachVolume", true),
            ("DBInstanceNotFound", "DeleteDBInstance", true),
            ("DBSubnetGroupNotFoundFault", "DeleteDBInstance", false),
            ("NoSuchEntity", "DeleteRole", true),
            ("ResourceNotFoundException", "DeleteCluster", true),
        ] {
            assert_eq!(
                is_about_request(code, operation, &address),
                expected,
                "{operation}: {code}"
            );
        }
    }

    #[test]
    fn only_a_code_that_says_so_means_gone() {
        for code in ["NoSuchEntity", "DBSubnetGroupNotFoundFault", "ResourceNotFoundException"] {
            assert!(is_not_found(code), "{code}");
        }
        for code in ["HTTP 404", "InvalidVpcID.Malformed", "AccessDenied", ""] {
            assert!(!is_not_found(code), "{code}");
        }
    }
}

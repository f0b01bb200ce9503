//! DigitalOcean's errors.

use std::time::Duration;

use kyku::provider::Failure;
use kyku_http::rest::TAKEN;
use kyku_http::{Dialect, RateLimit, Refusal, StatusCode};
use serde::Deserialize;

/// An id is no finer than the status, so only the message tells that waiting will help.
const BUSY: &[&str] = &["pending event", "with members", "is not in use before"];
/// Likewise for a name or a key that the team has already.
const IS_TAKEN: &[&str] = &["already exists", "already in use", "name is not available"];

/// Likewise for a key or a tag that was made a moment ago.
const NOT_SEEN_YET: &[&str] = &["invalid key identifiers", "does not exist"];

pub(crate) struct Errors;

#[derive(Deserialize)]
struct Body {
    id: String,
    message: String,
}

impl Dialect for Errors {
    fn name(&self) -> &'static str {
        "DigitalOcean"
    }

    fn refusal(&self, status: StatusCode, body: &[u8]) -> Option<Refusal> {
        let Body { id, message } = serde_json::from_slice(body).ok()?;
        let is_busy = BUSY.iter().any(|words| message.contains(words));
        let is_taken = IS_TAKEN.iter().any(|words| message.contains(words));
        let may_be_lag = NOT_SEEN_YET.iter().any(|words| message.contains(words));
        let refusal = Refusal::new(id, message);
        Some(match status.as_u16() {
            403 | 409 | 422 if is_busy => refusal.meaning(Failure::InUse),
            409 | 422 if is_taken => refusal.help(TAKEN),
            422 if may_be_lag => refusal.or_lag(),
            401 => refusal.help(
                "set DIGITALOCEAN_TOKEN to a current token, made in the control panel under API",
            ),
            403 => refusal.help("check the token's scopes, and the team's limits"),
            404 => refusal.not_found(),
            _ => refusal,
        })
    }

    fn rate_limit(&self) -> Option<RateLimit> {
        Some(RateLimit::Sliding(Duration::from_secs(3600)))
    }
}

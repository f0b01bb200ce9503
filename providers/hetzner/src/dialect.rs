//! Hetzner's errors.

use std::fmt::Write;
use std::time::Duration;

use kyku::Json;
use kyku::provider::{Failure, parse_json_reply};
use kyku_http::rest::TAKEN;
use kyku_http::{Dialect, RateLimit, Refusal, StatusCode};
use serde::Deserialize;

pub(crate) struct Errors;

#[derive(Deserialize)]
struct Body {
    error: Problem,
}

/// What a refused request and a failed action both hold.
#[derive(Deserialize)]
pub(crate) struct Problem {
    pub code: String,
    pub message: String,
    /// Its shape depends on the code.
    #[serde(default)]
    details: Json,
}

#[derive(Deserialize)]
struct Fields {
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    #[serde(default)]
    messages: Vec<String>,
}

impl Dialect for Errors {
    fn name(&self) -> &'static str {
        "Hetzner"
    }

    fn refusal(&self, _status: StatusCode, body: &[u8]) -> Option<Refusal> {
        let Problem { code, mut message, details } =
            Body::deserialize(parse_json_reply(body).ok()?).ok()?.error;
        for field in Fields::deserialize(details).into_iter().flat_map(|it| it.fields) {
            if !field.messages.is_empty() {
                let _ = write!(message, "; {}: {}", field.name, field.messages.join(", "));
            }
        }
        let refusal = Refusal::new(&code, message);
        Some(match code.as_str() {
            "not_found" => refusal.not_found(),
            "rate_limit_exceeded" => refusal.meaning(Failure::Throttled(None)),
            "conflict" | "locked" | "resource_in_use" | "primary_ip_assigned" => refusal.meaning(Failure::InUse),
            "unauthorized" => refusal.help(
                "set HCLOUD_TOKEN to a current token, made in the Hetzner Console under Security > API tokens",
            ),
            "token_readonly" => refusal.help("use a token with the Read & Write permission"),
            "protected" => refusal
                .help("Kyku never lifts Hetzner's protection: turn it off in the Hetzner Console"),
            "uniqueness_error" => refusal.help(TAKEN),
            "resource_limit_exceeded" => {
                refusal.help("delete something, or ask for a higher limit in the Hetzner Console")
            }
            "resource_unavailable" => refusal.help("try later, or choose another size or zone"),
            _ => refusal,
        })
    }

    fn rate_limit(&self) -> Option<RateLimit> {
        Some(RateLimit::Refilled(Duration::from_secs(3600)))
    }
}

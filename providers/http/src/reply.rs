//! A reply, and what it means.

use http::{HeaderMap, StatusCode};
use kyku::Json;
use kyku::provider::{ApiError, ApiResult, BadJson, Failure, parse_json_reply};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Dialect, Refusal, limit};

/// A reply of any status.
#[must_use]
pub struct Reply {
    cloud: &'static str,
    /// The method and path, for messages.
    call: String,
    response: http::Response<Vec<u8>>,
    refusal: Option<Refusal>,
    wait: Option<std::time::Duration>,
}

impl Reply {
    pub(crate) fn new(
        dialect: &dyn Dialect,
        call: String,
        response: http::Response<Vec<u8>>,
    ) -> Self {
        let status = response.status();
        let refusal =
            if status.is_success() { None } else { dialect.refusal(status, response.body()) };
        let wait = limit::wait(dialect.rate_limit(), response.headers());
        Self { cloud: dialect.name(), call, response, refusal, wait }
    }

    /// Its status.
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    /// Its headers.
    pub fn headers(&self) -> &HeaderMap {
        self.response.headers()
    }

    /// The cloud's own error code, if it refused.
    pub fn code(&self) -> Option<&str> {
        self.refusal.as_ref().map(|refusal| refusal.code.as_str())
    }

    /// Whether the cloud itself says that the object does not exist. A bare 404 is not that.
    pub fn is_not_found(&self) -> bool {
        self.refusal.as_ref().is_some_and(|refusal| refusal.not_found)
    }

    /// The body of a success.
    pub fn bytes(self) -> ApiResult<Vec<u8>> {
        self.check()?;
        Ok(self.response.into_body())
    }

    /// The JSON of a success. An empty body is `null`.
    pub fn json<T: DeserializeOwned>(self) -> ApiResult<T> {
        self.check()?;
        let body = self.response.body().trim_ascii();
        let json = if body.is_empty() { Ok(Json::Null) } else { parse_json_reply(body) };
        match json {
            Ok(json) => decode(&json),
            Err(BadJson::Malformed) => Err(self.foreign(Failure::OutcomeUnknown)),
            Err(error) => {
                Err(ApiError::new(Failure::OutcomeUnknown, format!("{}: {error}", self.call))
                    .help(format!("check that the endpoint is {}'s API", self.cloud)))
            }
        }
    }

    /// Like [`json`](Self::json), but `None` if the cloud says that the object does not exist.
    pub fn json_opt<T: DeserializeOwned>(self) -> ApiResult<Option<T>> {
        if self.is_not_found() { Ok(None) } else { self.json().map(Some) }
    }

    fn check(&self) -> ApiResult<()> {
        let status = self.status();
        if status.is_success() {
            return Ok(());
        }
        let by_status = match status.as_u16() {
            429 => Failure::Throttled(None),
            408 | 500.. => Failure::OutcomeUnknown,
            _ => Failure::Fatal,
        };
        let failure = match self.refusal.as_ref().and_then(|r| r.failure).unwrap_or(by_status) {
            Failure::Throttled(None) => Failure::Throttled(self.wait),
            other => other,
        };
        let Some(Refusal { code, message, help, may_be_lag, .. }) = &self.refusal else {
            return Err(self.foreign(failure));
        };
        let (cloud, call, status) = (self.cloud, &self.call, status.as_u16());
        let mut error =
            ApiError::new(failure, format!("{cloud} refused {call}: {message} ({status} {code})"));
        error.may_be_lag = *may_be_lag;
        Err(match help {
            Some(help) => error.help(help),
            None => error,
        })
    }

    /// The error for a reply that is not the API's. Its text is not shown: it could be anything.
    fn foreign(&self, failure: Failure) -> ApiError {
        let body = self.response.body().trim_ascii();
        let what = match body.first() {
            _ if self.status().is_redirection() => "a redirect, which Kyku does not follow",
            None => "an empty body",
            Some(b'<') => "an HTML page in place of the API's reply",
            Some(_) => "a body that is not the API's reply",
        };
        let (call, status) = (&self.call, self.status().as_u16());
        ApiError::new(failure, format!("{call} got status {status} and {what}")).help(format!(
            "check that the endpoint is {}'s API, and that no proxy or login page is in the way",
            self.cloud
        ))
    }
}

/// Reads part of a reply as a `T`. The request may have been carried out, so a mismatch leaves
/// the [outcome unknown](Failure::OutcomeUnknown).
pub fn decode<'a, T: Deserialize<'a>>(json: &'a Json) -> ApiResult<T> {
    T::deserialize(json).map_err(|error| {
        // Other messages of serde's quote the value, which may be a secret.
        let reason = Some(error.to_string())
            .filter(|reason| reason.starts_with("missing field"))
            .unwrap_or_else(|| "a value has another type".to_owned());
        unexpected(&reason)
    })
}

pub(crate) fn unexpected(reason: &str) -> ApiError {
    ApiError::new(
        Failure::OutcomeUnknown,
        format!("the cloud's reply is not as expected: {reason}"),
    )
    .help("check the endpoint; if it is right, the API has changed and Kyku needs an update")
}

//! How one cloud says no.

use http::StatusCode;
use kyku::provider::Failure;

use crate::RateLimit;

/// What differs between clouds in a reply that is not a success.
pub trait Dialect: Send + Sync {
    /// The cloud's name, as messages spell it.
    fn name(&self) -> &'static str;

    /// Reads an error body. `None` if it is not in this cloud's format, as a proxy's page is not.
    fn refusal(&self, status: StatusCode, body: &[u8]) -> Option<Refusal>;

    /// What the cloud's `RateLimit-*` headers mean, if it sends them.
    fn rate_limit(&self) -> Option<RateLimit> {
        None
    }
}

/// An error in the cloud's own words.
///
/// Unless it is given a [meaning](Self::meaning), the status decides: 429 is throttling, 408 and
/// 5xx leave the outcome unknown, and all else is fatal.
#[derive(Clone, Debug)]
#[must_use]
pub struct Refusal {
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) failure: Option<Failure>,
    pub(crate) not_found: bool,
    pub(crate) may_be_lag: bool,
    pub(crate) help: Option<String>,
}

impl Refusal {
    /// The cloud's code and message.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            failure: None,
            not_found: false,
            may_be_lag: false,
            help: None,
        }
    }

    /// Says what the engine may conclude. The wait of a `Throttled(None)` is taken from the headers.
    pub fn meaning(self, failure: Failure) -> Self {
        Self { failure: Some(failure), ..self }
    }

    /// The cloud says that the object does not exist. Nothing else is ever read as "gone".
    pub fn not_found(self) -> Self {
        Self { not_found: true, ..self.or_lag() }
    }

    /// The cloud also says this of an object that is too new to be seen.
    pub fn or_lag(self) -> Self {
        Self { may_be_lag: true, ..self }
    }

    /// Adds the next step that the reader should take.
    pub fn help(self, next_step: impl Into<String>) -> Self {
        Self { help: Some(next_step.into()), ..self }
    }
}

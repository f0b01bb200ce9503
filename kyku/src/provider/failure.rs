//! Why a call failed, in the terms that decide what the engine does next.

use std::time::Duration;

use crate::Error;

/// What the engine may conclude from a failed call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// Nothing was done because of a rate limit. It is sent again, after this long if the cloud said.
    Throttled(Option<Duration>),
    /// Nothing was done because an object is busy, in use, or not visible yet. It is sent again
    /// until the step times out.
    InUse,
    /// The request never left. It is sent again a few times.
    Unreachable,
    /// It may or may not have been done: a 5xx, a timeout, a lost or unreadable reply. Reads are
    /// sent again a few times; before a change is, the engine looks at what happened.
    OutcomeUnknown,
    /// There are no credentials.
    NoCredentials,
    /// It was refused, nothing was done, and sending it again would not help.
    Fatal,
    /// It was refused and nothing was done, as only a new object can have the change.
    NeedsReplace,
    /// The provider has no such call for this kind, so nothing was asked.
    Unsupported,
}

/// A failed call. Any other error converts into a [fatal](Failure::Fatal) one with `?`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ApiError {
    /// What the engine may conclude.
    pub failure: Failure,
    /// The cloud's own code and message, and the next step.
    pub error: Error,
    /// Whether the cloud also says this of an object that is too new to be seen. Soon after a
    /// create, the call is then sent again.
    pub may_be_lag: bool,
}

impl ApiError {
    /// A failed call, with the cloud's own code and message.
    pub fn new(failure: Failure, message: impl Into<String>) -> Self {
        Self { failure, error: Error::new(message), may_be_lag: false }
    }

    /// A refusal.
    pub fn fatal(message: impl Into<String>) -> Self {
        Self::new(Failure::Fatal, message)
    }

    /// Adds the next step that the reader should take.
    #[must_use]
    pub fn help(self, next_step: impl Into<String>) -> Self {
        Self { error: self.error.help(next_step), ..self }
    }

    /// The same error, with another conclusion.
    #[must_use]
    pub fn meaning(self, failure: Failure) -> Self {
        Self { failure, ..self }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self { failure: Failure::Fatal, error, may_be_lag: false }
    }
}

impl<E: std::error::Error> From<E> for ApiError {
    fn from(error: E) -> Self {
        Error::from(error).into()
    }
}

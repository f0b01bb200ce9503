//! The one error type, and the list that checks add to.

use std::fmt;
use std::panic::Location;

use crate::ResourceId;

/// A result whose error is Kyku's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where it was declared, and what to do next.
///
/// Any standard error converts into it with `?`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    help: Option<String>,
    resource: Option<ResourceId>,
    location: Option<&'static Location<'static>>,
}

const NOT_KNOWN_YET: &str = "has no value until apply";

impl Error {
    /// For reading an output or a secret too early.
    pub(crate) fn not_known_yet(what: &str) -> Self {
        Self::new(format!("this {what} {NOT_KNOWN_YET}"))
            .help("pass it to a resource as it is, or use `map` or `interpolate!`")
    }

    /// Whether it is such an error, or quotes one.
    pub(crate) fn is_not_known_yet(&self) -> bool {
        self.message().contains(NOT_KNOWN_YET)
    }

    /// An error with a short, lower-case message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            help: None,
            resource: None,
            location: None,
        }))
    }

    /// Adds the next step that the reader should take.
    #[must_use]
    pub fn help(mut self, next_step: impl Into<String>) -> Self {
        self.0.help = Some(next_step.into());
        self
    }

    /// Says what was being done: `context: message`.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Names the resource, unless one is named already.
    #[doc(hidden)]
    #[must_use]
    pub fn on(mut self, resource: &ResourceId) -> Self {
        self.0.resource.get_or_insert_with(|| resource.clone());
        self
    }

    /// Names the line of the user's code, unless one is named already.
    #[doc(hidden)]
    #[must_use]
    pub fn at(mut self, location: &'static Location<'static>) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do next.
    pub fn next_step(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The resource that it concerns.
    pub fn resource(&self) -> Option<&ResourceId> {
        self.0.resource.as_ref()
    }

    /// Where that resource is declared.
    pub fn location(&self) -> Option<&'static Location<'static>> {
        self.0.location
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(resource) = self.resource() {
            write!(f, "{resource}: ")?;
        }
        f.write_str(self.message())?;
        if let Some(location) = self.location() {
            write!(f, "\n  --> {}:{}", location.file(), location.line())?;
        }
        if let Some(help) = self.next_step() {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::new(message)
    }
}

/// The text of a caught panic.
pub fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

/// Errors and warnings, collected so that all of them are reported together.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    /// What stops the command.
    pub errors: Vec<Error>,
    /// What does not.
    pub warnings: Vec<Error>,
}

impl Problems {
    /// Takes over `other`'s entries, as those of one declaration.
    pub(crate) fn merge(
        &mut self,
        other: Problems,
        id: &ResourceId,
        location: &'static Location<'static>,
    ) {
        let place = |error: Error| error.on(id).at(location);
        self.errors.extend(other.errors.into_iter().map(place));
        self.warnings.extend(other.warnings.into_iter().map(place));
    }
}

//! Several errors, reported together.

use kyku::Error;

#[derive(Debug)]
pub struct Errors(pub Vec<Error>);

pub type Outcome<T> = Result<T, Errors>;

impl Errors {
    /// Succeeds if there are none. A line in a loop can give the same one many times.
    pub fn check(mut errors: Vec<Error>) -> Outcome<()> {
        errors.dedup();
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }
}

impl From<Error> for Errors {
    fn from(error: Error) -> Self {
        Self(vec![error])
    }
}

/// The text of a caught panic.
pub fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

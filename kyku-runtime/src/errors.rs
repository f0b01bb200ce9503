//! Several errors, reported together, and panics that are caught.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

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

thread_local! {
    static IS_PROBING: Cell<bool> = const { Cell::new(false) };
}

/// Calls a user's function with made-up input, where a panic is an answer and no fault.
pub fn probe<T>(function: impl FnOnce() -> T) -> Option<T> {
    IS_PROBING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(function));
    IS_PROBING.set(false);
    outcome.ok()
}

/// Whether a panic just now would come from [`probe`], and so is not worth a message.
pub fn is_probing() -> bool {
    IS_PROBING.get()
}

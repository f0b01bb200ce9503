//! Several errors, reported together, and panics that are caught.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use kyku::__private::panic_message;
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

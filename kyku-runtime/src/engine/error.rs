//! Why an operation failed, and how far it got.

use std::fmt;

use super::{Problem, Verb};
use crate::errors::Errors;
use crate::report::{Tally, TallyEntry};

/// A failed operation. Every secret in it is masked.
#[derive(Clone, Debug)]
pub struct Error {
    problems: Vec<Problem>,
    done: Vec<Step>,
    failed: Vec<Step>,
    skipped: Vec<Step>,
    is_cancelled: bool,
}

/// One thing that an apply does to one object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The resource's id, or `id#part`.
    pub address: String,
    /// What is done.
    pub verb: Verb,
}

pub(super) fn cancelled() -> kyku::Error {
    kyku::Error::new("cancelled").help("what was done is saved: plan and apply again to go on")
}

impl Error {
    pub(super) fn new(errors: &Errors, tally: Tally) -> Self {
        let steps = |entries: Vec<TallyEntry>| {
            entries.into_iter().map(|it| Step { address: it.address, verb: it.action }).collect()
        };
        Self {
            problems: errors.0.iter().map(Problem::from).collect(),
            done: steps(tally.done),
            failed: steps(tally.failed),
            skipped: steps(tally.skipped),
            is_cancelled: errors.0.iter().any(|it| it.next_step() == cancelled().next_step()),
        }
    }

    pub(super) fn unstarted(cause: &dyn fmt::Display) -> Self {
        let error = kyku::Error::new(format!("the operation has no thread: {cause}"));
        Self::new(&error.into(), Tally::default())
    }

    /// All that went wrong.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether [`Engine::cancel`](super::Engine::cancel) ended it.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    /// What an apply did before it failed. State has all of it.
    pub fn done(&self) -> &[Step] {
        &self.done
    }

    /// What it began and did not finish.
    pub fn failed(&self) -> &[Step] {
        &self.failed
    }

    /// What it never began.
    pub fn skipped(&self) -> &[Step] {
        &self.skipped
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each: Vec<_> = self.problems.iter().map(ToString::to_string).collect();
        f.write_str(&each.join("\n"))
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(resource) = &self.resource {
            write!(f, "{resource}: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(location) = &self.location {
            write!(f, "\n  --> {location}")?;
        }
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "\n  help: {help}"))
    }
}

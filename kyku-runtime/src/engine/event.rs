//! Progress, as a program is told of it.

use std::time::Duration;

use super::{Problem, Step};
use crate::crypto::mask::mask;
use crate::event::{self, Verb};
use crate::record_key::RecordKey;

/// Something that happens during an operation. Every secret in it is masked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A step begins.
    Started(Step),
    /// It is done, after this long.
    Finished(Step, Duration),
    /// The step for the object at this address has failed. The operation's error says why.
    Failed(String),
    /// What holds things up, or is worth knowing.
    Note(String),
    /// What is amiss, and stops nothing.
    Warning(Problem),
}

impl Event {
    pub(super) fn new(event: event::Event<'_>) -> Self {
        let step = |key: &RecordKey, verb: Verb| Step { address: key.to_string(), verb };
        match event {
            event::Event::Started(key, verb) => Self::Started(step(key, verb)),
            event::Event::Finished(key, verb, took) => Self::Finished(step(key, verb), took),
            event::Event::Failed(key) => Self::Failed(key.to_string()),
            event::Event::Note(note) => Self::Note(mask(&note)),
            event::Event::Warning(warning) => Self::Warning(Problem::from(&warning)),
            event::Event::Waiting(key, took, cause) => {
                Self::Note(format!("{key} has waited {} s: {}", took.as_secs(), mask(cause)))
            }
            event::Event::Throttled(provider) => {
                Self::Note(format!("waiting on the rate limit of {provider}"))
            }
        }
    }
}

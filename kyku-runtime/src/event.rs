//! What the engine tells of its progress. It prints nothing itself.

use std::time::Duration;

use kyku::Error;
use serde::Serialize;

use crate::record_key::RecordKey;

/// What a task does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Verb {
    /// Makes it.
    Create,
    /// Changes it in place.
    Update,
    /// Deletes it.
    Delete,
    /// Takes it out of state.
    Forget,
    /// Waits until it is ready.
    Await,
}

pub enum Event<'a> {
    Warning(Error),
    Note(String),
    Started(&'a RecordKey, Verb),
    Finished(&'a RecordKey, Verb, Duration),
    Failed(&'a RecordKey),
    /// A step has taken this long, and waits for this.
    Waiting(&'a RecordKey, Duration, &'a str),
    /// A step is held up by a rate limit.
    Throttled(&'a str),
}

pub type Events<'a> = &'a dyn Fn(Event<'_>);

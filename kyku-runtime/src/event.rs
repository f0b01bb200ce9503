//! What the engine tells of its progress. It prints nothing itself.

use std::time::Duration;

use kyku::__private::Address;
use kyku::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Create,
    Update,
    Delete,
    Forget,
    Await,
}

pub enum Event<'a> {
    Warning(Error),
    Note(String),
    Started(&'a Address, Verb),
    Finished(&'a Address, Verb, Duration),
    Failed(&'a Address),
    /// A step is held up by a rate limit.
    Throttled(&'a str),
}

pub type Events<'a> = &'a dyn Fn(Event<'_>);

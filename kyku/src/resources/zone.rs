//! One of a region's zones.

use std::fmt;

use crate::{ToValue, Value};

/// What a `zone` field was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone<'a> {
    /// Its position among the region's zones, from 0.
    Index(u8),
    /// The cloud's own name for it, in lower case.
    Name(&'a str),
}

impl<'a> Zone<'a> {
    pub(super) fn new(index: u8, name: Option<&'a str>) -> Self {
        name.map_or(Self::Index(index), Self::Name)
    }
}

impl fmt::Display for Zone<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl ToValue for Zone<'_> {
    fn to_value(&self) -> Value {
        match self {
            Self::Index(index) => index.to_value(),
            Self::Name(name) => name.to_value(),
        }
    }
}

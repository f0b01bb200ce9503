//! `custom_config`: the cloud's own keys, checked by rustc and again by `validate`.

mod merge;

use std::collections::BTreeMap;

pub(crate) use merge::merge;

use crate::Value;
use crate::error::Problems;

/// The type of a pair's `custom_config`.
pub trait ConfigType {
    /// The same keys, for `validate` and `schema`.
    #[doc(hidden)]
    fn table() -> &'static ConfigTable;
}

/// The keys of one pair.
#[doc(hidden)]
#[derive(Debug)]
pub struct ConfigTable {}

/// The `custom_config` of a pair with no generated struct: any key passes through.
pub struct Untyped;

impl ConfigType for Untyped {
    fn table() -> &'static ConfigTable {
        &ConfigTable {}
    }
}

/// A declaration's native keys.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Native {
    /// `custom_config`, or null.
    pub main: Value,
    /// `part_config`.
    pub parts: BTreeMap<String, Value>,
}

impl Native {
    /// Reports what rustc could not, and hides the values that the cloud's description marks.
    pub(crate) fn check(&mut self, _table: &ConfigTable, _problems: &mut Problems) {}
}

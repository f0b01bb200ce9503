//! What every declaration takes, whatever its type.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::config::Native;
use crate::{Error, ResourceId, Value};

/// The fields that every resource has.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The id as the user wrote it, without any module's prefix.
    pub id: String,
    /// An explicit name in the cloud.
    pub name: Option<String>,
    /// Tags, before the provider's defaults are merged in.
    pub tags: BTreeMap<String, String>,
    /// Earlier ids, relative to the module unless they start with `/`.
    pub moved_from: Vec<String>,
    /// How the engine treats it.
    pub lifecycle: Lifecycle,
    /// `custom_config` and `part_config`.
    pub native: Native,
    /// What was wrong with the values of the declaration's fields.
    pub faults: Vec<Error>,
}

/// The options that the engine reads. A module passes its own on to all that it declares.
#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    /// Ids of resources or modules, relative to the module unless they start with `/`. They are
    /// absolute, without the `/`, once declared.
    pub depends_on: Vec<String>,
    /// Refuse to delete or replace it.
    pub protect: bool,
    /// Forget it in place of deleting it.
    pub retain: bool,
    /// Portable fields or native paths whose changes are not planned.
    pub ignore_changes: Vec<String>,
    /// Make the replacement first.
    pub create_before_destroy: bool,
    /// How long one step may take.
    pub timeout: Option<Duration>,
    /// What replaces it by changing.
    pub replace_on: Vec<Trigger>,
}

/// An entry of `replace_on`.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// Any value.
    Value(Value),
    /// A resource, or all that is in a module.
    Resource(ResourceId),
}

impl Lifecycle {
    /// Adds the options of the module around this declaration.
    pub(crate) fn inherit(&mut self, outer: &Lifecycle) {
        self.depends_on.extend_from_slice(&outer.depends_on);
        self.protect |= outer.protect;
        self.retain |= outer.retain;
        self.create_before_destroy |= outer.create_before_destroy;
        self.timeout = self.timeout.or(outer.timeout);
    }
}

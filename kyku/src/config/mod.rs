//! `custom_config`: the cloud's own keys, checked by rustc and again by `validate`.
//!
//! Inside `infra!`, write the keys in braces. Elsewhere, [`custom_config!`](crate::custom_config!)
//! and [`part_config!`](crate::part_config!) make a value with the same checks, which a builder or
//! a module takes.

mod check;
mod declare;
mod elements;
mod given;
mod input;
mod limits;
mod merge;
mod probe;
mod table;
#[cfg(test)]
mod tests;
mod typed;

use std::collections::BTreeMap;

pub use input::{CustomConfig, PartConfig, raw};
pub(crate) use merge::merge;
pub(crate) use table::ConfigTable;

use crate::error::Problems;
use crate::{Supports, Value};

/// What the macros, the generated code and `schema` need. None of it is public API.
#[doc(hidden)]
pub mod __private {
    pub use super::elements::*;
    pub use super::given::*;
    pub use super::limits::Limits;
    pub use super::probe::*;
    pub use super::table::*;
    pub use super::typed::*;
    pub use crate::{__choice as choice, __owner as owner};
}

/// The type of a pair's `custom_config`: a generated struct, [`Untyped`], or what
/// [`refuse_custom_config!`](crate::refuse_custom_config!) defines.
pub trait ConfigType {
    /// The same keys, for `validate` and `schema`.
    #[doc(hidden)]
    fn table() -> &'static ConfigTable;
}

/// The `custom_config` of a pair with no generated struct: any key passes through, with a warning.
#[derive(Debug)]
#[non_exhaustive]
pub struct Untyped;

impl ConfigType for Untyped {
    fn table() -> &'static ConfigTable {
        static TABLE: ConfigTable =
            ConfigTable { alias: None, main: table::Request::UNTYPED, slots: &[] };
        &TABLE
    }
}

impl probe::Checked for Untyped {
    type Main = typed::Any;
    type Parts = typed::Map<typed::Map<typed::Any>>;
}

impl<R, P: Supports<R, CustomConfig = Untyped>> probe::AliasOf<R, P> for Untyped {}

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
    /// Takes a declaration's `custom_config`.
    pub(crate) fn set_main<R, P>(&mut self, config: CustomConfig<R, P>) {
        self.main = if config.keys.is_empty() { Value::Null } else { Value::Map(config.keys) };
    }

    /// Takes a declaration's `part_config`.
    pub(crate) fn set_parts<R, P>(&mut self, config: PartConfig<R, P>) {
        self.parts = config.keys;
    }

    /// Reports what rustc could not, and hides the values that the cloud's description marks.
    pub(crate) fn check(&mut self, table: &ConfigTable, problems: &mut Problems) {
        if !matches!(self.main, Value::Null) {
            check::request("custom_config", &mut self.main, &table.main, problems);
        }
        for (slot, keys) in &mut self.parts {
            // A slot that reaches no part is reported once the resource is lowered.
            let request = table.slot(slot).unwrap_or(&table::Request::UNTYPED);
            check::request(&format!("part_config.{slot}"), keys, request, problems);
        }
    }
}

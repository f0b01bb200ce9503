//! What the macros and `kyku-runtime` need. None of it is public API.

pub use crate::blueprint::{Blueprint, Lowered, Move, ProviderEntry, StackOutput, declare};
pub use crate::document::{Document, JsonKey, JsonValue};
pub use crate::draft::{Declare, Draft, Finish};
pub use crate::error::{Problems, panic_message};
pub use crate::field;
pub use crate::handle::{NO_ID, NoId};
pub use crate::id::{Address, EnvName};
pub use crate::module::Composite;
pub use crate::options::{Lifecycle, Options, Trigger};
pub use crate::resource::{FieldInfo, OutputField, Outputs, ResourceInfo, Undescribed, attribute};
pub use crate::suggest::closest;
pub use crate::value::expr::{DefaultName, Expr, Source};
pub use kyku_macros::unscoped;
pub use serde;

/// For the derive of a custom resource.
pub mod custom {
    pub use crate::handler::fields::*;
}

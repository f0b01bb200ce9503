//! Any Terraform provider, as typed Rust for Kyku.
//!
//! `kyku provider add` generates the types of a provider, and this crate runs its binary. It speaks
//! plugin protocols 5 and 6, and needs neither `terraform` nor `tofu`.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used))]

#[doc(hidden)]
pub mod address;
#[doc(hidden)]
pub mod cache;
mod change;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod commands;
#[cfg(feature = "tools")]
mod convert;
#[cfg(all(feature = "tools", any(test, fuzzing)))]
pub mod fuzz;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod generate;
mod language;
#[doc(hidden)]
pub mod lock;
#[doc(hidden)]
pub mod plugin;
mod process;
mod protocol;
#[doc(hidden)]
pub mod schema;
mod session;
mod shape;
#[doc(hidden)]
pub mod source;
mod supervisor;
#[cfg(test)]
mod testing;
mod value;

#[doc(hidden)]
pub use kyku_terraform_macros::generated_v1;
#[doc(hidden)]
pub use language::private as __private;
pub use language::{ListOutput, MapOutput, ObjectOutput};
/// A number as a provider gave it: whole or not, and with all its digits.
pub use serde_json::Number;
pub use supervisor::supervise;

//! Infrastructure as ordinary Rust.
//!
//! This crate is the language: resources, handles, outputs and secrets, and the interface that
//! providers implement. It does no I/O. `kyku-runtime` plans and applies what is declared here.

extern crate self as kyku;

mod blueprint;
mod checks;
pub mod config;
#[doc(hidden)]
pub mod data;
mod debug_text;
mod document;
mod draft;
mod error;
#[doc(hidden)]
pub mod field;
mod handle;
mod handler;
mod id;
#[doc(hidden)]
pub mod interpolate;
pub mod keys;
mod module;
mod not_text;
mod options;
mod other;
mod output;
mod path;
pub mod plan;
pub mod policy;
pub mod prelude;
pub mod provider;
mod resource;
pub mod resources;
mod scope;
mod secret;
mod select;
#[doc(hidden)]
pub mod sensitive;
mod stack;
mod suggest;
#[doc(hidden)]
pub mod tfstate;
mod value;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use checks::Checks;
pub use error::{Error, Result};
pub use field::IntoField;
pub use handle::{Handle, Ref};
pub use handler::{Custom, Handler, Report};
pub use id::ResourceId;
pub use kyku_macros::{Outputs, Resource, infra, interpolate, json, template};
pub use kyku_macros::{custom_config, part_config};
pub use module::{Instance, Module};
pub use other::{OtherStack, TerraformState};
pub use output::{Output, Text, plain};
pub use provider::{Provider, Supports};
pub use resource::{BasicOutputs, Outputs, Resource};
pub use scope::Scope;
pub use secret::Secret;
pub use stack::Stack;
pub use value::{Json, ToValue, Value};

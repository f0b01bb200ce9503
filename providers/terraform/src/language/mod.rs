//! What generated types are made of: builders, outputs, and the lowering of a declaration.
//!
//! The macro that expands a generated file is released with this crate, so none of this is a
//! promise but what the crate's root names.

#![allow(missing_docs)]

mod arguments;
mod body;
mod fits;
mod outputs;
mod provider;
mod rows;

pub use outputs::{ListOutput, MapOutput, ObjectOutput};

/// All that expanded code names.
#[doc(hidden)]
pub mod private {
    pub use std::marker::PhantomData;

    pub use kyku::__no_id as no_id;
    pub use kyku::__private::field::blocks::{Block, Inside};
    pub use kyku::__private::field::{Faults, common, spelling};
    pub use kyku::__private::{Declare, FieldInfo, ResourceInfo, unscoped};
    pub use kyku::config::Untyped;
    pub use kyku::provider::{self as interface, Attribute, Kind, Parts};
    pub use kyku::{
        Error, Handle, Json, Output, Outputs, Resource, ResourceId, Result, Scope, Secret,
        Supports, Value,
    };
    pub use serde_json::Number;

    pub use super::arguments::{Arguments, Declaration, Given, Id, Missing, lower};
    pub use super::fits::{EntryOf, Fits, Terraform, shapes};
    pub use super::outputs::*;
    pub use super::provider::{Configured, no_api, pair};
    pub use super::rows::{Form, Rows};
    pub use crate::__provider as provider;
    pub use crate::schema::{Capabilities, Nesting, Origin, Table};
}

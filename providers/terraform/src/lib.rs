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
#[doc(hidden)]
pub mod lock;
mod process;
mod protocol;
#[doc(hidden)]
pub mod schema;
mod shape;
#[doc(hidden)]
pub mod source;
mod supervisor;
#[cfg(test)]
mod testing;
mod value;

//! The AWS provider for Kyku.
//!
//! Every resource is always built. With the default feature `ec2-sdk`, the official SDK makes EC2's
//! requests, and takes minutes to compile. Without it Kyku makes them, as it does for every other
//! service. `kyku init` turns it off.

mod access;
mod api;
mod catalog;
mod connector;
mod credentials;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod generated;
mod json;
mod kinds;
mod kms;
mod partition;
mod provider;
mod refusal;
mod resources;
mod session;
mod state_bucket;
mod tags;
mod token;
mod wire;

pub use access::AwsAccess;
pub use aws_config::SdkConfig;
pub use generated::*;
pub use kms::Kms;
pub use provider::Aws;

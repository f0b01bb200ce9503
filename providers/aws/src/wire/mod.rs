//! JSON in AWS's own member names, to and from the wire.
//!
//! Each operation is data, generated from its service's model. The SDK's own inputs and outputs are
//! not serializable, have no room for keys that it does not know, and take minutes to compile.

mod decode;
mod encode;
mod endpoint;
mod error;
pub(crate) mod kms;
mod request;
#[cfg(feature = "ec2-sdk")]
pub(crate) mod sdk;
mod shape;
pub(crate) mod tables;
#[cfg(test)]
mod tests;

pub(crate) use decode::decode;
pub(crate) use endpoint::configured;
pub(crate) use error::ServiceError;
pub(crate) use request::{Request, Signing, request};
pub(crate) use shape::Operation;

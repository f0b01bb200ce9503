//! JSON in AWS's own member names, to and from the wire.
//!
//! The SDK's inputs and outputs are not serializable, and have no room for keys that it does not
//! know. So each call runs the SDK's operation with an empty input, for its credentials, endpoint,
//! signature and error codes, while an interceptor adds the members that this module encoded and
//! keeps the raw reply for it to decode.

mod decode;
mod encode;
mod exchange;
mod shape;
pub(crate) mod tables;
#[cfg(all(test, feature = "full"))]
mod tests;

pub(crate) use exchange::{REPLY_TIMEOUT, SdkFailure, send};
pub(crate) use shape::Operation;

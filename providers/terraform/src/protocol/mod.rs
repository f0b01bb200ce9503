//! Terraform's plugin protocols 5 and 6: the messages, and gRPC to carry them.

mod call;
pub(crate) mod grpc;
pub(crate) mod messages;
#[cfg(any(test, feature = "tools"))]
pub(crate) mod schema;
#[cfg(any(test, feature = "tools"))]
mod schema_messages;
pub(crate) mod types;

pub(crate) use call::{Call, Version, decode_reply};

//! A provider's process: starting it, calling it, and making sure that it ends.

mod client;
mod environment;
#[cfg(all(test, unix))]
pub(crate) mod fixture;
mod handshake;
#[cfg_attr(not(unix), path = "unsupported.rs")]
pub(crate) mod os;
pub(crate) mod output;
mod running;
#[cfg(any(test, feature = "tools"))]
mod schema;
#[cfg(all(test, unix))]
mod tests;

pub(crate) use self::client::Client;
pub(crate) use self::environment::{Environment, provider_name};
pub(crate) use self::running::{EXIT_LIMIT, Running, START_LIMIT};
#[cfg(any(test, feature = "tools"))]
pub(crate) use self::schema::fetch_schema;

//! A provider's process: starting it, calling it, and making sure that it ends.

mod environment;
mod handshake;
#[cfg_attr(not(unix), path = "unsupported.rs")]
pub(crate) mod os;
pub(crate) mod output;
mod running;
mod schema;
#[cfg(all(test, unix))]
mod tests;

use std::path::Path;

use kyku::Result;

pub(crate) use self::environment::Environment;
pub(crate) use self::running::Running;
pub(crate) use self::schema::fetch_schema;
use crate::protocol::{Call, decode_reply};

/// One running provider. Calls may overlap, and dropping it ends the process.
pub(crate) struct Client(Running);

impl Client {
    /// Starts a provider as a child of this process, with which it dies.
    pub async fn direct(binary: &Path, keeps_log: bool) -> Result<Self> {
        Ok(Self(Running::start(binary, Environment::Inherited { keeps_log }).await?))
    }

    /// Makes one call, with no deadline. An error means that there is no reply: what the provider
    /// has to say is in the reply's diagnostics.
    pub async fn call<C: Call>(&self, request: &C) -> Result<C::Reply> {
        let path = self.0.version().path::<C>();
        decode_reply::<C>(self.0.call(path, &request.encode_to_vec()).await?)
    }

    /// Ends the process, and returns the lines of its log if that was kept. They are not masked.
    pub async fn close(&self) -> Vec<String> {
        self.0.close().await
    }
}

//! Typed calls to a provider, wherever it runs.

use std::path::Path;

use kyku::Result;
use kyku::provider::plugin::{Launch, Ticket};

use crate::protocol::messages::{ApplyResourceChangeRequest, ApplyResourceChangeResponse};
use crate::protocol::{Call, decode_reply};
use crate::supervisor::Remote;

/// One running provider. Calls may overlap. Dropping it ends the process, once its kept calls have
/// returned.
pub(crate) enum Client {
    Supervised(Remote),
    #[cfg(test)]
    Direct(super::Running),
}

impl Client {
    /// Starts a provider under a supervisor, which outlives this process.
    pub async fn supervised(binary: &Path, launch: &Launch) -> Result<Self> {
        Ok(Self::Supervised(Remote::start(binary, launch).await?))
    }

    /// Starts a provider as a child of this process, with which it dies. It keeps no reply.
    #[cfg(test)]
    pub async fn direct(binary: &Path, keeps_log: bool) -> Result<Self> {
        let environment = super::Environment::Inherited { keeps_log };
        Ok(Self::Direct(super::Running::start(binary, environment).await?))
    }

    /// Makes one call, with no deadline. An error means that there is no reply: what the provider
    /// has to say is in the reply's diagnostics.
    pub async fn call<C: Call>(&self, request: &C) -> Result<C::Reply> {
        self.send(request, None).await
    }

    /// A ticket for one [`call_kept`](Self::call_kept).
    pub async fn ticket(&self) -> Result<Ticket> {
        match self {
            Self::Supervised(remote) => remote.ticket().await,
            #[cfg(test)]
            Self::Direct(_) => Ok(Ticket { place: String::new(), key: String::new() }),
        }
    }

    /// Makes a call that goes on if this process dies. The ticket then collects its reply.
    pub async fn call_kept(
        &self,
        request: &ApplyResourceChangeRequest,
        ticket: &Ticket,
    ) -> Result<ApplyResourceChangeResponse> {
        self.send(request, Some(ticket)).await
    }

    async fn send<C: Call>(&self, request: &C, ticket: Option<&Ticket>) -> Result<C::Reply> {
        let body = request.encode_to_vec();
        let reply = match self {
            Self::Supervised(remote) => {
                remote.call(remote.version().path::<C>(), body, ticket).await
            }
            #[cfg(test)]
            Self::Direct(running) => running.call(running.version().path::<C>(), &body).await,
        };
        decode_reply::<C>(reply?)
    }

    /// Ends the process, and returns the lines of its log if that was kept. They are not masked.
    ///
    /// It does not wait for a kept call that is still in flight: the supervisor does.
    pub async fn close(&self) -> Vec<String> {
        match self {
            Self::Supervised(remote) => remote.close().await,
            #[cfg(test)]
            Self::Direct(running) => running.close().await,
        }
    }
}

//! What the engine runs a provider's binary through.

use std::path::Path;
use std::rc::Rc;

use kyku::Result;
use kyku::provider::plugin::{
    self, Applied, Collected, Held, Launch, Plugin, Shape, Tfstate, Ticket,
};
use kyku::provider::{Kind, async_trait};
use kyku::tfstate::Instance;

use crate::process::Client;
use crate::schema::Origin;
use crate::session::{self, Codec, Session};
use crate::supervisor::Fate;
use crate::{cache, supervisor};

/// The binary of the provider that some code was generated from.
#[derive(Clone, Copy, Debug)]
pub struct Binary {
    origin: &'static Origin,
}

impl Binary {
    /// Nothing is looked for, or started, until the engine needs it.
    pub const fn new(origin: &'static Origin) -> Self {
        Self { origin }
    }
}

#[async_trait(?Send)]
impl Plugin for Binary {
    fn settings_shape(&self) -> &'static dyn Shape {
        self.origin.settings
    }

    async fn start(
        &self,
        launch: &Launch,
        note: &dyn Fn(String),
    ) -> Result<Rc<dyn plugin::Session>> {
        let binary = cache::binary(self.origin, note).await?;
        let client = Client::supervised(&binary, launch).await?;
        Ok(Rc::new(Session::new(client, self.origin).await?))
    }

    async fn supervise(&self) -> Result<()> {
        supervisor::serve().await
    }

    fn collect(&self, kind: &'static Kind, calls: &Path, ticket: &Ticket) -> Result<Collected> {
        let codec = Codec::new(self.origin, kind)?;
        Ok(match supervisor::collect(calls, ticket) {
            Fate::Running => Collected::Running,
            Fate::NeverSent => Collected::NeverSent,
            Fate::Reply(reply) => Collected::Ended(session::applied(codec, reply, None)),
            Fate::Unknown(error) => Collected::Ended(Applied::Unanswered(error)),
        })
    }

    fn tfstate(&self) -> Option<&dyn Tfstate> {
        Some(self)
    }
}

impl Tfstate for Binary {
    fn source(&self) -> &'static str {
        self.origin.address
    }

    fn read(&self, kind: &'static Kind, instance: &Instance) -> Result<Held> {
        session::tfstate::read(Codec::new(self.origin, kind)?, instance)
    }

    fn write(&self, kind: &'static Kind, held: &Held) -> Result<Instance> {
        session::tfstate::write(Codec::new(self.origin, kind)?, held)
    }
}

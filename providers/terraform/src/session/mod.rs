//! One running provider, as the engine sees it: each call in the engine's own terms.
//!
//! It holds no state of its own, and decides nothing about what is kept or secret.

mod apply;
mod codec;
pub mod diagnostics;
mod log;
mod memory;
mod plan;
#[cfg(test)]
mod tests;
pub mod tfstate;
mod upgrade;

use kyku::data::Data;
use kyku::provider::plugin::{self, Answer, Applied, Held, Planned, Ticket};
use kyku::provider::{Kind, async_trait};
use kyku::{Error, Result};

use self::apply::Prepared;
pub use self::apply::applied;
pub use self::codec::Codec;
use self::codec::Object;
use self::diagnostics::{check, refuse_deferral};
use self::plan::Question;
use crate::process::Client;
use crate::protocol::messages::{
    ClientCapabilities, ConfigureProviderRequest, GetProviderSchemaRequest,
    ImportResourceStateRequest, ReadDataSourceRequest, ReadResourceRequest, StopProviderRequest,
    ValidateDataResourceConfigRequest, ValidateProviderConfigRequest,
    ValidateResourceConfigRequest,
};
use crate::schema::Origin;

/// The release whose behaviour Kyku follows. Some providers crash unless it is a semantic version.
const TERRAFORM_VERSION: &str = "1.11.5";

pub const CAPABILITIES: Option<ClientCapabilities> =
    Some(ClientCapabilities { deferral_allowed: false, write_only_attributes_allowed: true });

pub struct Session {
    client: Client,
    origin: &'static Origin,
}

impl Session {
    /// Takes over a provider that has just started.
    pub async fn new(client: Client, origin: &'static Origin) -> Result<Self> {
        // The call takes seconds for a large provider, but an older one sets itself up in it.
        if !origin.capabilities.is_schema_call_optional
            && let Err(error) = client.call(&GetProviderSchemaRequest {}).await
        {
            client.close().await;
            return Err(error);
        }
        Ok(Self { client, origin })
    }

    fn codec(&self, kind: &'static Kind) -> Result<Codec<'static>> {
        Codec::new(self.origin, kind)
    }

    async fn read_object(&self, codec: Codec<'_>, object: Object) -> Answer<Option<Held>> {
        let request = ReadResourceRequest {
            type_name: codec.type_name(),
            current_state: codec.encode(&object.value),
            private: object.private,
            provider_meta: None,
            client_capabilities: CAPABILITIES,
            current_identity: object.identity,
        };
        let reply = self.client.call(&request).await?;
        let warnings = check(codec.block(), &reply.diagnostics)?;
        refuse_deferral(codec, reply.deferred.as_ref())?;
        let value = codec.decode(reply.new_state.as_ref())?;
        let identity = reply.new_identity.or(request.current_identity);
        Ok((codec.held(Object { value, private: reply.private, identity })?, warnings))
    }
}

#[async_trait(?Send)]
impl plugin::Session for Session {
    async fn configure(&self, settings: &Data) -> Answer<()> {
        let codec = Codec { origin: self.origin, schema: self.origin.settings.schema() };
        let help = |error: Error| error.help("check the provider's settings and its credentials");

        let request =
            ValidateProviderConfigRequest { config: codec.encode(&codec.config(settings)?) };
        let reply = self.client.call(&request).await?;
        let mut warnings = check(codec.block(), &reply.diagnostics).map_err(help)?;

        let request = ConfigureProviderRequest {
            terraform_version: TERRAFORM_VERSION.to_owned(),
            config: request.config,
            client_capabilities: CAPABILITIES,
        };
        let reply = self.client.call(&request).await?;
        warnings.extend(check(codec.block(), &reply.diagnostics).map_err(help)?);
        Ok(((), warnings))
    }

    async fn validate(&self, kind: &'static Kind, config: &Data) -> Answer<()> {
        let codec = self.codec(kind)?;
        let (type_name, config) = (codec.type_name(), codec.encode(&codec.config(config)?));
        let diagnostics = if codec.schema.is_data_source {
            let request = ValidateDataResourceConfigRequest { type_name, config };
            self.client.call(&request).await?.diagnostics
        } else {
            let client_capabilities = CAPABILITIES;
            let request = ValidateResourceConfigRequest { type_name, config, client_capabilities };
            self.client.call(&request).await?.diagnostics
        };
        let warnings = check(codec.block(), &diagnostics).map_err(|error| {
            let name = &codec.schema.name;
            error.help(format!("the provider's manual for `{name}` says what it accepts"))
        })?;
        Ok(((), warnings))
    }

    async fn upgrade(&self, kind: &'static Kind, stored: &Held) -> Answer<Held> {
        upgrade::upgrade(&self.client, self.codec(kind)?, stored).await
    }

    async fn read(&self, kind: &'static Kind, held: &Held) -> Answer<Option<Held>> {
        let codec = self.codec(kind)?;
        self.read_object(codec, codec.object(held)?).await
    }

    async fn plan(
        &self,
        kind: &'static Kind,
        prior: Option<&Held>,
        config: &Data,
        ignored: &[String],
    ) -> Answer<Planned> {
        Question::change(self.codec(kind)?, prior, config, ignored)?.ask(&self.client).await
    }

    async fn plan_delete(&self, kind: &'static Kind, prior: &Held) -> Answer<Planned> {
        Question::delete(self.codec(kind)?, prior)?.ask(&self.client).await
    }

    async fn ticket(&self) -> Result<Ticket> {
        self.client.ticket().await
    }

    async fn apply(&self, kind: &'static Kind, planned: Planned, ticket: &Ticket) -> Applied {
        let (codec, prepared) = match (self.codec(kind), Prepared::of(planned)) {
            (Ok(codec), Ok(prepared)) => (codec, prepared),
            // Nothing was sent, so nothing is in doubt.
            (Err(error), _) | (_, Err(error)) => {
                return Applied::Answered {
                    object: None,
                    error: Some(error),
                    warnings: Vec::new(),
                };
            }
        };
        match self.client.call_kept(&prepared.request, ticket).await {
            Ok(reply) => applied(codec, reply, Some(prepared.is_delete)),
            Err(error) => Applied::Unanswered(error),
        }
    }

    async fn import(&self, kind: &'static Kind, id: &str) -> Answer<Option<Held>> {
        let codec = self.codec(kind)?;
        let name = &codec.schema.name;
        let help = |error: Error| {
            error.help(format!(
                "the provider's manual for `{name}` says whether it can be imported, and by what id"
            ))
        };
        let request = ImportResourceStateRequest {
            type_name: codec.type_name(),
            id: id.to_owned(),
            client_capabilities: CAPABILITIES,
            identity: None,
        };
        let reply = self.client.call(&request).await?;
        let mut warnings = check(codec.block(), &reply.diagnostics).map_err(help)?;
        refuse_deferral(codec, reply.deferred.as_ref())?;

        // Some providers add related objects of other types, which no declaration asked for.
        let mut found = reply.imported_resources.into_iter().filter(|it| it.type_name == *name);
        let Some(stub) = found.next() else {
            return Ok((None, warnings));
        };
        if found.next().is_some() {
            return Err(help(Error::new(format!("this id names more than one `{name}`"))));
        }
        let value = codec.decode(stub.state.as_ref())?;
        if value.is_null() {
            return Ok((None, warnings));
        }

        // The stub may hold no more than the id. Only a read shows whether there is such an object.
        let stub = Object { value, private: stub.private, identity: stub.identity };
        let (held, more) = self.read_object(codec, stub).await?;
        warnings.extend(more);
        Ok((held, warnings))
    }

    async fn look_up(&self, kind: &'static Kind, config: &Data) -> Answer<Data> {
        let codec = self.codec(kind)?;
        let config = codec.config(config)?;
        if config.has_unknown() {
            return Err(Error::new("a data source cannot be read until its arguments are known"));
        }
        let request = ReadDataSourceRequest {
            type_name: codec.type_name(),
            config: codec.encode(&config),
            provider_meta: None,
            client_capabilities: CAPABILITIES,
        };
        let reply = self.client.call(&request).await?;
        let warnings = check(codec.block(), &reply.diagnostics)?;
        refuse_deferral(codec, reply.deferred.as_ref())?;
        let value = codec.decode(reply.state.as_ref())?;
        if value.is_null() || value.has_unknown() {
            return Err(codec.provider_bug("gave no whole answer for this data source"));
        }
        Ok((value.into(), warnings))
    }

    async fn stop(&self) {
        // If it cannot be asked, the calls in flight fail too, and say why.
        let _ = self.client.call(&StopProviderRequest {}).await;
    }

    async fn close(&self) -> Vec<String> {
        self.client.close().await.into_iter().map(log::without_reply_body).collect()
    }
}

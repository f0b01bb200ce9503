//! Asks a binary for its schema.

use std::path::Path;

use kyku::{Error, Result};

use super::{Environment, Running};
use crate::protocol::messages::{
    Diagnostic, GetProviderSchemaRequest, GetResourceIdentitySchemasRequest, Severity,
};
use crate::protocol::{decode_reply, schema};
use crate::schema::ProviderSchema;

/// Starts the provider, asks for all that it offers, and ends it.
pub(crate) async fn fetch_schema(binary: &Path) -> Result<ProviderSchema> {
    let provider = Running::start(binary, Environment::Bare).await?;
    let schema = ask(&provider).await;
    provider.close().await;
    schema.map_err(|error| {
        error.context(format_args!("cannot read the schema of {}", binary.display()))
    })
}

async fn ask(provider: &Running) -> Result<ProviderSchema> {
    let version = provider.version();
    let reply = provider.call(version.path::<GetProviderSchemaRequest>(), &[]).await?;
    let reply = decode_reply::<GetProviderSchemaRequest>(reply)?;
    check(&reply.diagnostics)?;

    let path = version.path::<GetResourceIdentitySchemasRequest>();
    let identities = provider.call_if_offered(path, &[]).await?.unwrap_or_default();
    let identities = decode_reply::<GetResourceIdentitySchemasRequest>(identities)?;
    check(&identities.diagnostics)?;

    schema::decode(version, reply, &identities.identity_schemas)
}

fn check(diagnostics: &[Diagnostic]) -> Result<()> {
    match diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error) {
        Some(Diagnostic { summary, detail, .. }) => Err(Error::new(format!("{summary}: {detail}"))),
        None => Ok(()),
    }
}

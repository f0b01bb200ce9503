//! Brings a stored object to the schema of the provider that runs now.

use kyku::provider::plugin::{Answer, Held};
use kyku::{Error, Json, Result};

use super::codec::{Codec, Object, encode_identity};
use super::diagnostics::check;
use super::memory::{Identity, Memory};
use crate::process::Client;
use crate::protocol::messages::{
    RawState, ResourceIdentityData, UpgradeResourceIdentityRequest, UpgradeResourceStateRequest,
};

pub async fn upgrade(client: &Client, codec: Codec<'_>, stored: &Held) -> Answer<Held> {
    let memory = Memory::read(&stored.memory)?;
    refuse_newer(codec, &memory)?;
    if is_current(codec, &memory) {
        return Ok((stored.clone(), Vec::new()));
    }

    // A provider may add and drop attributes without raising the schema's version, so any other
    // version of it has to be asked.
    let request = UpgradeResourceStateRequest {
        type_name: codec.type_name(),
        version: memory.schema_version,
        raw_state: raw(&codec.state_json(&stored.attributes, &memory)?),
    };
    let reply = client.call(&request).await?;
    let mut warnings = check(codec.block(), &reply.diagnostics).map_err(failed)?;
    let value = codec.decode(reply.upgraded_state.as_ref())?;

    let (identity, more) = upgrade_identity(client, codec, memory.identity).await?;
    warnings.extend(more);
    let held = codec.held(Object { value, private: memory.private, identity })?;
    Ok((held.ok_or_else(|| codec.provider_bug("upgraded the object to nothing"))?, warnings))
}

async fn upgrade_identity(
    client: &Client,
    codec: Codec<'_>,
    stored: Option<Identity>,
) -> Answer<Option<ResourceIdentityData>> {
    let Some((stored, version)) = stored.zip(codec.schema.identity_version) else {
        return Ok((None, Vec::new()));
    };
    if stored.version == version {
        return Ok((encode_identity(stored), Vec::new()));
    }
    let request = UpgradeResourceIdentityRequest {
        type_name: codec.type_name(),
        version: stored.version,
        raw_identity: raw(&stored.value),
    };
    let reply = client.call(&request).await?;
    Ok((reply.upgraded_identity, check(codec.block(), &reply.diagnostics).map_err(failed)?))
}

fn is_current(codec: Codec<'_>, memory: &Memory) -> bool {
    let identity_version = memory.identity.as_ref().map(|identity| identity.version);
    memory.provider_version.as_deref() == Some(codec.origin.version)
        && memory.schema_version == codec.schema.version
        && (identity_version.is_none() || identity_version == codec.schema.identity_version)
}

/// Some providers accept a version that they have never heard of, and lose what it added.
fn refuse_newer(codec: Codec<'_>, memory: &Memory) -> Result<()> {
    let identity_version = memory.identity.as_ref().map(|identity| identity.version);
    let (what, stored, known) = match identity_version.zip(codec.schema.identity_version) {
        _ if memory.schema_version > codec.schema.version => {
            ("schema", memory.schema_version, codec.schema.version)
        }
        Some((stored, known)) if stored > known => ("identity", stored, known),
        _ => return Ok(()),
    };
    let (address, version) = (codec.origin.address, codec.origin.version);
    let writer = match &memory.provider_version {
        Some(writer) => format!("version {writer}"),
        None => "a newer version".to_owned(),
    };
    Err(Error::new(format!(
        "the object in state is from a newer provider: it has version {stored} of the {what} of \
         `{}`, and {address} {version} knows only up to {known}",
        codec.schema.name
    ))
    .help(format!("go back to {writer} of the provider, with `kyku provider upgrade {address}`")))
}

fn raw(json: &Json) -> Option<RawState> {
    Some(RawState { json: json.to_string().into_bytes(), ..RawState::default() })
}

fn failed(error: Error) -> Error {
    error
        .context("the provider cannot upgrade the object in state")
        .help("go back to the version of the provider that wrote it, and upgrade in smaller steps")
}

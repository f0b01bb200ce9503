//! Between a stored object and an instance in Terraform's state.

use base64::prelude::{BASE64_STANDARD, Engine};
use kyku::data::{Data, MAX_DEPTH};
use kyku::provider::plugin::Held;
use kyku::tfstate::{Instance, RawValue};
use kyku::{Error, Json, Result};

use super::codec::Codec;
use super::memory::{Identity, Memory};
use crate::value::json;
use crate::value::pointer::{self, DynamicTypes};

pub fn read(codec: Codec<'_>, instance: &Instance) -> Result<Held> {
    let text = instance.attributes.as_deref().map(RawValue::get).ok_or_else(|| {
        Error::new("Terraform has not written it since version 0.11")
            .help("run `terraform apply -refresh-only` first")
    })?;
    if instance.schema_version > codec.schema.version {
        let (address, version) = (codec.origin.address, codec.origin.version);
        return Err(Error::new(format!("it is from a newer provider than {address} {version}"))
            .help(format!("run `kyku provider upgrade {address}`")));
    }
    let is_current = instance.schema_version == codec.schema.version;
    let (attributes, dynamic_types) = match json::read(codec.block(), text.as_bytes()) {
        Ok(value) if is_current => {
            let dynamic_types = pointer::dynamic_types(&value);
            (Data::from(value), dynamic_types)
        }
        // Only the provider can read another schema, and it gets this back as it is.
        _ => (Data::from(serde_json::from_str::<Json>(text)?), DynamicTypes::new()),
    };
    if !matches!(attributes, Data::Map(_)) || attributes.depth() > MAX_DEPTH {
        return Err(Error::new(format!(
            "its attributes are no object, or nest over {MAX_DEPTH} deep"
        )));
    }
    let identity = instance.identity.clone().filter(Json::is_object);
    let version = instance.identity_schema_version.unwrap_or_default();
    let memory = Memory {
        schema_version: instance.schema_version,
        // Terraform's state does not say, so the provider is always asked to upgrade it.
        provider_version: None,
        private: BASE64_STANDARD
            .decode(&instance.private)
            .map_err(|_| Error::new("its `private` is not base64"))?,
        identity: identity.map(|value| Identity { version, value }),
        dynamic_types,
    };
    Ok(Held { attributes, memory: memory.write() })
}

pub fn write(codec: Codec<'_>, held: &Held) -> Result<Instance> {
    // A stand-in for a secret would pass for the secret.
    if let Some(missing) = held.attributes.missing().or(held.memory.missing()) {
        return Err(missing.error());
    }
    let memory = Memory::read(&held.memory)?;
    let attributes = codec.state_json(&held.attributes, &memory)?;
    Ok(Instance {
        schema_version: memory.schema_version,
        attributes: Some(serde_json::value::to_raw_value(&attributes)?),
        private: BASE64_STANDARD.encode(&memory.private),
        identity_schema_version: memory.identity.as_ref().map(|identity| identity.version),
        identity: memory.identity.map(|identity| identity.value),
        ..Instance::default()
    })
}

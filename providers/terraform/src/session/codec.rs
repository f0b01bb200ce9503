//! Between the engine's objects and the protocol's, for one type of one provider.

use kyku::data::Data;
use kyku::provider::Kind;
use kyku::provider::plugin::Held;
use kyku::{Error, Json, Result};

use super::memory::{Identity, Memory};
use crate::protocol::messages::{DynamicValue, ResourceIdentityData};
use crate::schema::{Block, Origin, Schema};
use crate::shape::schema_of;
use crate::value::{Mismatch, Value, data, json, msgpack, pointer};

#[derive(Clone, Copy)]
pub struct Codec<'a> {
    pub origin: &'a Origin,
    pub schema: &'a Schema,
}

/// An object as a provider is shown it.
#[derive(Default)]
pub struct Object {
    pub value: Value,
    pub private: Vec<u8>,
    pub identity: Option<ResourceIdentityData>,
}

impl<'a> Codec<'a> {
    pub fn new(origin: &'a Origin, kind: &'static Kind) -> Result<Self> {
        Ok(Self { origin, schema: schema_of(kind)? })
    }

    pub fn block(self) -> &'a Block {
        &self.schema.block
    }

    pub fn type_name(self) -> String {
        self.schema.name.clone()
    }

    pub fn config(self, config: &Data) -> Result<Value> {
        data::read_config(self.block(), config).map_err(|mismatch| mismatch.error(self.block()))
    }

    /// Always in msgpack, as some providers refuse JSON.
    pub fn encode(self, value: &Value) -> Option<DynamicValue> {
        Some(DynamicValue { msgpack: msgpack::write(self.block(), value), json: Vec::new() })
    }

    /// An object in a reply. Its write-only values are dropped, should the provider return any.
    pub fn decode(self, reply: Option<&DynamicValue>) -> Result<Value> {
        let value = match reply {
            Some(reply) if !reply.msgpack.is_empty() => msgpack::read(self.block(), &reply.msgpack),
            Some(reply) if !reply.json.is_empty() => json::read(self.block(), &reply.json),
            _ => Ok(Value::Null),
        };
        let mut value = value.map_err(|mismatch| self.misfit(mismatch))?;
        value.clear_write_only(self.block());
        Ok(value)
    }

    /// A stored object that is in today's schema.
    pub fn object(self, held: &Held) -> Result<Object> {
        let memory = Memory::read(&held.memory)?;
        let value = data::read_at(self.block().into(), &held.attributes, &memory.dynamic_types, "")
            .map_err(|mismatch| self.unfit_state(mismatch))?;
        let identity = memory.identity.and_then(encode_identity);
        Ok(Object { value, private: memory.private, identity })
    }

    /// What state keeps of an object, or `None` if it is null. State can hold no unknown value.
    pub fn held(self, object: Object) -> Result<Option<Held>> {
        let value = object.value.without_unknowns(self.block());
        let value = value.map_err(|mismatch| self.misfit(mismatch))?;
        if value.is_null() {
            return Ok(None);
        }
        let identity = self.schema.identity_version.zip(object.identity.and_then(decode_identity));
        let memory = Memory {
            schema_version: self.schema.version,
            provider_version: Some(self.origin.version.to_owned()),
            private: object.private,
            identity: identity.map(|(version, value)| Identity { version, value }),
            dynamic_types: pointer::dynamic_types(&value),
        };
        Ok(Some(Held { attributes: value.into(), memory: memory.write() }))
    }

    /// A stored object of any schema, as the `attributes` of a `terraform.tfstate`.
    pub fn state_json(self, attributes: &Data, memory: &Memory) -> Result<Json> {
        json::write(self.block(), attributes, &memory.dynamic_types)
            .map_err(|mismatch| self.unfit_state(mismatch))
    }

    /// For a reply that the protocol does not allow.
    pub fn provider_bug(self, problem: &str) -> Error {
        let Origin { address, version, .. } = self.origin;
        Error::new(format!("the provider {problem}"))
            .help(format!("this is a bug in {address} {version}: try another version of it"))
    }

    fn misfit(self, mismatch: Mismatch) -> Error {
        let Origin { address, version, .. } = self.origin;
        let name = &self.schema.name;
        mismatch
            .error(self.block())
            .context(format_args!(
                "the provider's binary does not match the generated code: in its `{name}`"
            ))
            .help(format!(
                "generate the code again with `kyku provider add {address} --version {version}`"
            ))
    }

    fn unfit_state(self, mismatch: Mismatch) -> Error {
        mismatch
            .error(self.block())
            .context(format_args!("the object in state is no `{}`", self.schema.name))
            .help("restore an earlier version of the state, or forget the object and import it")
    }
}

pub fn encode_identity(identity: Identity) -> Option<ResourceIdentityData> {
    let value = data::untyped(&identity.value.into(), 0).ok()?;
    let encoded = DynamicValue { msgpack: msgpack::write_untyped(&value), json: Vec::new() };
    Some(ResourceIdentityData { identity_data: Some(encoded) })
}

/// A provider can do without an identity, so one that cannot be kept is no reason to lose an object.
fn decode_identity(identity: ResourceIdentityData) -> Option<Json> {
    let encoded = identity.identity_data?;
    let value = if encoded.msgpack.is_empty() {
        serde_json::from_slice(&encoded.json).ok()?
    } else {
        Data::from(msgpack::read_untyped(&encoded.msgpack).ok()?).reveal()?
    };
    Some(value).filter(Json::is_object)
}

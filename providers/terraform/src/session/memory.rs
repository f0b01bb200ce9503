//! What state keeps beside an object's attributes. It is stored for ever: only add to it.
//!
//! ```json
//! {
//!   "schemaVersion": 1,
//!   "providerVersion": "6.46.0",
//!   "private": "e30=",
//!   "identity": { "version": 0, "value": { "name": "app", "region": null } },
//!   "dynamicTypes": { "/manifest": "[\"object\",{\"kind\":\"string\"}]" }
//! }
//! ```
//!
//! Only `schemaVersion` is always there. `private` is a secret, and the engine may make one of any
//! other text. What cannot be read in this run is taken to be absent.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use kyku::data::{Content, Data};
use kyku::{Error, Json, Result};

use crate::protocol::types::{parse_type, type_json};
use crate::value::pointer::DynamicTypes;

#[derive(Clone, Default, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub struct Memory {
    /// The version of the schema that the attributes are in.
    pub schema_version: i64,
    /// The version of the provider that wrote them.
    pub provider_version: Option<String>,
    /// The provider's own notes, such as timeouts. In base64.
    pub private: Vec<u8>,
    pub identity: Option<Identity>,
    /// Each is the text of Terraform's JSON for the type, which keeps state shallow.
    pub dynamic_types: DynamicTypes,
}

/// What a provider knows an object by, apart from its attributes.
#[derive(Clone, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub struct Identity {
    pub version: i64,
    /// With its nulls, as its schema is not at hand to put them back.
    pub value: Json,
}

impl Memory {
    pub fn read(stored: &Data) -> Result<Self> {
        let leaf = |key| stored.get(key).and_then(Data::clear);
        let schema_version = leaf("schemaVersion").and_then(Json::as_i64);
        let private = leaf("private").and_then(Json::as_str).unwrap_or_default();
        let types = stored.get("dynamicTypes").into_iter().flat_map(Data::entries);
        let read_type =
            |spelt: &Data| parse_type(&serde_json::from_str(spelt.clear()?.as_str()?).ok()?).ok();
        Ok(Self {
            schema_version: schema_version.ok_or_else(|| damaged("schemaVersion"))?,
            provider_version: leaf("providerVersion").and_then(Json::as_str).map(str::to_owned),
            private: BASE64_STANDARD.decode(private).map_err(|_| damaged("private"))?,
            identity: stored.get("identity").and_then(Identity::read),
            dynamic_types: types.map(|(at, spelt)| (at.clone(), read_type(spelt))).collect(),
        })
    }

    pub fn write(self) -> Data {
        let mut stored = BTreeMap::new();
        let mut put = |key: &str, value| stored.insert(key.to_owned(), value);
        put("schemaVersion", Data::Plain(self.schema_version.into()));
        if let Some(version) = self.provider_version {
            put("providerVersion", Data::Plain(version.into()));
        }
        if !self.private.is_empty() {
            let encoded = BASE64_STANDARD.encode(self.private);
            put("private", Data::secret(Content::Clear(encoded.into()), None));
        }
        if let Some(Identity { version, value }) = self.identity {
            put("identity", serde_json::json!({ "version": version, "value": value }).into());
        }
        if !self.dynamic_types.is_empty() {
            let types = self
                .dynamic_types
                .into_iter()
                .map(|(at, of)| (at, Data::Plain(of.map(|of| type_json(&of).to_string()).into())));
            put("dynamicTypes", Data::Map(types.collect()));
        }
        Data::Map(stored)
    }
}

impl Identity {
    fn read(stored: &Data) -> Option<Self> {
        let version = stored.get("version")?.clear()?.as_i64()?;
        Some(Self { version, value: stored.get("value")?.reveal()? })
    }
}

fn damaged(key: &str) -> Error {
    Error::new(format!("state has no valid `{key}` for this object"))
        .help("restore an earlier version of the state")
}

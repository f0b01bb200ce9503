//! The secrets that belong to no resource: generated ones, and stored ones.

use std::collections::BTreeMap;

use kyku::{Json, Result};
use serde::{Deserialize, Serialize};

use super::fields::{EncryptedFields, Opener, Sealer, join};
use crate::crypto::vault::Vault;
use crate::data::Data;
use crate::state::{Generated, Stored};

const GENERATED: &str = "/generatedSecrets";
const STORED: &str = "/storedSecrets";

#[derive(Serialize, Deserialize)]
pub struct GeneratedBlock {
    version: u32,
    serial: String,
    value: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    kept: bool,
}

impl GeneratedBlock {
    pub fn seal(key: &str, generated: &Generated, vault: Option<&Vault>) -> Result<Self> {
        Ok(Self {
            version: generated.version,
            serial: generated.serial.clone(),
            value: seal(GENERATED, key, &generated.value, vault)?,
            kept: generated.kept,
        })
    }

    pub fn open(self, key: &str, vault: Option<&Vault>) -> Result<Generated> {
        let value = open(GENERATED, key, self.value, vault)?;
        Ok(Generated { version: self.version, serial: self.serial, value, kept: self.kept })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredBlock {
    serial: String,
    updated_at: String,
    value: String,
    #[serde(flatten)]
    extra: BTreeMap<String, Json>,
}

impl StoredBlock {
    pub fn seal(name: &str, stored: &Stored, vault: Option<&Vault>) -> Result<Self> {
        Ok(Self {
            serial: stored.serial.clone(),
            updated_at: stored.updated_at.clone(),
            value: seal(STORED, name, &stored.value, vault)?,
            extra: stored.extra.clone(),
        })
    }

    pub fn open(self, name: &str, vault: Option<&Vault>) -> Result<Stored> {
        let value = open(STORED, name, self.value, vault)?;
        Ok(Stored { serial: self.serial, updated_at: self.updated_at, value, extra: self.extra })
    }
}

fn pointer(section: &str, key: &str) -> String {
    format!("{}/value", join(section, key))
}

fn seal(section: &str, key: &str, value: &Data, vault: Option<&Vault>) -> Result<String> {
    let sealed = Sealer::new("", vault).seal(&pointer(section, key), value)?;
    Ok(sealed.as_str().unwrap_or_default().to_owned())
}

fn open(section: &str, key: &str, sealed: String, vault: Option<&Vault>) -> Result<Data> {
    let pointer = pointer(section, key);
    // Listed as encrypted, so that plaintext there is refused.
    let fields = EncryptedFields::from([(pointer.clone(), String::new())]);
    Opener::new("", vault, &fields).open(&pointer, sealed.into())
}

//! Terraform's state file, format 4, which OpenTofu writes too.
//!
//! The runtime and `kyku-terraform` both read it, so it is here. It is no public API.

mod address;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use address::{Address, Key, ProviderRef};
use serde::{Deserialize, Serialize};
pub use serde_json::value::RawValue;

use crate::provider::KeyPath;
use crate::{Error, Json, Result};

pub const VERSION: u64 = 4;
pub const MAX_BYTES: u64 = 512 * 1024 * 1024;
/// The one resource type that Terraform has without a provider. It stands for no object.
pub const TERRAFORM_DATA: &str = "terraform_data";

#[derive(Default, Serialize, Deserialize)]
pub struct File {
    pub version: u64,
    #[serde(default)]
    pub terraform_version: String,
    #[serde(default)]
    pub serial: u64,
    #[serde(default)]
    pub lineage: String,
    #[serde(default)]
    pub outputs: BTreeMap<String, Output>,
    #[serde(default)]
    pub resources: Vec<Resource>,
    /// No part of the format: the launcher adds it, on the way to a stack's `import --terraform`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kyku: Option<Converted>,
}

/// What the launcher has worked out, with the providers' schemas at hand.
#[derive(Default, Serialize, Deserialize)]
pub struct Converted {
    /// The value of each `Secret::stored` that it wrote.
    pub secrets: BTreeMap<String, String>,
    /// The Rust for each block of the configuration, by its address.
    pub declarations: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Output {
    pub value: Json,
    #[serde(rename = "type", default)]
    pub of: Json,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
}

/// One `resource` or `data` block, in one instance of its module.
#[derive(Clone, Serialize, Deserialize)]
pub struct Resource {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub module: String,
    pub mode: Mode,
    #[serde(rename = "type")]
    pub type_name: String,
    pub name: String,
    #[serde(default)]
    pub provider: String,
    #[serde(default)]
    pub instances: Vec<Instance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Managed,
    Data,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Instance {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index_key: Option<Key>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    /// Set for an object that a replace has left behind, and that is yet to be deleted.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub deposed: String,
    /// OpenTofu has it here if the provider has a `for_each`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub provider: String,
    pub schema_version: i64,
    /// As text, since parsing would round a long number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Box<RawValue>>,
    /// In place of `attributes`, for an object that was last written before Terraform 0.12.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes_flat: BTreeMap<String, String>,
    pub sensitive_attributes: Option<Vec<Vec<PathStep>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity_schema_version: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<Json>,
    /// In base64.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub private: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub create_before_destroy: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum PathStep {
    GetAttr(String),
    Index {
        value: Json,
        #[serde(rename = "type")]
        of: Json,
    },
}

impl File {
    /// No error quotes the file, which holds secrets in the clear.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: Option<Json>,
            encrypted_data: Option<serde::de::IgnoredAny>,
            backend: Option<serde::de::IgnoredAny>,
            format_version: Option<serde::de::IgnoredAny>,
            lineage: Option<serde::de::IgnoredAny>,
        }

        const PULL: &str =
            "name `terraform.tfstate`, or pipe `terraform state pull` in and give `-`";
        let refuse = |cause: &str, help: &str| Err(Error::new(cause).help(help));
        if bytes.len() as u64 > MAX_BYTES {
            return refuse("it is larger than the limit of 512 MiB", PULL);
        }
        let Ok(text) = std::str::from_utf8(bytes) else {
            return refuse(
                "it is not UTF-8 text. PowerShell's `>` saves UTF-16, and a saved plan is a zip",
                "in PowerShell, run `terraform state pull | Out-File -Encoding utf8 FILE`",
            );
        };
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return refuse("it is empty, as when the state is in a backend", PULL);
        }
        let head: Head = serde_json::from_str(text).map_err(|error| no_state(&error).help(PULL))?;
        if head.encrypted_data.is_some() {
            return refuse("OpenTofu has encrypted it", "pipe `tofu state pull` in, and give `-`");
        }
        if head.backend.is_some() {
            return refuse("it says which backend has the state, and is not the state", PULL);
        }
        if head.format_version.is_some() {
            return refuse("it is what `show -json` prints, which leaves things out", PULL);
        }
        match head.version.as_ref().and_then(Json::as_u64) {
            Some(VERSION) if head.lineage.is_some() => {
                serde_json::from_str(text).map_err(|error| no_state(&error).help(PULL))
            }
            Some(version @ 1..VERSION) => refuse(
                &format!("its format is version {version}, from before Terraform 0.12"),
                "upgrade it with Terraform 0.13 or later: `terraform apply -refresh-only`",
            ),
            Some(version) if version > VERSION => refuse(
                &format!("its format is version {version}, and this Kyku reads only {VERSION}"),
                "try a newer Kyku",
            ),
            _ => refuse("it is not a Terraform state", PULL),
        }
    }

    /// Each object, with its address.
    pub fn objects(&self) -> Result<Vec<(Address, &Resource, &Instance)>> {
        let mut objects = Vec::new();
        for resource in &self.resources {
            for instance in &resource.instances {
                objects.push((Address::of(resource, instance)?, resource, instance));
            }
        }
        Ok(objects)
    }
}

fn no_state(error: &serde_json::Error) -> Error {
    let what = if error.is_eof() { "it is cut short" } else { "it is not a Terraform state" };
    Error::new(format!("{what}: see line {}, column {}", error.line(), error.column()))
}

impl Instance {
    pub fn is_tainted(&self) -> bool {
        self.status == "tainted"
    }

    pub fn is_deposed(&self) -> bool {
        !self.deposed.is_empty()
    }

    /// The places that Terraform hides. An item of a set has no position, so its whole set counts.
    pub fn sensitive_paths(&self, is_set: impl Fn(&KeyPath) -> bool) -> Vec<KeyPath> {
        let read = |steps: &Vec<PathStep>| {
            let mut path = KeyPath::default();
            for step in steps {
                path = match step {
                    _ if is_set(&path) => break,
                    PathStep::GetAttr(key) | PathStep::Index { value: Json::String(key), .. } => {
                        path.key(key)
                    }
                    PathStep::Index { value, .. } => {
                        match value.as_u64().and_then(|index| usize::try_from(index).ok()) {
                            Some(index) => path.index(index),
                            None => break,
                        }
                    }
                };
            }
            path
        };
        self.sensitive_attributes.iter().flatten().map(read).collect()
    }
}

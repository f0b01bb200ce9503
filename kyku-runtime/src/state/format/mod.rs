//! The state file. Its types are apart from the engine's, since what is written here must be
//! readable for ever.

mod block;
mod fields;
mod lost;
mod secrets;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use block::Block;
use fields::{EncryptedFields, Opener, Sealer};
use kyku::{Error, Json, ResourceId, Result};
use lost::LostBlock;
pub use secrets::GeneratedBlock;
use secrets::StoredBlock;
use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{AccountRecord, Retained, State};
use crate::crypto::damaged;
use crate::crypto::meta::Meta;
use crate::crypto::vault::{PREFIX, Vault};
use crate::data::Data;

/// With only a passphrase, which every release can open.
const VERSION: &str = "2.0";
const VERSION_WITH_HOLDERS: &str = "3.0";
pub const MAX_BYTES: u64 = 512 * 1024 * 1024;

/// Versions `"1"` and `"2.0"` differ only in which of these fields they have, and `"3.0"` in its key.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    version: String,
    #[serde(default)]
    environment: String,
    #[serde(default)]
    encrypted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    encryption_meta: Option<Meta>,
    #[serde(default)]
    metadata: Metadata,
    #[serde(deserialize_with = "each_id_once")]
    resources: BTreeMap<String, Block>,
    #[serde(default)]
    outputs: BTreeMap<String, Json>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    generated_secrets: BTreeMap<String, GeneratedBlock>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    stored_secrets: BTreeMap<String, StoredBlock>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    terraform_data: BTreeMap<String, Json>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    encrypted_fields: EncryptedFields,
    #[serde(flatten)]
    extra: BTreeMap<String, Json>,
    /// Whether any field besides the check is encrypted.
    #[serde(skip)]
    has_ciphertext: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stack: Option<String>,
    #[serde(default)]
    prefix: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    accounts: BTreeMap<String, AccountRecord>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    retained: BTreeSet<Retained>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lost_creates: Vec<LostBlock>,
    #[serde(flatten)]
    extra: BTreeMap<String, Json>,
}

impl File {
    /// Reads the text of a state file, without opening any ciphertext.
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Json,
        }

        let text = text.trim_start_matches('\u{feff}');
        let parsed = serde_json::from_str::<Self>(text);
        // A newer format may not parse at all, and its version is then the better thing to report.
        let version = match &parsed {
            Ok(file) => Json::from(file.version.as_str()),
            Err(_) => {
                let versioned = serde_json::from_str::<Versioned>(text);
                versioned.map_err(|error| unreadable(text, &error))?.version
            }
        };
        if !matches!(version.as_str(), Some("1" | VERSION | VERSION_WITH_HOLDERS)) {
            return Err(Error::new(format!("its format is version {version}, and this Kyku reads only \"1\", \"{VERSION}\" and \"{VERSION_WITH_HOLDERS}\""))
                .help("a newer Kyku probably wrote it: run `cargo update`, or raise the version of the `kyku` crates"));
        }
        let mut file = parsed.map_err(|error| unreadable(text, &error))?;
        let checked = file.encryption_meta.as_ref().is_some_and(Meta::has_check);
        file.has_ciphertext = text.matches(&format!("\"{PREFIX}")).count() > usize::from(checked);
        if file.has_ciphertext && !checked {
            return Err(damaged(
                "it holds ciphertext, but no `encryptionMeta.check` to test a passphrase against",
            ));
        }
        file.check_keyring()?;
        Ok(file)
    }

    /// Commands go by the file's own stack and environment, and ciphertext by the keyring's.
    fn check_keyring(&self) -> Result<()> {
        let keyring = self.encryption_meta.as_ref().and_then(Meta::keyring);
        if keyring.is_some() != (self.version == VERSION_WITH_HOLDERS) {
            return Err(damaged(format!(
                "its `encryptionMeta` is not that of version \"{}\", as after a merge across a change of key",
                self.version
            )));
        }
        let Some(keyring) = keyring else { return Ok(()) };
        if self.metadata.stack.as_ref() != Some(&keyring.stack)
            || self.environment != keyring.environment
        {
            return Err(Error::new(format!(
                "its key is bound to the stack {:?} and the environment `{}`, and the file names others",
                keyring.stack, keyring.environment
            ))
            .help("undo that edit. `state claim` renames a stack, and `keys copy` starts another environment"));
        }
        Ok(())
    }

    /// The parameters of its key, if it has one.
    pub fn key(&self) -> Option<&Meta> {
        self.encryption_meta.as_ref().filter(|meta| meta.has_check())
    }

    pub fn has_ciphertext(&self) -> bool {
        self.has_ciphertext
    }

    pub fn has_secret_outputs(&self) -> bool {
        self.outputs.values().any(fields::has_ciphertext)
    }

    /// The outputs alone.
    pub fn outputs(&self, vault: Option<&Vault>) -> Result<BTreeMap<String, Data>> {
        Opener::new("", vault, &self.encrypted_fields).open_each("/outputs", self.outputs.clone())
    }

    /// The state. With a vault, every ciphertext is opened; without, they are carried as they are.
    pub fn open(self, vault: Option<&Vault>) -> Result<State> {
        let mut records = BTreeMap::new();
        for (id, block) in self.resources {
            let id = ResourceId::parse(&id).map_err(|error| damaged(error.message()))?;
            records.extend(block.open(&id, vault)?);
        }
        let generated = self
            .generated_secrets
            .into_iter()
            .map(|(key, block)| Ok((key.clone(), block.open(&key, vault)?)));
        let stored = self
            .stored_secrets
            .into_iter()
            .map(|(name, block)| Ok((name.clone(), block.open(&name, vault)?)));
        let opener = Opener::new("", vault, &self.encrypted_fields);
        let lost_creates = self.metadata.lost_creates.into_iter().map(|lost| lost.open(vault));
        Ok(State {
            stack: self.metadata.stack,
            environment: self.environment,
            prefix: self.metadata.prefix,
            encryption: self.encryption_meta,
            accounts: self.metadata.accounts,
            records,
            outputs: opener.open_each("/outputs", self.outputs)?,
            generated: generated.collect::<Result<_>>()?,
            stored: stored.collect::<Result<_>>()?,
            terraform_data: opener.open_each("/terraformData", self.terraform_data)?,
            retained: self.metadata.retained,
            lost_creates: lost_creates.collect::<Result<_>>()?,
            extra: opener.open_each("", self.extra)?,
            extra_metadata: self.metadata.extra,
        })
    }
}

/// The text of the file for `state`: keys sorted, one value on a line.
pub fn render(state: &State, vault: Option<&Vault>) -> Result<String> {
    let records: Vec<_> = state.records.iter().collect();
    let mut resources = BTreeMap::new();
    for parts in records.chunk_by(|(a, _), (b, _)| a.address.resource == b.address.resource) {
        if let Some((key, _)) = parts.first() {
            resources.insert(key.address.resource.to_string(), Block::seal(parts, vault)?);
        }
    }
    let generated = state
        .generated
        .iter()
        .map(|(key, generated)| Ok((key.clone(), GeneratedBlock::seal(key, generated, vault)?)));
    let stored = state
        .stored
        .iter()
        .map(|(name, stored)| Ok((name.clone(), StoredBlock::seal(name, stored, vault)?)));
    let lost_creates = state.lost_creates.iter().map(|lost| LostBlock::seal(lost, vault));
    let mut sealer = Sealer::new("", vault);
    let file = File {
        version: if state.keyring().is_some() { VERSION_WITH_HOLDERS } else { VERSION }.to_owned(),
        environment: state.environment.clone(),
        encrypted: state.encryption.is_some(),
        encryption_meta: state.encryption.clone(),
        metadata: Metadata {
            stack: state.stack.clone(),
            prefix: state.prefix.clone(),
            accounts: state.accounts.clone(),
            retained: state.retained.clone(),
            lost_creates: lost_creates.collect::<Result<_>>()?,
            extra: state.extra_metadata.clone(),
        },
        resources,
        outputs: sealer.seal_each("/outputs", &state.outputs)?,
        generated_secrets: generated.collect::<Result<_>>()?,
        stored_secrets: stored.collect::<Result<_>>()?,
        terraform_data: sealer.seal_each("/terraformData", &state.terraform_data)?,
        extra: sealer.seal_each("", &state.extra)?,
        encrypted_fields: sealer.finish(),
        has_ciphertext: false,
    };
    let mut json = serde_json::to_value(file)?;
    json.sort_all_objects();
    let text = serde_json::to_string_pretty(&json)? + "\n";
    if text.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(text)
}

pub fn too_large() -> Error {
    Error::new("it is larger than the limit of 512 MiB")
        .help("check that this is a state file; if it is, split the stack")
}

fn unreadable(text: &str, error: &serde_json::Error) -> Error {
    if let Some(line) = text.lines().position(|line| {
        ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker))
    }) {
        let message = format!("it has a git conflict marker on line {}", line + 1);
        let help = "take one side whole (`git checkout --theirs FILE`), then run `import --strays` to add what the other side created";
        // The side that is taken may be the one on which a leaver is still a holder.
        if text.contains("\"wrappedKey\"") {
            return Error::new(format!("{message}, which may come from a merge across a change of key"))
                .help(format!("{help}. Then check `keys list`, and repeat any `keys` or `secret` command of the other side"));
        }
        return Error::new(message).help(help);
    }
    if error.is_eof() {
        return damaged("it is empty or cut short");
    }
    // serde quotes a value of the wrong type, which could be a secret that someone pasted in.
    let cause = error.to_string();
    let cause = match cause.split_once(", expected ") {
        Some((_, expected)) if cause.starts_with("invalid") => format!("expected {expected}"),
        _ => cause,
    };
    damaged(format!("it is not a valid state file: {cause}"))
}

/// A careless merge can leave an id twice, and a plain map would drop one of the two objects.
fn each_id_once<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Block>, D::Error> {
    struct Resources;

    impl<'de> Visitor<'de> for Resources {
        type Value = BTreeMap<String, Block>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("resources by id")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut resources = BTreeMap::new();
            while let Some((id, block)) = entries.next_entry::<String, Block>()? {
                if resources.contains_key(&id) {
                    return Err(A::Error::custom(format!("the resource {id:?} is in it twice")));
                }
                resources.insert(id, block);
            }
            Ok(resources)
        }
    }

    deserializer.deserialize_map(Resources)
}

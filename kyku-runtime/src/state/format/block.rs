//! One resource's block. The main part's fields stand in the block itself, and the others under `parts`.

use std::collections::BTreeMap;

use kyku::__private::Address;
use kyku::{Json, ResourceId, Result};
use serde::{Deserialize, Serialize};

use super::fields::{EncryptedFields, Opener, Sealer, join};
use crate::crypto::damaged;
use crate::crypto::sensitive::first_plaintext;
use crate::crypto::vault::Vault;
use crate::record_key::RecordKey;
use crate::state::{Pins, Record, SecretPaths, Status, Triggers};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Block {
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    type_name: String,
    #[serde(skip_serializing_if = "is_default")]
    provider: String,
    #[serde(skip_serializing_if = "is_default")]
    protect: bool,
    #[serde(skip_serializing_if = "is_default")]
    retain: bool,
    #[serde(skip_serializing_if = "is_default")]
    kind: String,
    #[serde(skip_serializing_if = "is_default")]
    provider_id: String,
    #[serde(skip_serializing_if = "is_default")]
    create_id: String,
    #[serde(skip_serializing_if = "is_default")]
    later_token: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    config: Json,
    #[serde(skip_serializing_if = "is_default")]
    attempts: Vec<Json>,
    #[serde(skip_serializing_if = "is_default")]
    former_secrets: SecretPaths,
    #[serde(skip_serializing_if = "is_default")]
    has_plain_marks: bool,
    #[serde(skip_serializing_if = "is_default")]
    outputs: Option<BTreeMap<String, Json>>,
    #[serde(skip_serializing_if = "is_default")]
    memory: Json,
    #[serde(skip_serializing_if = "is_default")]
    open_call: Json,
    #[serde(skip_serializing_if = "is_default")]
    dependencies: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    stage: u8,
    #[serde(skip_serializing_if = "is_default")]
    resolved: Pins,
    #[serde(skip_serializing_if = "is_default")]
    outlines: BTreeMap<String, Json>,
    #[serde(skip_serializing_if = "is_default")]
    replace_on_values: Vec<Json>,
    #[serde(skip_serializing_if = "is_default")]
    replace_on_resources: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    revision: u64,
    #[serde(skip_serializing_if = "is_default")]
    status: Status,
    #[serde(skip_serializing_if = "is_default")]
    adopted: bool,
    #[serde(skip_serializing_if = "is_default")]
    imported: bool,
    #[serde(skip_serializing_if = "is_default")]
    stopped: bool,
    #[serde(skip_serializing_if = "is_default")]
    supersedes: String,
    #[serde(skip_serializing_if = "is_default")]
    created_at: String,
    #[serde(skip_serializing_if = "is_default")]
    updated_at: String,
    #[serde(skip_serializing_if = "is_default")]
    parts: BTreeMap<String, Block>,
    #[serde(skip_serializing_if = "is_default")]
    encrypted_fields: EncryptedFields,
    #[serde(flatten)]
    extra: BTreeMap<String, Json>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Block {
    /// The block for some or all parts of one resource, in the order of their keys.
    pub fn seal(parts: &[(&RecordKey, &Record)], vault: Option<&Vault>) -> Result<Self> {
        let Some((first, owner)) = parts.first() else {
            return Ok(Self::default());
        };
        let mut sealer = Sealer::new(first.address.resource.as_str(), vault);
        let mut block = Self {
            type_name: owner.type_name.to_string(),
            provider: owner.provider.to_string(),
            ..Self::default()
        };
        for (key, record) in parts {
            let Some(name) = key.written_part() else {
                block = Self::of(record, "", &mut sealer)?;
                continue;
            };
            let mut part = Self::of(record, &join("/parts", &name), &mut sealer)?;
            // A part repeats these only in the middle of a change of type or provider.
            for (own, inherited) in
                [(&mut part.type_name, &block.type_name), (&mut part.provider, &block.provider)]
            {
                if own == inherited {
                    own.clear();
                }
            }
            block.parts.insert(name, part);
        }
        block.encrypted_fields = sealer.finish();
        Ok(block)
    }

    fn of(record: &Record, pointer: &str, sealer: &mut Sealer<'_>) -> Result<Self> {
        Ok(Self {
            type_name: record.type_name.to_string(),
            provider: record.provider.to_string(),
            protect: record.protect,
            retain: record.retain,
            kind: record.kind.clone(),
            provider_id: record.id.clone(),
            create_id: record.token.clone(),
            later_token: record.later_token.clone(),
            attempts: sealer.seal_items(&format!("{pointer}/attempts"), &record.attempts)?,
            former_secrets: record.former_secrets.clone(),
            has_plain_marks: record.has_plain_marks,
            config: sealer.seal(&format!("{pointer}/config"), &record.config)?,
            outputs: Some(sealer.seal_each(&format!("{pointer}/outputs"), &record.attributes)?),
            memory: sealer.seal(&format!("{pointer}/memory"), &record.memory)?,
            open_call: sealer.seal(&format!("{pointer}/openCall"), &record.open_call)?,
            dependencies: Some(record.dependencies.iter().map(Address::to_string).collect()),
            stage: record.stage,
            imported: record.imported,
            stopped: record.stopped,
            resolved: record.pins.clone(),
            outlines: sealer.seal_each(&format!("{pointer}/outlines"), &record.outlines)?,
            replace_on_values: sealer
                .seal_items(&format!("{pointer}/replaceOnValues"), &record.triggers.values)?,
            replace_on_resources: record.triggers.resources.clone(),
            revision: record.revision,
            status: record.status,
            adopted: record.adopted,
            supersedes: record.supersedes.clone(),
            created_at: record.created_at.clone(),
            updated_at: record.updated_at.clone(),
            extra: sealer.seal_each(pointer, &record.extra)?,
            ..Self::default()
        })
    }

    pub fn open(
        mut self,
        id: &ResourceId,
        vault: Option<&Vault>,
    ) -> Result<Vec<(RecordKey, Record)>> {
        let fields = std::mem::take(&mut self.encrypted_fields);
        let opener = Opener::new(id.as_str(), vault, &fields);
        let mut records = Vec::with_capacity(1 + self.parts.len());
        let only_parts =
            !self.parts.is_empty() && self.kind.is_empty() && self.provider_id.is_empty();
        for (name, mut part) in std::mem::take(&mut self.parts) {
            for (own, inherited) in
                [(&mut part.type_name, &self.type_name), (&mut part.provider, &self.provider)]
            {
                if own.is_empty() {
                    own.clone_from(inherited);
                }
            }
            if only_parts {
                // With no main part to hold the block's unknown fields, the first part takes them.
                part.extra.append(&mut self.extra);
            }
            records.push((
                RecordKey::from_written(Address::part(id, &name)),
                part.into_record(&join("/parts", &name), &opener)?,
            ));
        }
        if !only_parts {
            records.push((RecordKey::current(&Address::main(id)), self.into_record("", &opener)?));
        }
        Ok(records)
    }

    fn into_record(self, pointer: &str, opener: &Opener<'_>) -> Result<Record> {
        let config = opener.open(&format!("{pointer}/config"), self.config)?;
        // Without a list of its encrypted fields, only their names tell which should be.
        if self.kind.is_empty()
            && let Some(path) = first_plaintext(&config)
        {
            return Err(opener.plaintext(&format!("`config.{path}`")));
        }
        let dependencies = self
            .dependencies
            .iter()
            .flatten()
            .map(|text| Address::parse(text).map_err(|error| damaged(error.message())));
        Ok(Record {
            dependencies: dependencies.collect::<Result<_>>()?,
            type_name: self.type_name.into(),
            provider: self.provider.into(),
            protect: self.protect,
            retain: self.retain,
            kind: self.kind,
            id: self.provider_id,
            token: self.create_id,
            later_token: self.later_token,
            config,
            attempts: opener.open_items(&format!("{pointer}/attempts"), self.attempts)?,
            former_secrets: self.former_secrets,
            has_plain_marks: self.has_plain_marks,
            attributes: opener
                .open_each(&format!("{pointer}/outputs"), self.outputs.unwrap_or_default())?,
            memory: opener.open(&format!("{pointer}/memory"), self.memory)?,
            open_call: opener.open(&format!("{pointer}/openCall"), self.open_call)?,
            stage: self.stage,
            imported: self.imported,
            stopped: self.stopped,
            pins: self.resolved,
            outlines: opener.unmasked().open_each(&format!("{pointer}/outlines"), self.outlines)?,
            triggers: Triggers {
                values: opener
                    .open_items(&format!("{pointer}/replaceOnValues"), self.replace_on_values)?,
                resources: self.replace_on_resources,
            },
            revision: self.revision,
            status: self.status,
            adopted: self.adopted,
            supersedes: self.supersedes,
            created_at: self.created_at,
            updated_at: self.updated_at,
            extra: opener.open_each(pointer, self.extra)?,
        })
    }
}

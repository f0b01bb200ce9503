//! State in memory. Its form on disk is in `format`.

use std::collections::{BTreeMap, BTreeSet};

use kyku::__private::{Address, EnvName};
use kyku::{Error, Json, ResourceId, Result};
use serde::{Deserialize, Serialize};

use super::Record;
use crate::clock;
use crate::crypto::meta::{Keyring, Meta};
use crate::crypto::{digest, letter_first, random};
use crate::data::{Content, Data};
use crate::record_key::RecordKey;

const MAX_LOST_CREATES: usize = 1000;
const MAX_SECRET_NAME_CHARS: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// The stack that it belongs to. An older file does not say.
    pub stack: Option<String>,
    pub environment: String,
    /// What marks this stack's objects.
    pub prefix: String,
    pub encryption: Option<Meta>,
    /// By provider key.
    pub accounts: BTreeMap<String, AccountRecord>,
    pub records: BTreeMap<RecordKey, Record>,
    pub outputs: BTreeMap<String, Data>,
    pub generated: BTreeMap<String, Generated>,
    /// What `secret set` gave. No apply removes one, since nothing could make it again.
    pub stored: BTreeMap<String, Stored>,
    /// Each `terraform_data` that was imported, as Terraform's JSON in one secret. It stands for no
    /// object, but Terraform would run its provisioners again if the way back lacked it.
    pub terraform_data: BTreeMap<String, Data>,
    /// Objects that were forgotten on purpose. They keep the mark, but are not strays.
    pub retained: BTreeSet<Retained>,
    pub lost_creates: Vec<LostCreate>,
    /// Fields of the file, and of its `metadata`, that this version does not know.
    pub extra: BTreeMap<String, Data>,
    pub extra_metadata: BTreeMap<String, Json>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub version: u32,
    /// Random, and no function of the value. It tells values apart without the passphrase, across moves.
    pub serial: String,
    pub value: Data,
    /// It stays though nothing declares it, as an object that was forgotten may have it.
    pub kept: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stored {
    /// Random, and new with each value, so that a plan with no key sees a change.
    pub serial: String,
    pub updated_at: String,
    pub value: Data,
    /// Fields that this version does not know.
    pub extra: BTreeMap<String, Json>,
}

impl Stored {
    pub fn set(&mut self, value: &str) -> Result<()> {
        self.value = Data::secret(Content::Clear(value.into()), None);
        self.serial = random::suffix(16)?;
        self.updated_at = clock::now();
        Ok(())
    }

    /// The error does not quote the name, which may be `NAME=VALUE`.
    pub fn check_name(name: &str) -> Result<()> {
        let is_legal = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.len() <= MAX_SECRET_NAME_CHARS
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        if is_legal {
            return Ok(());
        }
        Err(Error::new("that cannot be a stored secret's name")
            .help("use up to 128 letters, digits and `-_./`, such as `stripe-key`"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountRecord {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Retained {
    pub kind: String,
    pub provider_id: String,
}

/// One request to create an object, whose outcome was never learnt. It may yet take effect.
#[derive(Clone, Debug, PartialEq)]
pub struct LostCreate {
    pub address: Address,
    /// What state would hold of the object, but for its id.
    pub record: Record,
}

impl LostCreate {
    /// An older file holds only a kind and a token, and so cannot say where or how long to look.
    pub fn is_bare(&self) -> bool {
        self.record.provider.is_empty()
    }
}

impl State {
    /// The prefix that a stack of this name starts with.
    pub fn prefix_for(stack: &str, env: &EnvName) -> String {
        letter_first(&digest(format!("{stack}\n{env}"), 8))
    }

    /// Its key's holders, unless it has only a passphrase.
    pub fn keyring(&self) -> Option<&Keyring> {
        self.encryption.as_ref()?.keyring()
    }

    /// Notes how to get the key that it is written under from now on.
    pub fn set_key(&mut self, meta: &Meta) {
        let mut meta = meta.clone();
        if let Some(earlier) = &self.encryption {
            meta.keep_unknown_fields(earlier);
        }
        if let Some(keyring) = meta.keyring() {
            self.stack = Some(keyring.stack.clone());
            self.environment.clone_from(&keyring.environment);
        }
        self.encryption = Some(meta);
    }

    /// The record of the part's current object.
    pub fn current(&self, address: &Address) -> Option<&Record> {
        self.records.get(&RecordKey::current(address))
    }

    /// The records of the resource `id`, or of everything in the module `id`.
    pub fn within<'a>(
        &'a self,
        id: &'a ResourceId,
    ) -> impl Iterator<Item = (&'a RecordKey, &'a Record)> {
        let from = self.records.range(RecordKey::current(&Address::main(id))..);
        from.take_while(|(key, _)| key.address.resource.as_str().starts_with(id.as_str()))
            .filter(|(key, _)| key.address.resource.is_within(id.as_str()))
    }

    pub fn has_resource(&self, id: &ResourceId) -> bool {
        self.within(id).next().is_some_and(|(key, _)| key.address.resource == *id)
    }

    pub fn has_open_call(&self) -> bool {
        self.records.values().any(|record| !record.open_call.is_null())
    }

    pub fn uses_provider(&self, provider: &str) -> bool {
        self.records.values().any(|record| &*record.provider == provider)
    }

    /// Records a new object. One that is still at that address is kept, to be deleted, unless it
    /// has the new one's id: deleting it would delete the new one.
    pub fn supersede(&mut self, address: &Address, record: Record) {
        // The plan that led here has told of them, and nothing can search for them.
        self.lost_creates.retain(|lost| !lost.record.is_of_plugin() || lost.address != *address);
        let key = RecordKey::current(address);
        if let Some(old) = self.records.remove(&key).filter(|old| !old.has_id_of(&record)) {
            self.records.insert(old.superseded_key(address), old);
        }
        self.records.insert(key, record);
    }

    /// Forgets an object that lives on.
    pub fn retain(&mut self, key: &RecordKey) {
        if let Some(record) = self.records.remove(key) {
            self.retained.insert(Retained { kind: record.kind, provider_id: record.id });
        }
    }

    pub fn is_retained(&self, kind: &str, id: &str) -> bool {
        self.retained.contains(&Retained { kind: kind.to_owned(), provider_id: id.to_owned() })
    }

    /// Forgets these resources, whose objects live on.
    pub fn forget(&mut self, ids: &BTreeSet<ResourceId>) {
        self.records.retain(|key, _| !ids.contains(&key.address.resource));
        // A lost create can share its token with a forgotten object, and would bring that back.
        self.lost_creates.retain(|lost| !ids.contains(&lost.address.resource));
        // Nothing tells which of them went into a script or a URL, so all are kept.
        for generated in self.generated.values_mut() {
            generated.kept = true;
        }
    }

    pub fn note_lost_create(&mut self, address: Address, record: Record) {
        if self.lost_creates.len() >= MAX_LOST_CREATES {
            self.lost_creates.remove(0);
        }
        self.lost_creates.push(LostCreate { address, record });
    }

    /// Gives resources new ids, everywhere that state names them.
    pub fn rename(&mut self, renames: &BTreeMap<ResourceId, ResourceId>) {
        let rename = |address: &mut Address| {
            if let Some(new) = renames.get(&address.resource) {
                address.resource = new.clone();
            }
        };
        for (mut key, mut record) in std::mem::take(&mut self.records) {
            rename(&mut key.address);
            record.dependencies.iter_mut().for_each(rename);
            record.dependencies.sort();
            self.records.insert(key, record);
        }
        for lost in &mut self.lost_creates {
            rename(&mut lost.address);
            lost.record.dependencies.iter_mut().for_each(rename);
        }
    }

    /// Hands the generated secrets of the resource or module `from` to `to`, except those still `in_use`.
    pub fn move_generated(&mut self, from: &str, to: &ResourceId, in_use: impl Fn(&str) -> bool) {
        let inner =
            |key: &str| Some(format!("{to}/{}", key.strip_prefix(from)?.strip_prefix('/')?));
        let keys = self.generated.keys().filter(|key| !in_use(key));
        let moves: Vec<_> = keys.filter_map(|key| Some((key.clone(), inner(key)?))).collect();
        for (old, new) in moves {
            if !self.generated.contains_key(&new)
                && let Some(generated) = self.generated.remove(&old)
            {
                self.generated.insert(new, generated);
            }
        }
    }
}

//! State in memory. Its form on disk is in `format`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kyku::__private::{Address, EnvName};
use kyku::{Json, ResourceId};
use serde::{Deserialize, Serialize};

use crate::crypto::vault::Meta;
use crate::crypto::{digest, letter_first};
use crate::data::Data;

/// In a part's name, this starts the suffix of an object that awaits deletion beside its successor.
const SUPERSEDED: &str = "~superseded-";
const MAX_LOST_CREATES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub environment: String,
    /// What marks this stack's objects.
    pub prefix: String,
    pub encryption: Option<Meta>,
    /// By provider key.
    pub accounts: BTreeMap<String, AccountRecord>,
    pub records: BTreeMap<Address, Record>,
    pub outputs: BTreeMap<String, Data>,
    pub generated: BTreeMap<String, Generated>,
    /// Objects that were forgotten on purpose. They keep the mark, but are not strays.
    pub retained: BTreeSet<Retained>,
    pub lost_creates: Vec<LostCreate>,
    /// Fields of the file, and of its `metadata`, that this version does not know.
    pub extra: BTreeMap<String, Data>,
    pub extra_metadata: BTreeMap<String, Json>,
}

/// One cloud object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub type_name: Arc<str>,
    pub provider: Arc<str>,
    pub protect: bool,
    pub retain: bool,
    /// Empty in a file that was written without parts. Such a record is kept, and must be imported.
    pub kind: String,
    pub id: String,
    pub token: String,
    /// What was last applied.
    pub config: Data,
    pub attributes: BTreeMap<String, Data>,
    pub pins: Pins,
    pub dependencies: Vec<Address>,
    pub status: Status,
    /// It was imported, and its mark cannot be rewritten to say so.
    pub adopted: bool,
    /// While it is being created: the id of the object that it is to replace.
    pub supersedes: String,
    pub created_at: String,
    pub updated_at: String,
    pub extra: BTreeMap<String, Data>,
}

/// What was last under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    #[default]
    Ready,
    Creating,
    Updating,
    Deleting,
    /// A second object that a repeated create made. It was never in use.
    Twin,
}

pub type Pins = BTreeMap<String, Pin>;

/// What a portable value or a default name resolved to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub declared: String,
    pub resolved: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub version: u32,
    /// Random, and no function of the value. It tells values apart without the passphrase, across moves.
    pub serial: String,
    pub value: Data,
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

/// A create whose outcome was never learnt. An object that turns up with its token is a twin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostCreate {
    pub address: String,
    pub kind: String,
    pub token: String,
}

/// Whether this is the address of an object that awaits deletion beside its successor.
pub fn is_superseded(address: &Address) -> bool {
    address.part.as_ref().is_some_and(|part| part.contains(SUPERSEDED))
}

/// The address that a superseded object had; any other address itself.
pub fn current_of(address: &Address) -> Address {
    match address.part.as_ref().and_then(|part| part.split_once(SUPERSEDED)) {
        Some(("", _)) => Address::main(&address.resource),
        Some((part, _)) => Address::part(&address.resource, part),
        None => address.clone(),
    }
}

impl Record {
    /// Where this record goes when another takes `address`.
    pub fn superseded_address(&self, address: &Address) -> Address {
        let part = address.part.as_deref().unwrap_or_default();
        Address::part(
            &address.resource,
            &format!("{part}{SUPERSEDED}{}", digest(format!("{}{}", self.id, self.token), 8)),
        )
    }

    pub fn has_secret(&self) -> bool {
        self.attributes
            .values()
            .chain(self.extra.values())
            .chain([&self.config])
            .any(Data::has_secret)
    }
}

impl State {
    pub fn new(stack: &str, env: &EnvName) -> Self {
        let prefix = letter_first(&digest(format!("{stack}\n{env}"), 8));
        Self { environment: env.to_string(), prefix, ..Self::default() }
    }

    /// The records of the resource `id`, or of everything in the module `id`.
    pub fn within<'a>(
        &'a self,
        id: &'a ResourceId,
    ) -> impl Iterator<Item = (&'a Address, &'a Record)> {
        let from = self.records.range(Address::main(id)..);
        from.take_while(|(address, _)| address.resource.as_str().starts_with(id.as_str()))
            .filter(|(address, _)| address.resource.is_within(id.as_str()))
    }

    pub fn has_resource(&self, id: &ResourceId) -> bool {
        self.records
            .range(Address::main(id)..)
            .next()
            .is_some_and(|(address, _)| address.resource == *id)
    }

    /// Records a new object. One that is still at that address is kept, to be deleted.
    pub fn supersede(&mut self, address: &Address, record: Record) {
        if let Some(old) = self.records.insert(address.clone(), record) {
            self.records.insert(old.superseded_address(address), old);
        }
    }

    /// Forgets an object that lives on.
    pub fn retain(&mut self, address: &Address) {
        if let Some(record) = self.records.remove(address) {
            self.retained.insert(Retained { kind: record.kind, provider_id: record.id });
        }
    }

    pub fn note_lost_create(&mut self, address: &Address, record: &Record) {
        if self.lost_creates.len() >= MAX_LOST_CREATES {
            self.lost_creates.remove(0);
        }
        self.lost_creates.push(LostCreate {
            address: address.to_string(),
            kind: record.kind.clone(),
            token: record.token.clone(),
        });
    }

    /// Gives resources new ids, everywhere that state names them.
    pub fn rename(&mut self, renames: &BTreeMap<ResourceId, ResourceId>) {
        let renamed = |address: &Address| Address {
            resource: renames.get(&address.resource).unwrap_or(&address.resource).clone(),
            part: address.part.clone(),
        };
        let records = std::mem::take(&mut self.records).into_iter().map(|(address, mut record)| {
            record.dependencies = record.dependencies.iter().map(renamed).collect();
            record.dependencies.sort();
            (renamed(&address), record)
        });
        self.records = records.collect();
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

//! What state holds of one cloud object.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kyku::__private::Address;
use kyku::Json;
use kyku::provider::{KeyPath, Kind, Mark, Segment};
use serde::{Deserialize, Serialize};

use crate::crypto::digest;
use crate::data::Data;
use crate::keys::unite;
use crate::record_key::RecordKey;

/// The attributes by which providers that judge their own changes say where an id holds.
const PLACES: [&str; 5] = ["location", "namespace", "project", "region", "zone"];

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
    /// The token of its create.
    pub token: String,
    /// The token that its mark was given since, if any. It changes when the object gains a secret,
    /// so that an older state can tell that it does not know all that the object holds.
    pub later_token: Option<String>,
    /// What was last applied.
    pub config: Data,
    /// The configs of the updates that were sent since, and not seen to finish.
    pub attempts: Vec<Data>,
    /// Where the object once held a secret. A rollback outside Kyku can bring it back.
    pub former_secrets: SecretPaths,
    /// Whether the user marked a value of the config as plain, against its name.
    pub has_plain_marks: bool,
    pub attributes: BTreeMap<String, Data>,
    /// What a provider that judges its own changes needs back with the attributes. Null for any other.
    pub memory: Data,
    /// What finds the reply to a call that such a provider is still making for it, or else null.
    pub open_call: Data,
    pub pins: Pins,
    pub outlines: Outlines,
    /// What its `replace_on` came to when it was last applied.
    pub triggers: Triggers,
    /// How many edits it has had while another resource's `replace_on` named it.
    pub revision: u64,
    pub dependencies: Vec<Address>,
    /// It was made after its resource's parts of a lower stage. Zero if it has none.
    pub stage: u8,
    pub status: Status,
    /// It was imported, and its mark cannot be rewritten to say so.
    pub adopted: bool,
    /// It was imported with other values than are declared, which is no drift.
    pub imported: bool,
    /// Kyku stopped the machine for a change, and has not seen it run again.
    pub stopped: bool,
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
    /// Its delete was sent at `updated_at`, and may yet take effect.
    Deleting,
    /// A second object that a repeated create made. This state never used it.
    Twin,
    /// A create brought it back from an earlier delete, and was cut short before it set anything.
    Revived,
    /// Its provider made it and then failed, so it may be half made.
    Tainted,
}

/// By path: the text of each template in a config, with a cover over its secrets. Each is a secret.
pub type Outlines = BTreeMap<String, Data>;

/// Digests of the entries of `replace_on`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triggers {
    /// In their order. That of a secret is a secret.
    pub values: Vec<Data>,
    /// By id: that of the tokens and revisions of the resource's objects.
    pub resources: BTreeMap<String, String>,
}

pub type Pins = BTreeMap<String, Pin>;

/// What a portable value, a default name or a choice resolved to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub declared: String,
    pub resolved: String,
}

impl Record {
    /// Where this record goes when another takes `address`.
    pub fn superseded_key(&self, address: &Address) -> RecordKey {
        RecordKey::superseded(address, &digest(format!("{}{}", self.id, self.token), 8))
    }

    /// Whether the two name one object. Where ids are names, that can be so of two creates.
    pub fn has_id_of(&self, other: &Self) -> bool {
        let is_in_same_place =
            || PLACES.iter().all(|name| self.attributes.get(*name) == other.attributes.get(*name));
        self.id == other.id
            && self.kind == other.kind
            && self.provider == other.provider
            && (!self.is_of_plugin() || is_in_same_place())
    }

    /// Whether its provider judges its own changes.
    pub fn is_of_plugin(&self) -> bool {
        !self.memory.is_null()
    }

    /// The token that the object's mark should hold.
    pub fn mark_token(&self) -> &str {
        self.later_token.as_deref().unwrap_or(&self.token)
    }

    /// Whether the mark holds a token that this record gave the object.
    pub fn knows_token(&self, mark: &Mark) -> bool {
        !mark.token.is_empty() && (mark.token == self.token || mark.token == self.mark_token())
    }

    pub fn has_secret(&self) -> bool {
        let maps = [&self.attributes, &self.extra, &self.outlines].into_iter();
        let mut values =
            maps.flat_map(BTreeMap::values).chain(&self.attempts).chain(&self.triggers.values);
        [&self.config, &self.memory, &self.open_call].into_iter().any(Data::has_secret)
            || values.any(Data::has_secret)
    }

    /// Every place where the object holds a secret, or may.
    pub fn secret_paths(&self) -> SecretPaths {
        let mut paths = self.former_secrets.clone();
        for config in self.attempts.iter().chain([&self.config]) {
            paths.0.append(&mut SecretPaths::of(config).0);
        }
        paths
    }

    /// What was last applied, with all that an unfinished update may have added.
    pub fn possible_config(&self, kind: &Kind) -> Data {
        let mut config = self.config.clone();
        for attempt in &self.attempts {
            unite(kind, &KeyPath::default(), &mut config, attempt);
        }
        config
    }

    /// The attributes that are not secret, for a provider's calls.
    pub fn plain_attributes(&self) -> BTreeMap<String, Json> {
        let plain = self.attributes.iter().filter(|(_, data)| !data.has_secret());
        plain.map(|(name, data)| (name.clone(), data.reveal_known())).collect()
    }
}

/// Places in a config, as JSON Pointers with `*` for any position in a list, since items move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SecretPaths(BTreeSet<String>);

impl SecretPaths {
    /// Where `config` has secrets.
    pub fn of(config: &Data) -> Self {
        if !config.has_secret() {
            return Self::default();
        }
        let secrets = config.leaves().into_iter().filter(|(_, leaf)| leaf.has_secret());
        Self(secrets.map(|(path, _)| pointer(&path)).collect())
    }

    pub fn insert(&mut self, path: &KeyPath) {
        self.0.insert(pointer(path));
    }

    pub fn add(&mut self, mut others: Self) {
        self.0.append(&mut others.0);
    }

    /// What `path` has in common with the paths that differ from it only in their positions.
    pub fn place_of(path: &KeyPath) -> String {
        pointer(path)
    }

    pub fn contains(&self, path: &KeyPath) -> bool {
        !self.0.is_empty() && self.0.contains(&pointer(path))
    }

    /// Whether the value at `path` is one of these, holds one, or lies inside one.
    pub fn touches(&self, path: &KeyPath) -> bool {
        let path = pointer(path);
        self.0.iter().any(|secret| is_within(secret, &path) || is_within(&path, secret))
    }

    /// Those that do not lie at or inside one of `others`.
    pub fn outside(mut self, others: &Self) -> Self {
        self.0.retain(|path| !others.0.iter().any(|other| is_within(path, other)));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn pointer(path: &KeyPath) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Segment::Index(_) => "/*".to_owned(),
    };
    path.segments().iter().map(step).collect()
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_path_covers_every_position_and_what_is_around_it() {
        let mut paths = SecretPaths::default();
        paths.insert(&KeyPath::dotted("env").index(0).key("value"));
        assert!(paths.touches(&KeyPath::dotted("env").index(3).key("value")));
        assert!(paths.touches(&KeyPath::dotted("env").index(3).key("value").key("inner")));
        assert!(paths.touches(&KeyPath::dotted("env")));
        assert!(!paths.touches(&KeyPath::dotted("env").index(0).key("name")));
        assert!(!paths.touches(&KeyPath::dotted("environment")));

        let mut everywhere = SecretPaths::default();
        everywhere.insert(&KeyPath::default());
        assert!(paths.clone().outside(&everywhere).is_empty());
        assert_eq!(everywhere.clone().outside(&paths), everywhere);
    }
}

//! A value as the engine holds it: JSON in which leaves may be secret or not yet known.

use std::collections::BTreeMap;
use std::fmt;

use crate::provider::{KeyPath, Segment};
use crate::{Error, Json};

/// How deeply a value may nest. Well inside the JSON parser's own limit, so that whatever is
/// stored can be read again.
pub const MAX_DEPTH: usize = 64;

/// What is shown in place of a secret, of what may be one, and of an unknown value.
pub const ENCRYPTED: &str = "[encrypted]";
pub const REDACTED: &str = "[redacted]";
pub const UNKNOWN: &str = "(known after apply)";

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// Null, a boolean, a number or text.
    Plain(Json),
    List(Vec<Data>),
    Map(BTreeMap<String, Data>),
    Secret(Box<Hidden>),
    /// Known after apply.
    Unknown {
        secret: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hidden {
    pub content: Content,
    /// A hash of how it was put together, secrets left out. Two different origins mean an edit,
    /// even when neither value can be read.
    pub origin: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Clear(Json),
    /// Ciphertext, in a run that has no key.
    Sealed(String),
    /// It cannot be had in this run, for this reason.
    Missing(Missing),
}

/// What a run would need in order to read a secret.
#[derive(Clone, Debug, PartialEq)]
pub enum Missing {
    Variable(String),
    /// A stored secret that is not set.
    Stored(String),
    Passphrase,
    OtherStack,
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Missing {
    pub fn error(&self) -> Error {
        match self {
            Self::Variable(name) => Error::new(format!("the secret `{name}` is not set, or is empty"))
                .help(format!("set the environment variable {name}")),
            Self::Stored(name) => Error::new(format!("the secret `{name}` is not stored in this environment"))
                .help(format!("run `secret set {name}`, with the same `--env`")),
            Self::Passphrase => Error::new("an encrypted value is needed, and there is no passphrase or key for it")
                .help("set KYKU_PASSPHRASE or KYKU_IDENTITY, or give --passphrase-file"),
            Self::OtherStack => Error::new("another stack's secret output is needed, and no passphrase or key of this run opens it")
                .help("run `keys add` for your key in that stack, or name the variable that holds its passphrase with `.passphrase_from_env(..)`, and set it"),
        }
    }
}

impl Default for Data {
    fn default() -> Self {
        Self::Plain(Json::Null)
    }
}

impl From<Json> for Data {
    fn from(json: Json) -> Self {
        match json {
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(entries) => {
                Self::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
            scalar => Self::Plain(scalar),
        }
    }
}

impl Data {
    pub fn secret(content: Content, origin: Option<String>) -> Self {
        Self::Secret(Box::new(Hidden { content, origin }))
    }

    /// The JSON with secrets in the clear, if all of it can be had.
    pub fn reveal(&self) -> Option<Json> {
        Some(match self {
            Self::List(items) => {
                Json::Array(items.iter().map(Self::reveal).collect::<Option<_>>()?)
            }
            Self::Map(entries) => Json::Object(
                entries
                    .iter()
                    .map(|(key, value)| Some((key.clone(), value.reveal()?)))
                    .collect::<Option<_>>()?,
            ),
            leaf => leaf.clear()?.clone(),
        })
    }

    /// Like [`reveal`](Self::reveal), leaving out what cannot be had.
    pub fn reveal_known(&self) -> Json {
        match self {
            Self::List(items) => items.iter().map(Self::reveal_known).collect(),
            Self::Map(entries) => {
                let known =
                    entries.iter().filter(|(_, value)| !value.is_leaf() || value.clear().is_some());
                Json::Object(
                    known.map(|(key, value)| (key.clone(), value.reveal_known())).collect(),
                )
            }
            leaf => leaf.clear().cloned().unwrap_or_default(),
        }
    }

    /// Like [`reveal`](Self::reveal), with null for what cannot be had.
    pub fn reveal_or_null(&self) -> Json {
        match self {
            Self::List(items) => items.iter().map(Self::reveal_or_null).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), value.reveal_or_null())).collect()
            }
            leaf => leaf.clear().cloned().unwrap_or_default(),
        }
    }

    /// A leaf's value, whether plain or secret.
    pub fn clear(&self) -> Option<&Json> {
        match self {
            Self::Plain(json) => Some(json),
            Self::Secret(hidden) => match &hidden.content {
                Content::Clear(json) => Some(json),
                Content::Sealed(_) | Content::Missing(_) => None,
            },
            Self::List(_) | Self::Map(_) | Self::Unknown { .. } => None,
        }
    }

    pub fn is_leaf(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Map(_))
    }

    /// Whether it is a list or an object with nothing in it.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            _ => false,
        }
    }

    /// The entries, if it is an object.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        let entries = match self {
            Self::Map(entries) => Some(entries),
            _ => None,
        };
        entries.into_iter().flatten()
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Plain(Json::Null))
    }

    /// The first answer that `test` gives for a leaf.
    fn find_leaf<T>(&self, test: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        match self {
            Self::List(items) => items.iter().find_map(|item| item.find_leaf(test)),
            Self::Map(entries) => entries.values().find_map(|value| value.find_leaf(test)),
            leaf => test(leaf),
        }
    }

    pub fn has_secret(&self) -> bool {
        self.find_leaf(&|leaf| {
            matches!(leaf, Self::Secret(_) | Self::Unknown { secret: true }).then_some(())
        })
        .is_some()
    }

    pub fn has_unknown(&self) -> bool {
        self.find_leaf(&|leaf| matches!(leaf, Self::Unknown { .. }).then_some(())).is_some()
    }

    /// Why a secret in it cannot be read, if one cannot.
    pub fn missing(&self) -> Option<Missing> {
        self.find_leaf(&|leaf| match leaf {
            Self::Secret(hidden) => match &hidden.content {
                Content::Clear(_) => None,
                Content::Sealed(_) => Some(Missing::Passphrase),
                Content::Missing(missing) => Some(missing.clone()),
            },
            _ => None,
        })
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Map(entries) => 1 + entries.values().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    pub fn child(&self, segment: &Segment) -> Option<&Self> {
        match (self, segment) {
            (Self::Map(entries), Segment::Key(key)) => entries.get(key),
            (Self::List(items), Segment::Index(index)) => items.get(*index),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Map(entries) => entries.get(key),
            _ => None,
        }
    }

    pub fn at(&self, path: &KeyPath) -> Option<&Self> {
        path.segments().iter().try_fold(self, Self::child)
    }

    /// Sets or removes the value at `path`, making objects on the way. A list is never grown or shrunk.
    pub fn set(&mut self, path: &[Segment], value: Option<Self>) {
        let Some((first, rest)) = path.split_first() else {
            *self = value.unwrap_or_default();
            return;
        };
        if self.is_null() && value.is_some() && matches!(first, Segment::Key(_)) {
            *self = Self::Map(BTreeMap::new());
        }
        match (self, first) {
            (Self::Map(entries), Segment::Key(key)) if value.is_none() && rest.is_empty() => {
                entries.remove(key);
            }
            (Self::Map(entries), Segment::Key(key))
                if value.is_some() || entries.contains_key(key) =>
            {
                entries.entry(key.clone()).or_default().set(rest, value);
            }
            (Self::List(items), Segment::Index(index)) => {
                if let Some(item) = items.get_mut(*index) {
                    item.set(rest, value);
                }
            }
            _ => {}
        }
    }

    /// A copy without the entries that are `left_out`, nor the objects that this empties.
    pub fn without(&self, path: &KeyPath, left_out: &impl Fn(&KeyPath) -> bool) -> Option<Self> {
        match self {
            Self::Map(entries) if !entries.is_empty() => {
                let kept = entries.iter().filter_map(|(key, value)| {
                    Some((key.clone(), value.without(&path.key(key), left_out)?))
                });
                Some(kept.collect::<BTreeMap<_, _>>())
                    .filter(|kept| !kept.is_empty())
                    .map(Self::Map)
            }
            _ if left_out(path) => None,
            Self::List(items) => Some(Self::List(
                items
                    .iter()
                    .enumerate()
                    .filter_map(|(index, item)| item.without(&path.index(index), left_out))
                    .collect(),
            )),
            other => Some(other.clone()),
        }
    }

    /// Marks the ciphertext in another stack's output as one that this run cannot open.
    pub fn close_foreign(&mut self) {
        match self {
            Self::List(items) => items.iter_mut().for_each(Self::close_foreign),
            Self::Map(entries) => entries.values_mut().for_each(Self::close_foreign),
            Self::Secret(hidden) if matches!(hidden.content, Content::Sealed(_)) => {
                hidden.content = Content::Missing(Missing::OtherStack)
            }
            _ => {}
        }
    }

    /// What stands for a value that must not be shown.
    pub fn redacted() -> Self {
        Self::secret(Content::Missing(Missing::Passphrase), None)
    }

    /// Each leaf, with its path.
    pub fn leaves(&self) -> Vec<(KeyPath, &Self)> {
        let (mut leaves, mut open) = (Vec::new(), vec![(KeyPath::default(), self)]);
        while let Some((path, data)) = open.pop() {
            match data {
                Self::List(items) => {
                    let each = items.iter().enumerate().rev();
                    open.extend(each.map(|(index, item)| (path.index(index), item)));
                }
                Self::Map(entries) => {
                    open.extend(entries.iter().rev().map(|(key, value)| (path.key(key), value)));
                }
                leaf => leaves.push((path, leaf)),
            }
        }
        leaves
    }

    /// The text of each plain leaf.
    pub fn plain_texts(&self) -> Vec<&str> {
        let plain = self.leaves().into_iter().filter(|(_, leaf)| matches!(leaf, Self::Plain(_)));
        plain.filter_map(|(_, leaf)| leaf.clear()?.as_str()).collect()
    }

    /// The value of each secret that can be read.
    pub fn secrets(&self) -> Vec<&Json> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::secrets).collect(),
            Self::Map(entries) => entries.values().flat_map(Self::secrets).collect(),
            Self::Secret(_) => self.clear().into_iter().collect(),
            Self::Plain(_) | Self::Unknown { .. } => Vec::new(),
        }
    }

    /// A copy with null in place of each secret.
    pub fn without_secrets(&self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(Self::without_secrets).collect()),
            Self::Map(entries) => Self::Map(
                entries.iter().map(|(key, value)| (key.clone(), value.without_secrets())).collect(),
            ),
            Self::Secret(_) => Self::default(),
            other => other.clone(),
        }
    }

    /// Adds the entries of `other` that this lacks, at every depth of objects.
    pub fn fill_from(&mut self, other: &Self) {
        let (Self::Map(entries), Self::Map(others)) = (self, other) else {
            return;
        };
        for (key, other) in others {
            entries
                .entry(key.clone())
                .and_modify(|entry| entry.fill_from(other))
                .or_insert_with(|| other.clone());
        }
    }
}

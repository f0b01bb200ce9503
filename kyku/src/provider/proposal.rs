//! A planned create or update, which a cloud is asked about before anything is changed.

use super::{KeyPath, Kind, Mark, Neighbour, Object};
use crate::{Error, Json};

/// What [`Api::check`](super::Api::check) is asked about.
#[non_exhaustive]
pub struct Proposal<'a> {
    /// The object's kind.
    pub kind: &'static Kind,
    /// The part's whole body, less the values that are not known yet or cannot be decrypted.
    pub config: &'a Json,
    /// The keys that an update changes. `None` for a create or a replace.
    pub changed: Option<&'a [KeyPath]>,
    /// The object that is updated or replaced.
    pub observed: Option<&'a Object>,
    /// What else it takes to try the request out, for a kind that has a [dry run](Kind::dry_run).
    pub dry_run: Option<DryRun<'a>>,
}

/// The surroundings of a request that is only tried.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct DryRun<'a> {
    /// The mark that the object will have.
    pub mark: &'a Mark,
    /// What was last applied. Null for a create.
    pub previous: &'a Json,
    /// Where the body lacks a value, for not being known yet or for being encrypted.
    pub missing: &'a [KeyPath],
    /// Where the body has a secret.
    pub secrets: &'a [KeyPath],
    /// What the object holds now that may be a secret.
    pub held_secrets: &'a [&'a Json],
    /// The provider's objects that the plan creates or updates.
    pub coming: &'a [Neighbour],
    /// Those that it deletes, in a replace too.
    pub going: &'a [Neighbour],
    /// Whether it depends, directly or not, on another resource that the plan changes.
    pub follows_change: bool,
}

impl<'a> DryRun<'a> {
    #[doc(hidden)]
    pub fn new(mark: &'a Mark, previous: &'a Json) -> Self {
        Self {
            mark,
            previous,
            missing: &[],
            secrets: &[],
            held_secrets: &[],
            coming: &[],
            going: &[],
            follows_change: false,
        }
    }
}

impl<'a> Proposal<'a> {
    #[doc(hidden)]
    pub fn new(
        kind: &'static Kind,
        config: &'a Json,
        changed: Option<&'a [KeyPath]>,
        observed: Option<&'a Object>,
    ) -> Self {
        Self { kind, config, changed, observed, dry_run: None }
    }

    /// The value at these dotted keys, if it is known and the cloud is about to be sent it. An
    /// update sends only what changes: a size that is no longer sold must not block another edit.
    pub fn sends(&self, keys: &str) -> Option<&'a Json> {
        let path = KeyPath::dotted(keys);
        path.find(self.config).filter(|json| self.changes(&path) && !json.is_null())
    }

    /// Whether the value at `path` is new, or lies in or around one that is.
    pub fn changes(&self, path: &KeyPath) -> bool {
        let overlaps = |changed: &KeyPath| {
            changed.segments().starts_with(path.segments())
                || path.segments().starts_with(changed.segments())
        };
        self.changed.is_none_or(|changed| changed.iter().any(overlaps))
    }
}

/// The answer of [`Api::check`](super::Api::check).
#[derive(Debug)]
#[non_exhaustive]
pub enum Checked {
    /// Nothing that the cloud can be asked stands against it.
    Passed,
    /// The cloud would refuse it, for this reason. The plan fails.
    Refused(Error),
    /// Only a new object can have the change. The plan fails, and names the `--replace` to use.
    NeedsReplace(Error),
    /// The same, and the declaration asks for a replace in that case. The plan has one.
    Replace(Error),
    /// Nothing stands against it, and the plan says this besides.
    Previewed(Preview),
}

impl Checked {
    /// It cannot be tried yet, for this reason. The plan says so, and goes on.
    pub fn unchecked(why: impl Into<String>) -> Self {
        Self::Previewed(Preview { unchecked: Some(why.into()), ..Preview::default() })
    }
}

/// What a dry run showed, beyond the declared keys.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Preview {
    /// Why some or all of it could not be tried.
    pub unchecked: Option<String>,
    /// What else the call does.
    pub notes: Vec<String>,
    /// What changes among the objects that this one is made of.
    pub contents: Vec<ContentChange>,
    /// A key that the plan leaves out, as `contents` says it better: the digest of a chart.
    pub explains: Option<KeyPath>,
}

/// A change to an object that a part is made of, such as one that a chart renders.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContentChange {
    /// The object's kind and name.
    pub name: String,
    /// What happens to it.
    pub action: ContentAction,
    /// For an update, each key that changes.
    pub fields: Vec<ContentField>,
}

impl ContentChange {
    /// The object of this name has this action.
    pub fn new(name: impl Into<String>, action: ContentAction, fields: Vec<ContentField>) -> Self {
        Self { name: name.into(), action, fields }
    }
}

/// What happens to an object that a part is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContentAction {
    /// It is made.
    Create,
    /// It is changed in place.
    Update,
    /// It is deleted.
    Delete,
}

/// One key of a [`ContentChange`]. The provider hides what it knows to be secret. The engine then
/// hides what looks so by its name or content.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContentField {
    /// The key.
    pub path: KeyPath,
    /// Its value now.
    pub old: ContentValue,
    /// Its value afterwards.
    pub new: ContentValue,
}

impl ContentField {
    /// The key at `path` goes from `old` to `new`.
    pub fn new(path: KeyPath, old: ContentValue, new: ContentValue) -> Self {
        Self { path, old, new }
    }
}

/// One side of a [`ContentField`].
#[derive(Clone, Debug, PartialEq)]
pub enum ContentValue {
    /// The key is not there.
    Absent,
    /// It may be a secret.
    Hidden,
    /// It has this value.
    Shown(Json),
}

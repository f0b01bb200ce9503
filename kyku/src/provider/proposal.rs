//! A planned create or update, which a cloud is asked about before anything is deleted.

use super::{KeyPath, Kind, Object};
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
}

impl<'a> Proposal<'a> {
    #[doc(hidden)]
    pub fn new(
        kind: &'static Kind,
        config: &'a Json,
        changed: Option<&'a [KeyPath]>,
        observed: Option<&'a Object>,
    ) -> Self {
        Self { kind, config, changed, observed }
    }

    /// The value at these dotted keys, if it is known and the cloud is about to be sent it. An
    /// update sends only what changes: a size that is no longer sold must not block another edit.
    pub fn sends(&self, keys: &str) -> Option<&'a Json> {
        let path = KeyPath::dotted(keys);
        let overlaps = |changed: &KeyPath| {
            changed.segments().starts_with(path.segments())
                || path.segments().starts_with(changed.segments())
        };
        let is_sent = self.changed.is_none_or(|changed| changed.iter().any(overlaps));
        path.find(self.config).filter(|json| is_sent && !json.is_null())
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
}

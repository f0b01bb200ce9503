//! A cloud object, as observed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::Mark;
use crate::Json;

/// What the cloud says about one object.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Object {
    /// The cloud's id. It is what users give to `import`.
    pub id: String,
    /// Its settings, in the shape of the part's body and without Kyku's mark. Keys that were not
    /// declared are ignored, and none of this is stored.
    pub config: Json,
    /// Its [attributes](super::Attribute). One that is left out keeps its stored value.
    pub attributes: BTreeMap<String, Json>,
    /// The attributes that are secret this time, though their kind does not say so.
    pub secrets: BTreeSet<String>,
    /// Its mark, whichever stack's that is.
    pub mark: Option<Mark>,
    /// Whether it is ready.
    pub health: Health,
    /// Anything else that the provider wants back in its decisions and calls: a power state, a
    /// fingerprint. Never stored or shown.
    pub facts: Json,
    /// Whether this came from a list that tells too little, so that a direct read must follow.
    pub partial: bool,
}

/// Whether an object is ready.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Health {
    /// It can be used.
    #[default]
    Ready,
    /// It is on its way, in these words.
    Pending(String),
    /// It will not become ready by itself, for this reason.
    Failed(String),
}

impl Object {
    /// A ready, unmarked object.
    pub fn new(id: impl Into<String>, config: Json) -> Self {
        Self { id: id.into(), config, ..Self::default() }
    }

    /// Adds an attribute.
    #[must_use]
    pub fn attribute(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.attributes.insert(name.to_owned(), value.into());
        self
    }

    /// Sets the mark.
    #[must_use]
    pub fn mark(self, mark: Option<Mark>) -> Self {
        Self { mark, ..self }
    }

    /// Sets the health.
    #[must_use]
    pub fn health(self, health: Health) -> Self {
        Self { health, ..self }
    }

    /// Sets the facts.
    #[must_use]
    pub fn facts(self, facts: Json) -> Self {
        Self { facts, ..self }
    }

    /// Says that a direct read must follow.
    #[must_use]
    pub fn partial(self) -> Self {
        Self { partial: true, ..self }
    }
}

/// Settings and attributes may hold secrets, so they are left out.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object")
            .field("id", &self.id)
            .field("health", &self.health)
            .finish_non_exhaustive()
    }
}

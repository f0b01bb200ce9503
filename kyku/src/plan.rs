//! A plan, as a policy or a program reads it. Nothing in it is secret.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Json, ResourceId};

/// What a plan does to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Action {
    /// It is made.
    Create,
    /// It is changed in place.
    Update,
    /// It is deleted and made again, in either order.
    Replace,
    /// It is deleted.
    Delete,
    /// It is taken out of state, and left as it is.
    Forget,
    /// Only what state says of it changes.
    Record,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What an apply would do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The environment.
    pub env: String,
    /// Each resource that changes.
    pub changes: Vec<Change>,
}

/// What happens to one resource.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Its id.
    pub id: ResourceId,
    /// Its type, such as `Vm`.
    pub type_name: String,
    /// Its provider's name in state.
    pub provider: String,
    /// What happens to it as a whole.
    pub action: Action,
    /// Whether a cloud object is deleted. An update can delete one of a resource's parts, and a
    /// replace under `retain` deletes nothing.
    pub deletes: bool,
    /// Whether one that holds data is.
    pub loses_data: bool,
    /// The fields that change, in all of its parts.
    pub fields: Vec<FieldChange>,
}

/// One value that changes. A secret reads `"[encrypted]"`, and what a cloud will choose
/// `"(known after apply)"`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FieldChange {
    /// The address of its part: the resource's id, or `id#part`.
    pub address: String,
    /// The portable field, or else the native key.
    pub name: String,
    /// The native key.
    pub path: String,
    /// What it is now, or null.
    pub old: Json,
    /// What it will be, or null.
    pub new: Json,
    /// Whether this change takes a new object.
    pub forces_replace: bool,
}

impl Plan {
    /// What happens to the resource `id`, if anything does.
    pub fn change(&self, id: &str) -> Option<&Change> {
        self.changes.iter().find(|change| change.id.as_str() == id)
    }
}

impl Change {
    #[doc(hidden)]
    pub fn new(id: ResourceId, action: Action) -> Self {
        Self {
            id,
            type_name: String::new(),
            provider: String::new(),
            action,
            deletes: false,
            loses_data: false,
            fields: Vec::new(),
        }
    }

    /// An error that names this resource, and its line if it is still declared.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).on(&self.id)
    }
}

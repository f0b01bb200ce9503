//! The `--json` documents, written from the outside: they share no type with the engine.

#![allow(missing_docs, reason = "each field is the document's key of the same name")]

use serde::Deserialize;
use serde_json::Value;

/// What `plan --json` and `apply --json` print.
#[derive(Clone, Debug, Deserialize)]
pub struct Plan {
    pub environment: String,
    pub sandbox: bool,
    pub summary: Summary,
    pub changes: Vec<Change>,
    pub strays: Vec<Value>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Summary {
    pub create: usize,
    pub update: usize,
    pub replace: usize,
    pub delete: usize,
}

/// What happens to one resource.
#[derive(Clone, Debug, Deserialize)]
pub struct Change {
    pub id: String,
    #[serde(rename = "type")]
    pub resource_type: String,
    pub provider: String,
    pub action: String,
    pub parts: Vec<PartChange>,
}

/// What happens to one cloud object.
#[derive(Clone, Debug, Deserialize)]
pub struct PartChange {
    pub address: String,
    pub kind: String,
    pub action: String,
    pub fields: Vec<FieldChange>,
    pub unchecked: Option<String>,
}

/// What happens to one key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldChange {
    pub path: String,
    pub field: Option<String>,
    pub old: Value,
    pub new: Value,
    pub drift: bool,
    pub forces_replace: bool,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Warning {
    pub message: String,
    pub resource: Option<String>,
    pub location: Option<String>,
    pub help: Option<String>,
}

/// An entry of `state list --json`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: String,
    #[serde(rename = "type")]
    pub resource_type: String,
    pub provider: String,
    pub provider_id: Option<String>,
}

impl Plan {
    /// What happens to the resource `id`, if anything does.
    pub fn change(&self, id: &str) -> Option<&Change> {
        self.changes.iter().find(|change| change.id == id)
    }

    /// The action on the resource `id`, if there is one.
    pub fn action(&self, id: &str) -> Option<&str> {
        self.change(id).map(|change| change.action.as_str())
    }

    /// Each changing resource's id and action, in order of id.
    pub fn actions(&self) -> Vec<(&str, &str)> {
        let mut actions: Vec<_> = self
            .changes
            .iter()
            .map(|change| (change.id.as_str(), change.action.as_str()))
            .collect();
        actions.sort_unstable();
        actions
    }

    /// Each changing part's address and action.
    pub fn parts(&self) -> Vec<(&str, &str)> {
        let parts = self.changes.iter().flat_map(|change| &change.parts);
        parts.map(|part| (part.address.as_str(), part.action.as_str())).collect()
    }

    /// The changing keys of every part of the resource `id`.
    pub fn fields(&self, id: &str) -> Vec<&FieldChange> {
        self.change(id)
            .iter()
            .flat_map(|change| &change.parts)
            .flat_map(|part| &part.fields)
            .collect()
    }
}

//! What commands report. These types are the `--json` documents, so their fields only ever grow.
//! Every value in them is safe to show.

mod build;

use std::collections::BTreeMap;
use std::fmt;

use kyku::provider::Kind;
use kyku::{Error, Json};
use serde::{Deserialize, Serialize};

use crate::crypto::mask::{ENCRYPTED, mask};
use crate::data::Data;
use crate::plan::diff::{Difference, Effect};
use crate::plan::names::{field_of, name_of};
use crate::refresh::Stray;

pub const UNKNOWN: &str = "(known after apply)";
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub environment: String,
    pub sandbox: bool,
    pub prefix: String,
    /// Whether the environment has no state yet.
    pub is_new: bool,
    pub other_environments: Vec<String>,
    pub summary: Summary,
    pub changes: Vec<Change>,
    pub output_changes: Vec<OutputChange>,
    pub uncompared_secrets: Vec<UncomparedSecret>,
    pub strays: Vec<StrayObject>,
    pub warnings: Vec<Problem>,
    /// After an apply, the stack's outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<BTreeMap<String, Json>>,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.output_changes.is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Summary {
    pub create: usize,
    pub update: usize,
    pub replace: usize,
    pub delete: usize,
}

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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub provider: String,
    pub action: Action,
    pub moved_from: Option<String>,
    /// Whether it deletes something that holds data.
    pub loses_data: bool,
    pub parts: Vec<PartChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartChange {
    pub address: String,
    pub kind: String,
    pub action: Action,
    pub provider_id: Option<String>,
    pub create_before_destroy: bool,
    pub note: Option<String>,
    pub fields: Vec<FieldChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldChange {
    /// The key in the cloud's request.
    pub path: String,
    /// The portable field that it carries.
    pub field: Option<String>,
    /// What the user calls it: the one or the other.
    pub name: String,
    pub old: Json,
    pub new: Json,
    pub drift: bool,
    pub forces_replace: bool,
    pub permanent: bool,
    pub note: Option<String>,
}

impl FieldChange {
    pub fn new(kind: &Kind, difference: &Difference) -> Self {
        let [old, new] = [&difference.old, &difference.new]
            .map(|side| side.as_ref().map(|data| shown(data, ENCRYPTED)).unwrap_or_default());
        Self {
            path: difference.path.to_string(),
            field: field_of(kind, &difference.path).map(str::to_owned),
            name: name_of(kind, &difference.path),
            old,
            new,
            drift: difference.drift,
            forces_replace: difference.effect == Effect::Replace,
            permanent: difference.one_way,
            note: difference.note.as_deref().map(mask),
        }
    }

    /// Whether it is the same change. A run that knows more secrets masks more of a value.
    pub fn is_like(&self, other: &Self) -> bool {
        let same = |a: &Json, b: &Json| {
            a == b
                || [a, b]
                    .iter()
                    .any(|json| json.as_str().is_some_and(|text| text.contains(ENCRYPTED)))
        };
        self.path == other.path && same(&self.old, &other.old) && same(&self.new, &other.new)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct OutputChange {
    pub name: String,
    pub action: Action,
    pub old: Json,
    pub new: Json,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UncomparedSecret {
    pub address: String,
    pub path: String,
    pub could_replace: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StrayObject {
    pub provider: String,
    pub kind: String,
    pub provider_id: String,
    /// Its id, as its tag has it.
    pub tag: String,
}

impl StrayObject {
    pub fn new(stray: &Stray) -> Self {
        let (provider, kind) = (stray.provider.to_string(), stray.kind.name.to_owned());
        Self {
            provider,
            kind,
            provider_id: stray.object.id.clone(),
            tag: stray.marked_id().to_owned(),
        }
    }
}

/// An error or a warning.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub message: String,
    pub resource: Option<String>,
    pub location: Option<String>,
    pub help: Option<String>,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        Self {
            message: mask(error.message()),
            resource: error.resource().map(ToString::to_string),
            location: error
                .location()
                .map(|location| format!("{}:{}", location.file(), location.line())),
            help: error.next_step().map(mask),
        }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub imported: Vec<ImportedPart>,
    /// Declared parts that were not found. The next apply creates them.
    pub missing: Vec<String>,
    /// Generated secrets that had to be made anew, and that the imported objects do not have.
    pub lost_secrets: Vec<String>,
    /// Objects with this stack's tag that match no single declaration.
    pub strays: Vec<StrayObject>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportedPart {
    pub address: String,
    pub kind: String,
    pub provider_id: String,
    pub differences: Vec<FieldChange>,
    /// Fields that the cloud does not tell, which are taken as declared.
    pub unchecked: Vec<String>,
}

/// The value with `cover` in place of each secret.
pub fn shown(data: &Data, cover: &str) -> Json {
    match data {
        Data::Plain(Json::String(text)) => mask(text).into(),
        Data::Plain(json) => json.clone(),
        Data::List(items) => items.iter().map(|item| shown(item, cover)).collect(),
        Data::Map(entries) => {
            entries.iter().map(|(key, value)| (key.clone(), shown(value, cover))).collect()
        }
        Data::Secret(_) | Data::Unknown { secret: true } => cover.into(),
        Data::Unknown { secret: false } => UNKNOWN.into(),
    }
}

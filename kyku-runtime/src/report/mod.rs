//! What commands report. These types are the `--json` documents, so their fields only ever grow.
//! Every value in them is safe to show.

mod build;
mod contents;
mod lines;
mod typed;

use std::collections::BTreeMap;

use kyku::provider::Kind;
use kyku::{Error, Json, ResourceId};
use serde::Serialize;

use crate::crypto::mask::{ENCRYPTED, mask, mask_sparing, mask_strong};
use crate::data::Data;
use crate::diff::{Difference, Effect};
use crate::event::Verb;
use crate::keys::names::{field_of, name_of};
use crate::observed::Stray;
use crate::plan::Action;

pub use crate::data::{REDACTED, UNKNOWN};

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

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    #[serde(skip)]
    pub resource: ResourceId,
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub provider: String,
    pub action: Action,
    pub moved_from: Option<String>,
    /// Whether it deletes something that holds data.
    pub loses_data: bool,
    /// Whether it deletes any object.
    pub deletes: bool,
    pub parts: Vec<PartChange>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PartChange {
    pub address: String,
    pub kind: String,
    pub action: Action,
    pub provider_id: Option<String>,
    pub create_before_destroy: bool,
    pub note: Option<String>,
    pub fields: Vec<FieldChange>,
    /// The address that the object had, if this declaration has taken it over from another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    /// Why its dry run could not be made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// What changes among the objects that it is made of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contents: Vec<ContentChange>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ContentChange {
    pub name: String,
    pub action: Action,
    pub fields: Vec<FieldChange>,
}

#[derive(Clone, Debug, Serialize)]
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
    /// For text with secrets in it: the lines that change, with a cover over each secret.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LineChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LineChange {
    pub action: Action,
    pub text: String,
}

impl FieldChange {
    pub fn new(kind: &Kind, difference: &Difference) -> Self {
        let new = difference.new.as_ref().map(|data| shown(data, ENCRYPTED)).unwrap_or_default();
        let old = match &difference.old {
            // Anyone may have put any secret there. A word of the declared value is shown anyway.
            Some(observed) if difference.is_observed => {
                let plain: Vec<_> = difference.new.iter().flat_map(Data::plain_texts).collect();
                masked(observed, ENCRYPTED, &|text| mask_sparing(text, &plain))
            }
            Some(applied) => shown(applied, ENCRYPTED),
            None => Json::Null,
        };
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
            lines: Vec::new(),
        }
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
#[non_exhaustive]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// The id of the resource that it concerns.
    pub resource: Option<String>,
    /// Where that is declared, as `file:line`.
    pub location: Option<String>,
    /// What to do next.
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

/// How far an apply got that failed.
#[derive(Default, Serialize)]
pub struct Tally {
    pub done: Vec<TallyEntry>,
    pub failed: Vec<TallyEntry>,
    pub skipped: Vec<TallyEntry>,
}

#[derive(Serialize)]
pub struct TallyEntry {
    pub address: String,
    pub action: Verb,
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
    masked(data, cover, &mask_strong)
}

fn masked(data: &Data, cover: &str, mask: &dyn Fn(&str) -> String) -> Json {
    match data {
        Data::Plain(Json::String(text)) => mask(text).into(),
        Data::Plain(json) => json.clone(),
        Data::List(items) => items.iter().map(|item| masked(item, cover, mask)).collect(),
        Data::Map(entries) => {
            entries.iter().map(|(key, value)| (key.clone(), masked(value, cover, mask))).collect()
        }
        Data::Secret(_) | Data::Unknown { secret: true } => cover.into(),
        Data::Unknown { secret: false } => UNKNOWN.into(),
    }
}

//! What operations give back.

use std::collections::BTreeMap;
use std::fmt;

use kyku::Json;
use kyku::plan::Change;
use serde::{Serialize, Serializer};

use super::Problem;
use crate::record_key::RecordKey;
use crate::report::{REDACTED, Report, shown};
use crate::saved::SavedPlan;
use crate::state::Record;
use crate::ui;

/// What [`Engine::apply`](super::Engine::apply) would do. It prints as `plan` does, and serializes
/// as `plan --json`.
pub struct Plan {
    report: Report,
    changes: Vec<Change>,
    pub(super) approved: SavedPlan,
}

impl Plan {
    pub(super) fn new(report: Report, approved: SavedPlan) -> Self {
        Self { changes: report.typed().changes, report, approved }
    }

    /// Whether no resource and no output changes.
    pub fn is_empty(&self) -> bool {
        self.report.is_empty()
    }

    /// Each resource that changes.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// What is amiss, and stops nothing.
    pub fn warnings(&self) -> &[Problem] {
        &self.report.warnings
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ui::plan::unstyled(&self.report))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.report.serialize(serializer)
    }
}

/// What an apply did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applied {
    /// Each resource that changed.
    pub changes: Vec<Change>,
    /// The stack's outputs, with `"[redacted]"` for each secret.
    pub outputs: BTreeMap<String, Json>,
    /// What is amiss, and stopped nothing.
    pub warnings: Vec<Problem>,
}

impl Applied {
    pub(super) fn new(report: Report) -> Self {
        let changes = report.typed().changes;
        Self { changes, outputs: report.outputs.unwrap_or_default(), warnings: report.warnings }
    }
}

/// One cloud object, as state holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its resource's id, or `id#part`.
    pub address: String,
    /// Its resource's type, such as `Vm`.
    pub type_name: String,
    /// Its provider's name in state.
    pub provider: String,
    /// The cloud's id for it.
    pub provider_id: String,
    /// What the cloud has told of it, with `"[redacted]"` for each secret.
    pub attributes: BTreeMap<String, Json>,
}

impl Object {
    pub(super) fn new(key: &RecordKey, record: &Record) -> Self {
        let attributes = record.attributes.iter();
        Self {
            address: key.to_string(),
            type_name: record.type_name.to_string(),
            provider: record.provider.to_string(),
            provider_id: record.id.clone(),
            attributes: attributes.map(|(name, it)| (name.clone(), shown(it, REDACTED))).collect(),
        }
    }
}

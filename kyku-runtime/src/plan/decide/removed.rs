//! The step for an object that is no longer wanted.

use kyku::Result;
use kyku::provider::{KeyPath, Kind, OnChange};

use crate::data::Data;
use crate::eval::{Basis, Pending};
use crate::plan::{Inputs, Old, Reason, Step, StepAction};
use crate::record_key::RecordKey;
use crate::state::{Record, Status};

pub(super) fn step(
    inputs: Inputs<'_>,
    pending: &Pending,
    key: &RecordKey,
    record: &Record,
) -> Result<Step> {
    let node = inputs.program.node(&key.address).filter(|node| node.kind.name == record.kind);
    let declared =
        node.and_then(|node| inputs.evaluator(pending).body(node, Basis::Existing(record)).ok());
    let kind = inputs.program.kind_of(key, record)?;
    let mut old = old(kind, record, declared.as_ref().map(|body| &body.config));
    old.forgotten = inputs.observed.gone.contains_key(key);
    let reason = if old.forgotten {
        Some(Reason::GoneAlready)
    } else if record.status == Status::Twin {
        Some(Reason::Twin)
    } else {
        key.is_superseded().then_some(Reason::Leftover)
    };
    Ok(Step { action: StepAction::Delete, reason, old: Some(old), ..Step::idle(key.clone(), None) })
}

/// A local key such as `on_delete` counts as it is `declared` now, with no apply in between.
pub(super) fn old(kind: &'static Kind, record: &Record, declared: Option<&Data>) -> Old {
    let mut config = record.possible_config(kind);
    for key in kind.keys.iter().filter(|key| matches!(key.on_change, Some(OnChange::Record))) {
        let path = KeyPath::dotted(key.pattern);
        let value = declared.and_then(|declared| declared.at(&path));
        match value {
            Some(value) if !value.has_unknown() => config.set(path.segments(), Some(value.clone())),
            _ => config.set(path.segments(), record.config.at(&path).cloned()),
        }
    }
    Old { kind, record: record.clone(), config, forgotten: false }
}

//! Steps in the sandbox, where a kind's shape stands in for its provider.

use kyku::provider::Kind;
use kyku::provider::plugin::{Held, Shape};

use super::change::settle;
use super::judge::with_changed;
use crate::data::Data;
use crate::plan::Step;
use crate::shaped;
use crate::state::Record;

pub(super) fn created(kind: &Kind, shape: &dyn Shape, mut record: Record) -> Record {
    let config = record.config.clone();
    let attributes = shape.simulated(&config, &record.token);
    let object = Held { attributes, memory: record.memory.clone() };
    record.supersedes.clear();
    settle(kind, &mut record, &config, &object);
    record
}

pub(super) fn update(
    kind: &Kind,
    shape: &dyn Shape,
    record: &mut Record,
    step: &Step,
    config: &Data,
) {
    let mut object = shaped::held(record);
    let simulated = shape.simulated(config, &record.token);
    object.attributes = with_changed(&object.attributes, &simulated, &step.differences);
    settle(kind, record, config, &object);
}

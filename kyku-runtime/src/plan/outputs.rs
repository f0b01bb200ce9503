//! What a plan changes of the stack's outputs.

use std::collections::{BTreeMap, BTreeSet};

use kyku::Result;
use kyku::provider::{KeyPath, Kind};

use super::Inputs;
use crate::crypto::sensitive::conceal_named;
use crate::data::Data;
use crate::diff::{Match, same};
use crate::eval::Pending;

pub struct OutputChange {
    pub name: String,
    pub old: Option<Data>,
    pub new: Option<Data>,
}

pub(super) fn changes(inputs: Inputs<'_>, pending: &Pending) -> Result<Vec<OutputChange>> {
    if inputs.options.is_partial() {
        return Ok(Vec::new());
    }
    let stored = &inputs.state.outputs;
    let declared = if inputs.options.destroy {
        BTreeMap::new()
    } else {
        inputs.evaluator(pending).outputs()?
    };
    let mut changes = Vec::new();
    for name in declared.keys().chain(stored.keys()).collect::<BTreeSet<_>>() {
        let (mut old, new) = (stored.get(name).cloned(), declared.get(name).cloned());
        if let (Some(old), Some(new)) = (&mut old, &new) {
            // What is secret for its name alone may have been stored before that name counted.
            if new.has_secret() {
                conceal_named(name, old, &[]);
            }
            if !differ(old, new) {
                continue;
            }
            // One that has become a secret may be the same value as before.
            if new.has_secret() && !old.has_secret() {
                *old = Data::redacted();
            }
        }
        changes.push(OutputChange { name: name.clone(), old, new });
    }
    Ok(changes)
}

fn differ(old: &Data, new: &Data) -> bool {
    static OUTPUT: Kind = Kind::new("output");
    old.has_secret() != new.has_secret()
        || same(&OUTPUT, &KeyPath::default(), old, new) == Match::Differs
}

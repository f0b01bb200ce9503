//! Deciding what happens to each part.

mod declared;
mod removed;
mod triggers;

use std::collections::{BTreeSet, HashSet};

use futures_util::future::join_all;
use kyku::Result;

use super::{Inputs, Judge, Step};
use crate::eval::Pending;
use crate::program::Program;
use crate::record_key::RecordKey;

/// The steps for all that is not `left_out`, and the attributes that they change.
pub(super) async fn steps(
    inputs: Inputs<'_>,
    judge: &dyn Judge,
    left_out: &BTreeSet<RecordKey>,
) -> Result<(Vec<Step>, Pending)> {
    let Inputs { program, state, observed, options, .. } = inputs;
    let (mut steps, mut pending) = (Vec::new(), Pending::new());
    // Those that a `replace_on` names.
    let mut changing = HashSet::new();
    let layers = if options.destroy { Vec::new() } else { layers(program) };
    for mut layer in layers {
        layer.retain(|at| !left_out.contains(&RecordKey::current(&program.nodes[*at].address)));
        let each = layer.iter().map(|at| declared::step(inputs, judge, &pending, &changing, *at));
        for step in join_all(each).await {
            if let Some(changes) = &step.changes {
                pending.insert(step.key.address.clone(), changes.clone());
            }
            let id = &step.key.address.resource;
            if (step.action.creates() || step.is_edit()) && program.is_watched(id) {
                changing.insert(id.clone());
            }
            steps.push(step);
        }
    }
    steps.sort_by_key(|step| step.node);
    for (key, record) in state.records.iter().chain(&observed.gone) {
        let is_managed = program.node(&key.address).is_some_and(|it| !program.part(it).lookup);
        let is_wanted = is_managed && !key.is_superseded() && !options.destroy;
        if !is_wanted && !left_out.contains(key) {
            steps.push(removed::step(inputs, &pending, key, record)?);
        }
    }
    Ok((steps, pending))
}

/// The positions of the parts, in groups that each depend only on earlier groups.
fn layers(program: &Program) -> Vec<Vec<usize>> {
    let mut depths: Vec<usize> = Vec::with_capacity(program.nodes.len());
    let mut layers: Vec<Vec<usize>> = Vec::new();
    for (position, node) in program.nodes.iter().enumerate() {
        let needed = node.needs.parts.iter().filter_map(|it| depths.get(program.position(it)?));
        let depth = needed.max().map_or(0, |deepest| deepest + 1);
        depths.push(depth);
        match layers.get_mut(depth) {
            Some(layer) => layer.push(position),
            None => layers.push(vec![position]),
        }
    }
    layers
}

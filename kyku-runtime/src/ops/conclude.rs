//! The end of a run: the stack's outputs, and dropping what nothing needs any more.

use std::collections::{BTreeSet, HashSet};

use kyku::__private::Address;
use kyku::Result;

use crate::crypto::mask;
use crate::diff::{Sides, diff};
use crate::eval::{Basis, Evaluator, Known};
use crate::program::{Needs, Node, Program};
use crate::shaped;
use crate::state::{State, Status};

/// How much of what is declared a run has applied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Complete,
    /// All of it was planned, and some was not done.
    Failed,
    /// Only a selection was planned, or nothing at all.
    Partial,
}

/// `existed` holds the parts that state had when the run began.
pub(super) fn conclude(
    program: &Program,
    state: &mut State,
    known: &Known,
    existed: &HashSet<Address>,
    is_destroy: bool,
    extent: Extent,
) -> Result<()> {
    if extent != Extent::Partial {
        state.outputs.retain(|name, _| program.output_needs.contains_key(name));
    }
    if extent != Extent::Complete {
        follow_sources(program, state, known, existed, is_destroy, extent);
        return Ok(());
    }
    prune(program, state, is_destroy);
    if is_destroy {
        state.outputs.clear();
        state.terraform_data.clear();
        return Ok(());
    }
    for (name, value) in Evaluator::new(program, state, known).telling(mask::remember).outputs()? {
        if let Some(missing) = value.missing() {
            return Err(missing.error().context(format!("the output {name:?}")));
        }
        if !value.has_unknown() {
            state.outputs.insert(name, value);
        }
    }
    Ok(())
}

fn prune(program: &Program, state: &mut State, is_destroy: bool) {
    // An object that was left running may still have one of these as its password.
    let may_be_held =
        !state.retained.is_empty() || state.records.keys().any(|it| it.is_superseded());
    if !may_be_held {
        let is_declared = |key: &String| !is_destroy && program.generated.contains_key(key);
        state.generated.retain(|key, secret| secret.kept || is_declared(key));
    }
    let lost = state.lost_creates.iter().map(|lost| &lost.record);
    let in_use: BTreeSet<_> = state.records.values().chain(lost).map(|it| &*it.provider).collect();
    state.accounts.retain(|key, _| in_use.contains(key.as_str()));
}

/// After an incomplete run, an output changes only with what it comes from.
fn follow_sources(
    program: &Program,
    state: &mut State,
    known: &Known,
    existed: &HashSet<Address>,
    is_destroy: bool,
    extent: Extent,
) {
    for (name, needs) in &program.output_needs {
        // Whoever reads it must not be sent to an address that someone else may have by now.
        if needs.parts.iter().any(|part| existed.contains(part) && state.current(part).is_none()) {
            state.outputs.remove(name);
            continue;
        }
        // An edit of the output itself waits for a plan that shows it.
        let has_source =
            !(needs.parts.is_empty() && needs.sources.is_empty() && needs.generated.is_empty());
        let may_change =
            has_source || extent == Extent::Failed || !state.outputs.contains_key(name);
        let evaluator = Evaluator::new(program, state, known).telling(mask::remember);
        let is_applied = |node: &Node| is_applied(program, state, &evaluator, node);
        if !is_destroy
            && may_change
            && program.nodes.iter().filter(|node| must_hold(node, needs)).all(is_applied)
            && let Ok(value) = evaluator.output(name)
            && value.reveal().is_some()
        {
            state.outputs.insert(name.clone(), value);
        }
    }
}

/// Whether an output with these needs is true only once the part is as declared: it repeats the
/// part's declaration, or gives a secret that the part is given.
fn must_hold(node: &Node, output: &Needs) -> bool {
    output.declarations.contains(&node.address.resource)
        || node.needs.generated.iter().any(|secret| output.generated.contains(secret))
        || node.needs.variables.iter().any(|name| output.variables.contains(name))
}

fn is_applied(program: &Program, state: &State, evaluator: &Evaluator<'_>, node: &Node) -> bool {
    if program.part(node).lookup {
        return true;
    }
    let Some(record) = state.current(&node.address) else { return false };
    let Ok(body) = evaluator.body(node, Basis::Existing(record)) else { return false };
    let ignore_changes = &program.owner(node).lifecycle.ignore_changes;
    let declared = &shaped::as_recorded(node.kind, body.config);
    let sides = Sides { kind: node.kind, declared, record, observed: None, ignore_changes };
    let found = diff(&sides);
    record.status == Status::Ready && !found.changes_object() && found.refusals.is_empty()
}

//! `--target` and `--exclude`.

use std::collections::BTreeSet;

use kyku::Error;

use super::{Half, Task};
use crate::errors::{Errors, Outcome};
use crate::plan::options::covers;
use crate::plan::{Inputs, Options, Step};
use crate::record_key::RecordKey;

/// A misspelt name would select nothing, or exclude nothing.
pub(in crate::plan) fn check_names(inputs: Inputs<'_>) -> Outcome<()> {
    let Inputs { program, state, observed, options, .. } = inputs;
    let is_declared =
        |name: &str| program.nodes.iter().any(|it| covers(name, &RecordKey::current(&it.address)));
    let is_stored =
        |name: &str| state.records.keys().chain(observed.gone.keys()).any(|key| covers(name, key));
    let mut errors = Vec::new();
    for (flag, names, may_be_stored) in [
        ("--target", &options.targets, true),
        ("--exclude", &options.excludes, true),
        ("--replace", &options.replace, false),
    ] {
        for name in names {
            if !(is_declared(name) || (may_be_stored && is_stored(name))) {
                let error = Error::new(format!("{flag} names `{name}`, which is not in the stack"));
                errors.push(error.help(program.suggest(name)));
            }
        }
    }
    Errors::check(errors)
}

/// The steps that no target needs, and those that need an excluded one.
pub(in crate::plan) fn left_out(
    options: &Options,
    steps: &[Step],
    tasks: &[Task],
) -> BTreeSet<RecordKey> {
    // The halves of a step are selected together. A barrier is a vertex of its own, after the steps.
    let vertex = |task: usize| match tasks[task].half {
        Half::Barrier => steps.len() + task,
        Half::Forward | Half::Remove | Half::Gate => tasks[task].step,
    };
    let mut needs = vec![Vec::new(); steps.len() + tasks.len()];
    let mut needed_by = needs.clone();
    for (position, task) in tasks.iter().enumerate() {
        for wait in task.after.iter().filter(|wait| wait.is_needed) {
            let (earlier, later) = (vertex(wait.task), vertex(position));
            needs[later].push(earlier);
            needed_by[earlier].push(later);
        }
    }
    let targeted = reach(steps, &options.targets, &needs);
    let excluded = reach(steps, &options.excludes, &needed_by);
    let is_left_out = |position: &usize| {
        excluded.contains(position) || !(options.targets.is_empty() || targeted.contains(position))
    };
    (0..steps.len()).filter(is_left_out).map(|position| steps[position].key.clone()).collect()
}

/// The steps that `names` cover, and all that `edges` lead to from those.
fn reach(steps: &[Step], names: &[String], edges: &[Vec<usize>]) -> BTreeSet<usize> {
    let is_named = |position: &usize| names.iter().any(|name| covers(name, &steps[*position].key));
    let mut open: Vec<_> = (0..steps.len()).filter(is_named).collect();
    let mut seen = BTreeSet::new();
    while let Some(position) = open.pop() {
        if seen.insert(position) {
            open.extend(&edges[position]);
        }
    }
    seen
}

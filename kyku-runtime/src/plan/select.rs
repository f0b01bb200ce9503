//! `--target`, `--exclude` and `--replace`.

use std::collections::BTreeSet;

use kyku::__private::Address;
use kyku::Error;

use super::{Inputs, Plan, Task};
use crate::errors::{Errors, Outcome};
use crate::program::Node;

/// Whether `name` is the part's address, its resource, or a module around it.
fn covers(name: &str, address: &Address) -> bool {
    address.resource.is_within(name) || (name.contains('#') && address.to_string() == name)
}

pub(super) fn check_names(inputs: Inputs<'_>) -> Outcome<()> {
    let Inputs { context, state, survey, options, .. } = inputs;
    let declared = || context.program.nodes.iter().map(|node| &node.address);
    let flags = [
        ("--target", &options.targets),
        ("--exclude", &options.excludes),
        ("--replace", &options.replace),
    ];
    let named =
        flags.into_iter().flat_map(|(flag, names)| names.iter().map(move |name| (flag, name)));
    let unknown = named.filter(|(flag, name)| {
        let stored =
            state.records.keys().chain(survey.gone.keys()).filter(|_| *flag != "--replace");
        !declared().chain(stored).any(|address| covers(name, address))
    });
    Errors::check(
        unknown
            .map(|(flag, name)| {
                Error::new(format!("{flag} names `{name}`, which is not in the stack"))
                    .help(context.program.suggest(name))
            })
            .collect(),
    )
}

/// A resource is replaced through its main part, and its other parts follow as they need to.
pub(super) fn is_to_replace(inputs: Inputs<'_>, node: &Node) -> bool {
    let is_main = || {
        node.address.part.is_none()
            || inputs
                .context
                .program
                .owner(node)
                .parts
                .iter()
                .all(|(address, _)| address.part.is_some())
    };
    inputs
        .options
        .replace
        .iter()
        .any(|name| covers(name, &node.address) && (name.contains('#') || is_main()))
}

/// The parts that no target needs, and those that need an excluded one.
pub(super) fn left_out(inputs: Inputs<'_>, plan: &Plan, tasks: &[Task]) -> BTreeSet<Address> {
    let (mut needs, mut needed_by) =
        (vec![Vec::new(); plan.steps.len()], vec![Vec::new(); plan.steps.len()]);
    for task in tasks {
        for earlier in
            task.after.iter().filter(|edge| edge.must_succeed).map(|edge| &tasks[edge.task])
        {
            needs[task.step].push(earlier.step);
            needed_by[earlier.step].push(task.step);
        }
    }
    let reach = |names: &[String], edges: &[Vec<usize>]| {
        let mut reached: Vec<_> = plan
            .steps
            .iter()
            .map(|step| names.iter().any(|name| covers(name, &step.address)))
            .collect();
        let mut open: Vec<_> = (0..reached.len()).filter(|step| reached[*step]).collect();
        while let Some(step) = open.pop() {
            open.extend(
                edges[step].iter().filter(|next| !std::mem::replace(&mut reached[**next], true)),
            );
        }
        reached
    };
    let (targets, excludes) = (&inputs.options.targets, &inputs.options.excludes);
    let (wanted, excluded) = (reach(targets, &needs), reach(excludes, &needed_by));
    let steps = plan.steps.iter().zip(wanted.into_iter().zip(excluded));
    steps
        .filter(|(_, (wanted, excluded))| *excluded || !(*wanted || targets.is_empty()))
        .map(|(step, _)| step.address.clone())
        .collect()
}

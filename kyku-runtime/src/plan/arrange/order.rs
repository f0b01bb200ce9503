//! The order of a plan's tasks. Where the links form a cycle, the weakest in it give way.

use std::collections::{BTreeSet, HashSet};

use kyku::Error;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::rules::{Layout, Link, Strength};
use super::{Half, Task, Wait, stages};
use crate::plan::{Inputs, Step};

pub(super) fn tasks(inputs: Inputs<'_>, steps: &mut [Step]) -> Vec<Task> {
    let mut layout = Layout::new(steps);
    let between_stages = stages::links(inputs, steps, &mut layout);
    let mut dropped = HashSet::new();
    loop {
        let mut links = layout.links(inputs, steps);
        links.extend(&between_stages);
        links.retain(|link| !dropped.contains(link));
        let (hard, yielding): (Vec<_>, Vec<_>) = weakest_in_cycles(layout.tasks.len(), &links)
            .into_iter()
            .partition(|weakest| weakest.iter().all(|link| link.strength == Strength::Hard));
        if yielding.is_empty() {
            // A hard cycle fails its own steps only, so that a selection without them still applies.
            for cycle in hard {
                refuse(&layout.tasks, steps, &cycle);
            }
            for Link { earlier, later, strength } in links {
                let must_succeed =
                    strength != Strength::Courtesy && layout.tasks[earlier].half != Half::Gate;
                let wait = Wait { task: earlier, must_succeed, is_needed: must_succeed };
                layout.tasks[later].after.push(wait);
            }
            return layout.tasks;
        }
        for link in yielding.into_iter().flatten() {
            let [earlier, later] = [link.earlier, link.later].map(|task| layout.tasks[task].step);
            if link.strength == Strength::Flippable {
                steps[later].create_first();
            } else if dropped.insert(link) && link.strength == Strength::Firm {
                let user = &steps[earlier].key.address;
                let warning = Error::new(format!(
                    "no order lets `{user}` go or move away first, so the cloud may refuse this step"
                ))
                .help("to be safe, remove what ties the two in one apply, and make this change in the next");
                steps[later].warnings.push(warning);
            }
        }
    }
}

/// For each cycle, the links of the least strength that it has.
fn weakest_in_cycles(tasks: usize, links: &[Link]) -> Vec<Vec<Link>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(tasks, links.len());
    for _ in 0..tasks {
        graph.add_node(());
    }
    for link in links {
        graph.add_edge(NodeIndex::new(link.earlier), NodeIndex::new(link.later), ());
    }
    let components = kosaraju_scc(&graph);
    let mut component_of = vec![0; tasks];
    for (number, members) in components.iter().enumerate() {
        for task in members {
            component_of[task.index()] = number;
        }
    }
    let mut cycles = vec![Vec::new(); components.len()];
    for link in links.iter().filter(|it| component_of[it.earlier] == component_of[it.later]) {
        cycles[component_of[link.later]].push(*link);
    }
    cycles.retain(|cycle| !cycle.is_empty());
    for cycle in &mut cycles {
        let least = cycle.iter().map(|link| link.strength).min();
        cycle.retain(|link| Some(link.strength) == least);
    }
    cycles
}

/// Fails the first step of a hard cycle. A selection has all of its steps or none.
fn refuse(tasks: &[Task], steps: &mut [Step], cycle: &[Link]) {
    let tasks = cycle.iter().map(|link| &tasks[link.later]);
    let members: BTreeSet<_> =
        tasks.filter(|task| task.half != Half::Barrier).map(|task| task.step).collect();
    let names: Vec<_> = members.iter().map(|step| format!("`{}`", steps[*step].key)).collect();
    let error = Error::new(format!(
        "the changes to {} have no order in which each step can succeed: one needs a name that another still has",
        names.join(", ")
    ))
    .help("give one of them a name that nothing has and apply that; then give it the name that you want");
    if let Some(first) = members.first() {
        steps[*first].error.get_or_insert(error);
    }
}

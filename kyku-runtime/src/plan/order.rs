//! The order of a plan's work.
//!
//! A step has a forward half, a removing half, or both. Each reason for one to come before another
//! is an edge of some strength. Where the edges form a cycle, the weakest in it give way.

use std::collections::{HashMap, HashSet};

use kyku::provider::Marking;
use kyku::{Error, Result};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Action, Inputs, Plan, Step, identity};
use crate::data::Data;
use crate::eval::{Choice, World};
use crate::state::{Pins, current_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Forward,
    Remove,
    /// Does nothing. The creates of a kind wait for it, and it waits for that kind's deletes.
    Gate,
}

pub struct Task {
    pub step: usize,
    pub half: Half,
    pub after: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub task: usize,
    /// Otherwise it only has to be over.
    pub must_succeed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// A delete frees a range, a name or a quota that a create of its kind may want.
    Courtesy,
    /// An object's users move away before it goes, though the cloud would allow otherwise.
    Soft,
    /// A replace deletes first, and could as well create first.
    Flippable,
    /// The cloud is expected to refuse the other order.
    Firm,
    Hard,
}

/// The later task, the earlier one, and how much that matters.
type Link = (usize, usize, Strength);

pub(super) fn tasks(inputs: Inputs<'_>, plan: &mut Plan) -> Result<Vec<Task>> {
    let mut beside = HashMap::new();
    for (index, step) in
        plan.steps.iter_mut().enumerate().filter(|(_, step)| step.action == Action::Replace)
    {
        let is_asked = step.node.is_some_and(|node| {
            inputs
                .context
                .program
                .owner(&inputs.context.program.nodes[node])
                .lifecycle
                .create_before_destroy
        });
        match body_beside_old(inputs, step) {
            Some(body) if is_asked => (step.action, step.body) = (Action::ReplaceBeside, body),
            Some(body) => drop(beside.insert(index, body)),
            None if is_asked && step.address.part.is_none() && !step.relocates => {
                let error = Error::new(
                    "`create_before_destroy` needs the old and the new object side by side, and they would have the same name",
                );
                step.error.get_or_insert(error.help(
                    "change `name` too, leave it to Kyku, or remove `create_before_destroy`",
                ));
            }
            None => {}
        }
    }
    let mut order = Order::new(inputs, &plan.steps);
    let mut dropped = HashSet::new();
    loop {
        let mut links = order.links(&plan.steps, &beside);
        links.retain(|link| !dropped.contains(&(link.0, link.1, link.2 as u8)));
        let weakest = weakest_in_cycles(order.tasks.len(), &links);
        if weakest.is_empty() {
            for (later, task, strength) in links {
                let must_succeed =
                    strength != Strength::Courtesy && order.tasks[task].half != Half::Gate;
                order.tasks[later].after.push(Edge { task, must_succeed });
            }
            order.warn_of_shared_names(plan);
            return Ok(order.tasks);
        }
        for (later, earlier, strength) in weakest {
            let index = order.tasks[later].step;
            let step = &mut plan.steps[index];
            match (strength, beside.get(&index)) {
                (Strength::Hard, _) => {
                    let error =
                        Error::new("these changes have no order in which each step can succeed")
                            .help("make them in two applies, or give the new object another name");
                    return Err(inputs.context.program.blame(&step.address, error));
                }
                (Strength::Flippable, Some(body)) => {
                    (step.action, step.body) = (Action::ReplaceBeside, body.clone())
                }
                _ => drop(dropped.insert((later, earlier, strength as u8))),
            }
        }
    }
}

/// The request for a new object that can exist beside the step's old one, if there is such.
fn body_beside_old(inputs: Inputs<'_>, step: &Step) -> Option<Data> {
    let (program, record) = (inputs.context.program, inputs.state.records.get(&step.address)?);
    let node = program
        .nodes
        .get(step.node?)
        .filter(|node| node.kind.marking != Marking::Parent && !step.relocates)?;
    // The two differ only in a default name, which is random for an object beside another.
    let world = World::new(program, inputs.state, &inputs.survey.known);
    let [alone, beside] =
        [false, true].map(|beside| world.body(node, &Pins::new(), Choice::planned(beside)).ok());
    let mut body = step.body.clone();
    blur(&mut body, &alone?.config, &beside?.config);
    let new = identity(&program.owner(node).provider, node.kind, &body);
    (new.is_none() || new != identity(&record.provider, step.old.as_ref()?.kind, &record.config))
        .then_some(body)
}

/// Makes `body` unknown wherever `a` and `b` differ.
fn blur(body: &mut Data, a: &Data, b: &Data) {
    match (body, a, b) {
        (_, a, b) if a == b => {}
        (Data::Map(entries), ..) => {
            for (key, entry) in entries {
                a.get(key).zip(b.get(key)).into_iter().for_each(|(a, b)| blur(entry, a, b));
            }
        }
        (Data::List(items), Data::List(a), Data::List(b)) => {
            items.iter_mut().zip(a.iter().zip(b)).for_each(|(item, (a, b))| blur(item, a, b))
        }
        (other, ..) => *other = Data::Unknown { secret: other.has_secret() },
    }
}

/// In each cycle, the links of the least strength that it has.
fn weakest_in_cycles(tasks: usize, links: &[Link]) -> Vec<Link> {
    let mut graph = DiGraph::<(), ()>::with_capacity(tasks, links.len());
    (0..tasks).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(
        links.iter().map(|(later, earlier, _)| (NodeIndex::new(*later), NodeIndex::new(*earlier))),
    );
    let mut component = vec![0; tasks];
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|task| component[task.index()] = number);
    }
    let in_cycles =
        || links.iter().filter(|(later, earlier, _)| component[*later] == component[*earlier]);
    let mut least = HashMap::new();
    for (later, _, strength) in in_cycles() {
        least
            .entry(component[*later])
            .and_modify(|least: &mut Strength| *least = (*least).min(*strength))
            .or_insert(*strength);
    }
    in_cycles()
        .filter(|(later, _, strength)| least.get(&component[*later]) == Some(strength))
        .copied()
        .collect()
}

struct Order<'a> {
    inputs: Inputs<'a>,
    tasks: Vec<Task>,
    /// The task of each step's two halves.
    forward: Vec<Option<usize>>,
    remove: Vec<Option<usize>>,
    /// The gate that each removing step opens, and each creating step waits at.
    gates: HashMap<(&'a str, &'static str), usize>,
}

impl<'a> Order<'a> {
    fn new(inputs: Inputs<'a>, steps: &[Step]) -> Self {
        let mut order = Self {
            inputs,
            tasks: Vec::new(),
            forward: Vec::new(),
            remove: Vec::new(),
            gates: HashMap::new(),
        };
        for (index, step) in steps.iter().enumerate() {
            let forward = step.node.map(|_| order.add(index, Half::Forward));
            let remove = step.old.as_ref().map(|_| order.add(index, Half::Remove));
            order.forward.push(forward);
            order.remove.push(remove);
            if let (Action::Delete, Some(old), Some(record)) =
                (step.action, &step.old, inputs.state.records.get(&step.address))
                && !order.gates.contains_key(&(&*record.provider, old.kind.name))
            {
                let gate = order.add(index, Half::Gate);
                order.gates.insert((&record.provider, old.kind.name), gate);
            }
        }
        order
    }

    fn add(&mut self, step: usize, half: Half) -> usize {
        self.tasks.push(Task { step, half, after: Vec::new() });
        self.tasks.len() - 1
    }

    fn links(&self, steps: &[Step], can_flip: &HashMap<usize, Data>) -> Vec<Link> {
        let (program, state) = (self.inputs.context.program, self.inputs.state);
        let forward_of: HashMap<_, _> = steps
            .iter()
            .zip(&self.forward)
            .filter_map(|(step, task)| Some((&step.address, (*task)?)))
            .collect();
        let mut removing: HashMap<_, Vec<_>> = HashMap::new();
        for (step, task) in steps.iter().zip(&self.remove) {
            removing
                .entry(current_of(&step.address))
                .or_default()
                .extend(task.map(|task| (step, task)));
        }
        let mut links: Vec<_> = self
            .shared_names(steps)
            .map(|(create, remove)| (create, remove, Strength::Hard))
            .collect();
        for (index, step) in steps.iter().enumerate() {
            let (forward, remove) = (self.forward[index], self.remove[index]);
            let mut link = |later: Option<usize>, earlier: Option<usize>, strength| {
                links.extend(later.zip(earlier).map(|(later, earlier)| (later, earlier, strength)))
            };
            if let Some(node) = step.node.and_then(|node| program.nodes.get(node)) {
                node.needs.parts.iter().for_each(|needed| {
                    link(forward, forward_of.get(needed).copied(), Strength::Hard)
                });
                let provider = &*program.owner(node).provider;
                link(
                    forward.filter(|_| step.action.creates()),
                    self.gates.get(&(provider, node.kind.name)).copied(),
                    Strength::Hard,
                );
                let cluster = program
                    .settings_needs
                    .get(provider)
                    .into_iter()
                    .flat_map(|needs| &needs.parts)
                    .filter(|_| step.relocates);
                cluster
                    .for_each(|part| link(forward_of.get(part).copied(), remove, Strength::Firm));
            }
            match step.action {
                Action::Replace => link(
                    forward,
                    remove,
                    if can_flip.contains_key(&index) {
                        Strength::Flippable
                    } else {
                        Strength::Hard
                    },
                ),
                Action::ReplaceBeside => link(remove, forward, Strength::Hard),
                _ => {}
            }
            let Some(record) = state.records.get(&step.address) else { continue };
            if let (Action::Delete, Some(old)) = (step.action, &step.old) {
                link(
                    self.gates.get(&(&*record.provider, old.kind.name)).copied(),
                    remove,
                    Strength::Courtesy,
                );
                // What is left over from a replace goes only once its successor is ready.
                link(remove, forward_of.get(&current_of(&step.address)).copied(), Strength::Soft);
            }
            for (used, its_removal) in
                record.dependencies.iter().filter_map(|address| removing.get(address)).flatten()
            {
                let is_held = used.old.as_ref().is_some_and(|old| old.kind.held_while_used);
                link(Some(*its_removal), remove, Strength::Firm);
                match (is_held, used.action) {
                    (true, _) => link(
                        Some(*its_removal),
                        forward.filter(|_| remove.is_none()),
                        Strength::Firm,
                    ),
                    (false, Action::Replace) => {}
                    (false, _) => link(
                        Some(*its_removal),
                        forward.filter(|_| remove.is_none()),
                        Strength::Soft,
                    ),
                }
            }
        }
        links
    }

    /// Each create that needs the name of another step's old object, with the task that frees it.
    fn shared_names<'s>(&'s self, steps: &'s [Step]) -> impl Iterator<Item = (usize, usize)> + 's {
        let (program, state) = (self.inputs.context.program, self.inputs.state);
        let freed = steps.iter().zip(&self.remove).filter_map(|(step, task)| {
            let (old, record) = (step.old.as_ref()?, state.records.get(&step.address)?);
            Some((identity(&record.provider, old.kind, &record.config)?, (*task)?))
        });
        let freed: HashMap<_, _> = freed.collect();
        let takers = steps
            .iter()
            .zip(&self.forward)
            .filter(|(step, _)| step.action.creates() || step.action == Action::Update);
        takers.filter_map(move |(step, task)| {
            let node = program.nodes.get(step.node?).filter(|_| !freed.is_empty())?;
            let remove =
                *freed.get(&identity(&program.owner(node).provider, node.kind, &step.body)?)?;
            Some(((*task)?, remove))
                .filter(|(task, remove)| self.tasks[*task].step != self.tasks[*remove].step)
        })
    }

    fn warn_of_shared_names(&self, plan: &mut Plan) {
        let pairs = self.shared_names(&plan.steps).map(|(create, remove)| {
            [create, remove].map(|task| &plan.steps[self.tasks[task].step])
        });
        let renamed = pairs.filter(|[new, old]| {
            new.action == Action::Create
                && old.action == Action::Delete
                && new.address.resource != old.address.resource
        });
        let warnings: Vec<_> = renamed
            .map(|[new, old]| {
                let old = &old.address.resource;
                let warning =
                    Error::new(format!("it has the same name as `{old}`, which is deleted first"))
                        .help(format!("to keep that object, add `moved_from: \"{old}\"`"));
                self.inputs.context.program.blame(&new.address, warning)
            })
            .collect();
        plan.warnings.extend(warnings);
    }
}

//! Each reason for one task to come before another, as a link of some strength.

use std::collections::HashMap;
use std::sync::Arc;

use kyku::__private::Address;

use super::names::{Handover, handovers};
use super::{Half, Task};
use crate::plan::{Inputs, Old, Step, StepAction};
use crate::program::Node;

/// From the first to give way in a cycle, to what never does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Strength {
    /// A delete frees a range, a name or a quota that a create of its kind may want.
    Courtesy,
    /// An object's users move away before it goes, though the cloud would allow otherwise.
    Soft,
    /// A replace deletes first, and could as well create first.
    Flippable,
    /// The cloud is expected to refuse the other order.
    Firm,
    /// The other order cannot work.
    Hard,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub earlier: usize,
    pub later: usize,
    pub strength: Strength,
}

/// The tasks of some steps, with no order yet.
pub(super) struct Layout {
    pub tasks: Vec<Task>,
    /// The task of each step's two halves.
    pub forward: Vec<Option<usize>>,
    pub remove: Vec<Option<usize>>,
    /// The forward task of each part.
    forward_of: HashMap<Address, usize>,
    /// The steps that get rid of each part's objects, current or superseded.
    removals_of: HashMap<Address, Vec<usize>>,
    /// By provider and kind.
    gates: HashMap<(Arc<str>, &'static str), usize>,
}

impl Layout {
    pub fn new(steps: &[Step]) -> Self {
        let mut layout = Self {
            tasks: Vec::new(),
            forward: vec![None; steps.len()],
            remove: vec![None; steps.len()],
            forward_of: HashMap::new(),
            removals_of: HashMap::new(),
            gates: HashMap::new(),
        };
        for (position, step) in steps.iter().enumerate() {
            if step.node.is_some() {
                let task = layout.add(position, Half::Forward);
                layout.forward[position] = Some(task);
                layout.forward_of.insert(step.key.address.clone(), task);
            }
            let Some(old) = &step.old else { continue };
            layout.remove[position] = Some(layout.add(position, Half::Remove));
            layout.removals_of.entry(step.key.address.clone()).or_default().push(position);
            let sort = (Arc::clone(&old.record.provider), old.kind.name);
            if step.action == StepAction::Delete && !layout.gates.contains_key(&sort) {
                let gate = layout.add(position, Half::Gate);
                layout.gates.insert(sort, gate);
            }
        }
        layout
    }

    fn add(&mut self, step: usize, half: Half) -> usize {
        self.tasks.push(Task { step, half, after: Vec::new() });
        self.tasks.len() - 1
    }

    pub fn links(&self, inputs: Inputs<'_>, steps: &[Step]) -> Vec<Link> {
        let mut rules = Rules { layout: self, inputs, steps, links: Vec::new() };
        // No two objects can have one name, so it is freed before it is taken.
        for Handover { taker, giver } in handovers(inputs, steps) {
            if taker != giver {
                rules.order(self.remove[giver], self.forward[taker], Strength::Hard);
            }
        }
        for (position, step) in steps.iter().enumerate() {
            if let Some(node) = step.node(inputs.program) {
                rules.declared(position, node);
            }
            if let Some(old) = &step.old {
                rules.removed(position, old);
            }
            rules.leaves_what_it_used(position);
        }
        rules.links
    }

    fn gate(&self, provider: &Arc<str>, kind: &'static str) -> Option<usize> {
        self.gates.get(&(Arc::clone(provider), kind)).copied()
    }
}

struct Rules<'a> {
    layout: &'a Layout,
    inputs: Inputs<'a>,
    steps: &'a [Step],
    links: Vec<Link>,
}

impl Rules<'_> {
    /// Links two tasks, if both are in the plan.
    fn order(&mut self, earlier: Option<usize>, later: Option<usize>, strength: Strength) {
        if let (Some(earlier), Some(later)) = (earlier, later) {
            self.links.push(Link { earlier, later, strength });
        }
    }

    fn declared(&mut self, position: usize, node: &Node) {
        let (layout, program, step) = (self.layout, self.inputs.program, &self.steps[position]);
        let (forward, provider) = (layout.forward[position], &program.owner(node).provider);
        // Its request is made from their attributes.
        for needed in &node.needs.parts {
            self.order(layout.forward_of.get(needed).copied(), forward, Strength::Hard);
        }
        // A cycle through the gate is broken on the gate's other side, which is a courtesy.
        if step.action.creates() {
            self.order(layout.gate(provider, node.kind.name), forward, Strength::Hard);
        }
        // The old object is deleted while its cluster can still be reached.
        if step.relocates() {
            for cluster in program.settings_parts(provider) {
                let successor = layout.forward_of.get(cluster).copied();
                self.order(layout.remove[position], successor, Strength::Firm);
            }
        }
    }

    fn removed(&mut self, position: usize, old: &Old) {
        let (layout, step) = (self.layout, &self.steps[position]);
        let (forward, remove) = (layout.forward[position], layout.remove[position]);
        match step.action {
            StepAction::Replace if step.body_beside.is_some() => {
                self.order(remove, forward, Strength::Flippable);
            }
            StepAction::Replace => self.order(remove, forward, Strength::Hard),
            StepAction::ReplaceBeside => self.order(forward, remove, Strength::Hard),
            StepAction::Delete => {
                let gate = layout.gate(&old.record.provider, old.kind.name);
                self.order(remove, gate, Strength::Courtesy);
                // What is left over from a replace goes only once its successor is ready.
                let successor = layout.forward_of.get(&step.key.address).copied();
                self.order(successor, remove, Strength::Soft);
            }
            StepAction::Idle
            | StepAction::LookUp
            | StepAction::Tidy
            | StepAction::Record
            | StepAction::Create
            | StepAction::Update => {}
        }
    }

    /// Orders an object before the removal of what it was last applied with.
    fn leaves_what_it_used(&mut self, position: usize) {
        let (layout, steps) = (self.layout, self.steps);
        let Some(record) = self.inputs.state.records.get(&steps[position].key) else { return };
        let used = record.dependencies.iter().filter_map(|it| layout.removals_of.get(it));
        for &used in used.flatten() {
            let removal = layout.remove[used];
            let is_held = steps[used].old.as_ref().is_some_and(|old| old.kind.held_while_used);
            if layout.remove[position].is_some() {
                // Objects go in the reverse of the order in which they came.
                self.order(layout.remove[position], removal, Strength::Firm);
            } else if is_held {
                // The cloud refuses the delete until this user has been pointed elsewhere.
                self.order(layout.forward[position], removal, Strength::Firm);
            } else if steps[used].action != StepAction::Replace {
                // A user is not left pointing at nothing. A replace that deletes first does just
                // that for a while, as it was asked to.
                self.order(layout.forward[position], removal, Strength::Soft);
            }
        }
    }
}

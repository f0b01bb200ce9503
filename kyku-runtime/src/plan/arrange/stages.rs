//! The order among the stages of a resource.
//!
//! Each part of a stage follows every part of the stages before it. A barrier between two stages
//! says so with one link for each part, where direct links would take one for each pair.

use std::collections::BTreeMap;

use kyku::ResourceId;

use super::rules::{Layout, Link, Strength};
use super::{Half, Task};
use crate::plan::{Inputs, Step, StepAction};

/// The positions of each resource's steps, by stage.
type Stages<'a> = BTreeMap<&'a ResourceId, BTreeMap<u8, Vec<usize>>>;

/// Adds the barriers to the layout, and returns their links.
pub(super) fn links(inputs: Inputs<'_>, steps: &[Step], layout: &mut Layout) -> Vec<Link> {
    let (mut declared, mut applied) = (Stages::new(), Stages::new());
    for (position, step) in steps.iter().enumerate() {
        let id = &step.key.address.resource;
        let now = step.node(inputs.program).map(|node| inputs.program.part(node).stage);
        let before = inputs.state.records.get(&step.key).map(|record| record.stage);
        for (stages, stage) in [(&mut declared, now), (&mut applied, before)] {
            if let Some(stage) = stage.filter(|stage| *stage > 0) {
                stages.entry(id).or_default().entry(stage).or_default().push(position);
            }
        }
    }
    let Layout { tasks, forward, remove, .. } = layout;
    let mut barriers = Barriers { tasks, links: Vec::new() };
    let forward = |step: usize| forward[step];
    let remove = |step: usize| remove[step];
    for stages in declared.values() {
        barriers.chain(stages.values(), forward, forward, Strength::Hard);
    }
    for stages in applied.values() {
        // Objects go in the reverse of the order in which they came.
        barriers.chain(stages.values().rev(), remove, remove, Strength::Firm);
        // What stays is pointed elsewhere before what it may have used goes for good.
        let stays = |step: usize| forward(step).filter(|_| remove(step).is_none());
        let goes = |step: usize| remove(step).filter(|_| steps[step].action != StepAction::Replace);
        barriers.chain(stages.values().rev(), stays, goes, Strength::Soft);
    }
    barriers.links
}

struct Barriers<'a> {
    tasks: &'a mut Vec<Task>,
    links: Vec<Link>,
}

impl Barriers<'_> {
    /// Puts the `later` task of each stage's steps after the `earlier` task of all the stages before it.
    fn chain<'a>(
        &mut self,
        stages: impl Iterator<Item = &'a Vec<usize>>,
        earlier: impl Fn(usize) -> Option<usize>,
        later: impl Fn(usize) -> Option<usize>,
        strength: Strength,
    ) {
        let mut last = None;
        for stage in stages {
            for task in stage.iter().filter_map(|step| later(*step)) {
                self.links.extend(last.map(|last| Link { earlier: last, later: task, strength }));
            }
            let awaited: Vec<_> = stage.iter().filter_map(|step| earlier(*step)).collect();
            let Some(&first) = awaited.first() else { continue };
            let barrier = self.tasks.len();
            let step = self.tasks[first].step;
            self.tasks.push(Task { step, half: Half::Barrier, after: Vec::new() });
            // A cycle is broken on the far side, for the one task that closes it.
            for task in awaited.into_iter().chain(last) {
                self.links.push(Link { earlier: task, later: barrier, strength: Strength::Hard });
            }
            last = Some(barrier);
        }
    }
}

//! Arranging the steps: the guards, the order, and the selection.

mod canary;
mod guards;
mod names;
mod order;
mod rules;
mod select;
mod stages;

pub(super) use select::{check_names, left_out};

use super::{Inputs, Step, StepAction};

/// A step has a forward half, a removing half, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// Creates, updates or looks up.
    Forward,
    /// Deletes or forgets.
    Remove,
    /// Does nothing. The creates of a kind wait for it, and it waits for that kind's deletes.
    Gate,
    /// Does nothing. It stands between two stages of a resource, and belongs to neither's steps.
    Barrier,
}

/// One half of a step.
pub struct Task {
    pub step: usize,
    pub half: Half,
    pub after: Vec<Wait>,
}

/// What a task waits for.
#[derive(Clone, Copy)]
pub struct Wait {
    pub task: usize,
    /// Otherwise it only has to be over.
    pub must_succeed: bool,
    /// Whether a selection that has the later task must have this one too.
    pub is_needed: bool,
}

/// Applies the guards to the steps, and returns their tasks. There are none if all are idle.
pub(super) fn tasks(inputs: Inputs<'_>, steps: &mut [Step]) -> Vec<Task> {
    guards::apply(inputs, steps);
    names::check(inputs, steps);
    if steps.iter().all(|step| step.action == StepAction::Idle) {
        return Vec::new();
    }
    let mut tasks = order::tasks(inputs, steps);
    canary::hold_back_siblings(steps, &mut tasks);
    tasks
}

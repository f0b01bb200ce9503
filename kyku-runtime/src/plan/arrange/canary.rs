//! Replacing one object of a kind before any other of them is deleted.
//!
//! A mistake that no check can see, or a full quota, fails every create of a kind alike. If all were
//! deleted at once, all would be lost. This way one is.

use std::collections::BTreeMap;

use super::{Half, Task, Wait};
use crate::plan::{Step, StepAction};

/// The tasks of the replaces of one kind that delete first.
#[derive(Default)]
struct Siblings {
    first_create: Option<usize>,
    deletes: Vec<usize>,
}

pub(super) fn hold_back_siblings(steps: &[Step], tasks: &mut [Task]) {
    let mut kinds = BTreeMap::<_, Siblings>::new();
    for (position, task) in tasks.iter().enumerate() {
        let step = &steps[task.step];
        if let Some(old) = step.old.as_ref().filter(|_| step.action == StepAction::Replace) {
            let siblings = kinds.entry((&old.record.provider, old.kind.name)).or_default();
            if task.half == Half::Forward {
                siblings.first_create.get_or_insert(position);
            } else if task.half == Half::Remove {
                siblings.deletes.push(position);
            }
        }
    }
    for Siblings { first_create, deletes } in kinds.into_values() {
        let Some(canary) = first_create else { continue };
        // A delete that the canary itself waits for cannot wait for it.
        let awaited = awaited_by(tasks, canary);
        for delete in deletes.into_iter().filter(|delete| !awaited[*delete]) {
            tasks[delete].after.push(Wait { task: canary, must_succeed: true, is_needed: false });
        }
    }
}

/// For each task, whether `task` waits for it, directly or not.
fn awaited_by(tasks: &[Task], task: usize) -> Vec<bool> {
    let (mut awaited, mut open) = (vec![false; tasks.len()], vec![task]);
    while let Some(next) = open.pop() {
        for wait in &tasks[next].after {
            if !awaited[wait.task] {
                awaited[wait.task] = true;
                open.push(wait.task);
            }
        }
    }
    awaited
}

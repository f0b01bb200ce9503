//! Running tasks concurrently, each once those before it are over.

use std::collections::{HashSet, VecDeque};

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use kyku::{Error, Result};

use crate::plan::{Half, Plan, Step, StepAction, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed,
    /// It was never started.
    Skipped,
}

/// Runs the plan's tasks until `halt` gives a cause. A failure holds back only what needs the failed
/// task. Returns how each task ended, and the errors.
pub(super) async fn all<'a, F: Future<Output = Result<()>>>(
    plan: &'a Plan,
    parallelism: usize,
    halt: impl Fn() -> Option<Error>,
    run: impl Fn(&'a Task) -> F,
) -> (Vec<Ending>, Vec<Error>) {
    let (mut board, mut errors) = (Board::new(&plan.tasks), Vec::new());
    let mut running = FuturesUnordered::new();
    // The kinds of which a replace has deleted an object, and then failed to make one.
    let mut failing = HashSet::new();
    loop {
        let has_room = running.len() < parallelism && halt().is_none();
        if has_room && let Some(position) = board.ready.pop_front() {
            let task = &plan.tasks[position];
            let step = &plan.steps[task.step];
            let would_fail_too = task.half == Half::Remove
                && replaced_kind(step).is_some_and(|kind| failing.contains(&kind));
            if board.is_blocked[position] || would_fail_too {
                board.end(position, Ending::Skipped);
            } else if task.half == Half::Gate || step.action == StepAction::Idle {
                board.end(position, Ending::Done);
            } else {
                running.push(run(task).map(move |outcome| (position, outcome)));
            }
            continue;
        }
        let Some((position, outcome)) = running.next().await else { break };
        let Err(error) = outcome else {
            board.end(position, Ending::Done);
            continue;
        };
        let task = &plan.tasks[position];
        if task.half == Half::Forward {
            failing.extend(replaced_kind(&plan.steps[task.step]));
        }
        board.end(position, Ending::Failed);
        errors.push(error);
    }
    // Each step that was cut short says the same thing, so it is said once.
    if let Some(cause) = halt() {
        errors.retain(|error| !error.message().ends_with(cause.message()));
        errors.push(cause);
    }
    (board.endings, errors)
}

/// The provider and kind of a step that deletes first, and then creates.
fn replaced_kind(step: &Step) -> Option<(&str, &str)> {
    let old = step.old.as_ref().filter(|_| step.action == StepAction::Replace)?;
    Some((&old.record.provider, old.kind.name))
}

/// Where each task stands.
struct Board<'a> {
    tasks: &'a [Task],
    /// How many tasks it still waits for.
    waiting: Vec<usize>,
    /// The tasks that wait for it, and whether each needs it to succeed.
    followers: Vec<Vec<(usize, bool)>>,
    is_blocked: Vec<bool>,
    endings: Vec<Ending>,
    ready: VecDeque<usize>,
}

impl<'a> Board<'a> {
    fn new(tasks: &'a [Task]) -> Self {
        let mut followers = vec![Vec::new(); tasks.len()];
        for (position, task) in tasks.iter().enumerate() {
            for wait in &task.after {
                followers[wait.task].push((position, wait.must_succeed));
            }
        }
        Self {
            tasks,
            waiting: tasks.iter().map(|task| task.after.len()).collect(),
            followers,
            is_blocked: vec![false; tasks.len()],
            endings: vec![Ending::Skipped; tasks.len()],
            ready: (0..tasks.len()).filter(|position| tasks[*position].after.is_empty()).collect(),
        }
    }

    fn end(&mut self, position: usize, ending: Ending) {
        self.endings[position] = ending;
        for &(follower, must_succeed) in &self.followers[position] {
            self.is_blocked[follower] |= must_succeed && ending != Ending::Done;
            self.waiting[follower] -= 1;
            if self.waiting[follower] > 0 {
                continue;
            }
            // What was deleted is made again before more is deleted.
            if (self.tasks[position].half, self.tasks[follower].half)
                == (Half::Remove, Half::Forward)
            {
                self.ready.push_front(follower);
            } else {
                self.ready.push_back(follower);
            }
        }
    }
}

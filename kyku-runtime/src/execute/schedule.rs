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
            } else if matches!(task.half, Half::Gate | Half::Barrier)
                || step.action == StepAction::Idle
            {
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

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::data::Data;
    use crate::fixture::{NAMED, TAGGED};
    use crate::plan::{Old, Wait};
    use crate::record_key::RecordKey;
    use crate::state::Record;

    type Row<'a> = (&'a str, StepAction, &'a [&'a str]);

    /// Each step is a name, an action, and the tasks that it waits for; `?` before one that need not
    /// succeed. A replace is two tasks, and is of another kind if its name starts with `other`.
    fn plan(steps: &[Row<'_>]) -> (Plan, Vec<String>) {
        let (mut plan, mut names) = (Plan::default(), Vec::<String>::new());
        for (step, &(name, action, waits)) in steps.iter().enumerate() {
            let wait = |text: &&str| Wait {
                task: names.iter().position(|it| it == text.trim_start_matches('?')).unwrap(),
                must_succeed: !text.starts_with('?'),
                is_needed: true,
            };
            let mut after: Vec<_> = waits.iter().map(wait).collect();
            let mut old = None;
            if action == StepAction::Replace {
                let kind = if name.starts_with("other") { &NAMED } else { &TAGGED };
                old = Some(Old {
                    kind,
                    record: Record::default(),
                    config: Data::default(),
                    forgotten: false,
                });
                plan.tasks.push(Task { step, half: Half::Remove, after });
                after = vec![Wait { task: names.len(), must_succeed: true, is_needed: true }];
                names.push(format!("-{name}"));
            }
            plan.tasks.push(Task { step, half: Half::Forward, after });
            names.push(name.to_owned());
            plan.steps.push(Step {
                action,
                old,
                ..Step::idle(RecordKey::parse(name).unwrap(), None)
            });
        }
        (plan, names)
    }

    /// Runs one task at a time. Those with `bad` in their names fail, and `stop` halts the run.
    fn run(steps: &[Row<'_>]) -> (String, String) {
        let ((plan, names), started) = (plan(steps), RefCell::new(Vec::<&str>::new()));
        let halt = || started.borrow().contains(&"stop").then(|| Error::new("halted"));
        let work = |task: &Task| {
            let name = &*names[plan.tasks.iter().position(|it| std::ptr::eq(it, task)).unwrap()];
            started.borrow_mut().push(name);
            std::future::ready(match name {
                "stop" => Err(Error::new("halted").context("waiting")),
                _ if name.contains("bad") && name != "-bad" => Err(Error::new(name)),
                _ => Ok(()),
            })
        };
        let (_, errors) = all(&plan, 1, halt, work).now_or_never().unwrap();
        let errors: Vec<_> = errors.iter().map(Error::message).collect();
        (started.take().join(" "), errors.join(" "))
    }

    #[test]
    fn a_task_runs_once_all_before_it_are_over_and_a_failure_holds_back_only_what_needs_it() {
        use StepAction::{Create, Idle, Replace};

        let cases: [(&[Row<'_>], _, _); 7] = [
            (&[("a", Create, &[]), ("b", Create, &["a"]), ("c", Create, &["a", "b"])], "a b c", ""),
            (
                &[("bad", Create, &[]), ("b", Create, &["bad"]), ("c", Create, &["?bad"])],
                "bad c",
                "bad",
            ),
            (
                &[("bad", Create, &[]), ("idle", Idle, &["bad"]), ("c", Create, &["idle"])],
                "bad",
                "bad",
            ),
            (
                &[("bad", Create, &[]), ("stop", Create, &[]), ("c", Create, &[])],
                "bad stop",
                "bad halted",
            ),
            (&[("a", Replace, &[]), ("b", Replace, &[])], "-a a -b b", ""),
            (
                &[
                    ("bad", Replace, &[]),
                    ("b", Replace, &[]),
                    ("other", Replace, &[]),
                    ("c", Create, &[]),
                ],
                "-bad bad -other other c",
                "bad",
            ),
            // A delete that fails has lost nothing.
            (&[("too-bad", Replace, &[]), ("b", Replace, &[])], "-too-bad -b b", "-too-bad"),
        ];
        for (steps, started, errors) in cases {
            assert_eq!(run(steps), (started.to_owned(), errors.to_owned()));
        }
    }
}

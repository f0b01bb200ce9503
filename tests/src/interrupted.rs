//! Changes of several calls, cut off after each call and then finished or undone.

use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::conformance::Backend;
use crate::fake::Flow;
use crate::project::{Process, Project};

/// What a project is taken to.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// An apply at this stage.
    Stage(&'static str),
    /// A destroy.
    Destroyed,
}

impl Goal {
    fn command(self, project: &mut Project) -> &'static str {
        match self {
            Self::Stage(stage) => {
                project.stage(stage);
                "apply --auto-approve --parallelism 1"
            }
            Self::Destroyed => "destroy --auto-approve --parallelism 1",
        }
    }

    #[track_caller]
    fn reach(self, project: &mut Project) {
        let command = self.command(project);
        project.run(command).success();
    }
}

/// Runs a command, and kills it once the first mutating request for which `is_due` holds has been
/// carried out. Returns that request's label, or `None` if the command succeeded without one.
pub fn kill_after(
    project: &Project,
    backend: &impl Backend,
    command: &str,
    mut is_due: impl FnMut(&str) -> bool + Send + 'static,
) -> Option<String> {
    let shared: Arc<Mutex<(Option<Process>, Option<String>)>> = Arc::default();
    let seen = Arc::clone(&shared);
    backend.after_mutation(Some(Box::new(move |label| match &mut *seen.lock().unwrap() {
        (Some(process), last @ None) if is_due(label) => {
            process.kill();
            *last = Some(label.to_owned());
            Flow::Abandon
        }
        _ => Flow::Continue,
    })));
    // The lock keeps the hook waiting until it knows whom to kill.
    let process = {
        let mut shared = shared.lock().unwrap();
        shared.0.insert(project.spawn(command)).clone()
    };
    let run = process.wait();
    backend.after_mutation(None);
    let last = shared.lock().unwrap().1.take();
    if last.is_none() {
        run.success();
    }
    last
}

/// Cuts the change from one goal to the other off after each of its calls in turn. From there,
/// either goal must leave the cloud as it does without a crash, as `look` sees it.
pub fn converges_both_ways<B: Backend>(
    project: &mut Project,
    backend: &B,
    [from, to]: [Goal; 2],
    look: impl Fn(&B) -> Value,
) {
    let [finished, undone] = [to, from].map(|goal| {
        goal.reach(project);
        look(backend)
    });
    assert_ne!(finished, undone, "`look` does not see the change");
    for point in 1.. {
        for (goal, expected) in [(from, &undone), (to, &finished)] {
            let (command, mut calls) = (to.command(project), 0);
            let is_due = move |_: &str| {
                calls += 1;
                calls == point
            };
            let Some(call) = kill_after(project, backend, command, is_due) else {
                assert!(point > 2, "the change is not of several calls");
                return backend.assert_valid();
            };
            goal.reach(project);
            assert_eq!(look(backend), *expected, "{goal:?}, after call {point}, {call}");
            if matches!(goal, Goal::Stage(_)) {
                project.assert_settled();
            }
        }
        from.reach(project);
    }
}

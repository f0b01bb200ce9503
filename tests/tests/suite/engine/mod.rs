//! The engine and the command line, on Hetzner's fake and on custom resources.

mod bad_input;
#[cfg(feature = "kubernetes")]
mod cluster_secrets;
mod custom;
mod embedded;
mod encryption;
mod formats;
mod git;
mod guards;
mod lifecycle;
mod locks;
mod log;
mod lookups;
mod model;
mod ordering;
mod outcomes;
mod ownership;
mod passphrase;
mod recovery;
mod saved_plans;
mod secret_names;
mod secrets;
#[cfg(feature = "shared-state")]
mod shared;
mod stack_names;
mod text;

use std::sync::{Arc, OnceLock};

use kyku_tests::fake::{Fake, Flow, Moment, Request};
use kyku_tests::project::{Process, Project, Run};

const CANARY: &str = "canary/with+odd\"signs";

/// `examples/quickstart`, applied.
fn quickstart() -> (Fake, Project) {
    applied(Project::example("quickstart"))
}

fn applied(project: Project) -> (Fake, Project) {
    let fake = Fake::hetzner();
    let project = project.envs(fake.env());
    project.apply();
    fake.clear_requests();
    (fake, project)
}

/// The stack of this name at this stage, applied.
fn applied_at(stack: &str, stage: &str) -> (Fake, Project) {
    let mut project = Project::new(stack);
    project.stage(stage);
    applied(project)
}

/// Runs a command one step at a time, and kills it at the first moment that `is_due`. Returns
/// whether there was such a moment.
fn crash(
    project: &Project,
    fake: &Fake,
    line: &str,
    mut is_due: impl FnMut(Moment, &Request) -> bool + Send + 'static,
) -> bool {
    // The hook is in place before the run starts, and waits to be told whom to kill.
    let victim = Arc::new(OnceLock::<Process>::new());
    let known = Arc::clone(&victim);
    fake.on_mutation(move |moment, request| {
        if !is_due(moment, request) {
            return Flow::Continue;
        }
        known.wait().kill();
        Flow::Abandon
    });
    let run = victim.get_or_init(|| project.spawn(&format!("{line} --parallelism 1"))).wait();
    fake.clear_faults();
    assert!(matches!(run.code, None | Some(0)), "{run}");
    run.code.is_none()
}

/// Kills an apply of `examples/quickstart` once a server is made, before it hears so.
pub fn crash_after_first_server(project: &Project, fake: &Fake) {
    assert!(crash(project, fake, "apply --auto-approve", |moment, request| {
        moment == Moment::After && request.operation == "create_server"
    }));
}

/// Checks that a command fails for this cause, and changes neither the cloud nor state.
#[track_caller]
fn changes_nothing(project: &Project, fake: &Fake, line: &str, cause: &str) -> Run {
    let before = (project.state(), fake.mutations().len());
    let run = project.run(line).failure().says(cause);
    assert_eq!((project.state(), fake.mutations().len()), before, "{run}");
    run
}

#[track_caller]
pub fn assert_both_servers_got_the_token(project: &Project, fake: &Fake) {
    let token = project.outputs()["app_token"].as_str().unwrap().to_owned();
    let creates = fake.requests_to("create_server");
    assert_eq!(creates.len(), 2);
    assert!(creates.iter().all(|create| create.body.to_string().contains(&token)));
}

/// A stack with secrets that needs no cloud.
fn vault() -> Project {
    Project::new("local/vault").envs([("CANARY", CANARY)])
}

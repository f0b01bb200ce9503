//! The engine and the command line, on Hetzner's fake and on custom resources.

mod bad_input;
mod custom;
mod encryption;
mod formats;
mod git;
mod lifecycle;
mod locks;
mod model;
mod passphrase;
mod saved_plans;
mod secrets;
#[cfg(feature = "shared-state")]
mod shared;
mod text;

use kyku_tests::fake::{Fake, Flow, Moment};
use kyku_tests::project::Project;

const CANARY: &str = "canary/with+odd\"signs";

/// `examples/quickstart`, applied.
fn quickstart() -> Option<(Fake, Project)> {
    applied(Project::example("quickstart"))
}

fn applied(project: Project) -> Option<(Fake, Project)> {
    let fake = Fake::hetzner()?;
    let project = project.envs(fake.env());
    project.apply();
    fake.clear_requests();
    Some((fake, project))
}

/// Kills an apply of `examples/quickstart` once a server is made, before it hears so.
fn crash_after_first_server(project: &Project, fake: &Fake) {
    let apply = project.spawn("apply --auto-approve --parallelism 1");
    let victim = apply.clone();
    fake.on_mutation(move |moment, request| {
        if moment == Moment::After && request.operation == "create_server" {
            victim.kill();
        }
        Flow::Continue
    });
    assert_eq!(apply.wait().code, None);
    fake.clear_faults();
}

#[track_caller]
fn assert_both_servers_got_the_token(project: &Project, fake: &Fake) {
    let token = project.outputs()["app_token"].as_str().unwrap().to_owned();
    let creates = fake.requests_to("create_server");
    assert_eq!(creates.len(), 2);
    assert!(creates.iter().all(|create| create.body.to_string().contains(&token)));
}

/// A stack with secrets that needs no cloud.
fn vault() -> Project {
    Project::new("local/vault").envs([("CANARY", CANARY)])
}

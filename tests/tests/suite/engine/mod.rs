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

use kyku_tests::fake::Fake;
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

/// A stack with secrets that needs no cloud.
fn vault() -> Project {
    Project::new("local/vault").envs([("CANARY", CANARY)])
}

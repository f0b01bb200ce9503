//! The Google Cloud provider, on its fake.

mod checks;
mod conformance;
mod credentials;
mod interrupted;
mod lookups;
mod strays;

use kyku_tests::conformance::Backend;
use kyku_tests::fake::Fake;
use kyku_tests::project::Project;

const APPLY: &str = "apply --auto-approve";

/// A new fake, and the stack of this name aimed at it.
fn on_fake(stack: &str) -> (Fake, Project) {
    let fake = Fake::gcp();
    let project = Project::new(stack).envs(Backend::env(&fake));
    (fake, project)
}

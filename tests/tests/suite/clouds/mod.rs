//! What must hold on every cloud alike.

mod crashes;
mod examples;
mod faults;
mod keys;
mod live;
mod offers;
mod particulars;
mod requests;
mod scenarios;

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Fake, Vendor};
use kyku_tests::project::Project;

/// The name, as `CLOUD` takes it.
fn name(vendor: Vendor) -> String {
    format!("{vendor:?}").to_lowercase()
}

fn project(stack: &str, cloud: &str, backend: &impl Backend) -> Project {
    Project::new(stack).envs(backend.env()).envs([("CLOUD", cloud)])
}

fn snapshot(topic: &str, cloud: &str) -> snapbox::Data {
    let file = std::path::absolute(format!("tests/suite/clouds/snapshots/{topic}-{cloud}.txt"));
    snapbox::Data::read_from(&file.unwrap(), None)
}

/// A new fake, and the stack of this name aimed at it.
fn on(vendor: Vendor, stack: &str) -> Option<(Fake, Project)> {
    let fake = Fake::start(vendor)?;
    let project = project(stack, &name(vendor), &fake);
    Some((fake, project))
}

/// Makes a test for each fake out of each function that takes a [`Vendor`].
macro_rules! on_each_fake {
    ($($function:ident),+ $(,)?) => {$(
        mod $function {
            use kyku_tests::fake::Vendor;

            #[test]
            fn hetzner() {
                super::$function(Vendor::Hetzner);
            }

            #[test]
            fn digitalocean() {
                super::$function(Vendor::DigitalOcean);
            }

            #[test]
            fn gcp() {
                super::$function(Vendor::Gcp);
            }
        }
    )+};
}
use on_each_fake;

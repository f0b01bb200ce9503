//! What must hold on every cloud alike.

mod buckets;
mod crashes;
mod examples;
mod faults;
mod interrupted;
mod keys;
mod live;
mod machines;
mod offers;
mod orphans;
mod particulars;
mod real;
mod recovery;
mod refused;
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

/// The collection of machines.
fn machines(vendor: Vendor) -> &'static str {
    match vendor {
        Vendor::Hetzner => "servers",
        Vendor::DigitalOcean => "droplets",
        Vendor::Gcp => "instances",
    }
}

/// A new fake, and the stack of this name aimed at it.
fn on(vendor: Vendor, stack: &str) -> (Fake, Project) {
    let fake = Fake::start(vendor);
    let project = project(stack, &name(vendor), &fake);
    (fake, project)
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

/// The same, for Hetzner and DigitalOcean.
macro_rules! on_hetzner_and_digitalocean {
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
        }
    )+};
}
use on_hetzner_and_digitalocean;

#[path = "../../../../providers/terraform/tests/language/format_1.rs"]
mod toy;

use kyku::prelude::*;
use toy::*;

pub fn declare(stack: &Stack) {
    let cloud = stack.provider(kyku_hetzner::Hetzner::from_env());
    infra! { cloud =>
        resource ToyCluster { id: "a", name: "a", network: { subnet: "s" } };
    }
}

fn main() {}

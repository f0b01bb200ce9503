use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central", replace_on: 1.5 };
    }
}

fn main() {}

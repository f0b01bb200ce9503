use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        resource Vpc { id: "main", cidr: 16, region: "eu-central" };
    }
}

fn main() {}

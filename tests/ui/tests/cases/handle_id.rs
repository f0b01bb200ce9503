use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let vpc = resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central" };
        stack.output("id", &vpc.id);
    }
}

fn main() {}

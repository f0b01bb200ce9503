use kyku::prelude::*;
use kyku_digitalocean::Digitalocean;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    let vpc = infra! { stack.provider(Digitalocean::from_env()) =>
        resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central" }
    };
    infra! { stack.provider(Hetzner::from_env()) =>
        resource Vm { id: "web", network: &vpc, instance_type: "small", image: "ubuntu-24.04" };
    }
}

fn main() {}

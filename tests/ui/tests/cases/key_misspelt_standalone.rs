use kyku::prelude::*;
use kyku_hetzner::{Hetzner, HetznerVpcCustomConfig};

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let keys = custom_config!(HetznerVpcCustomConfig { expose_route_to_vswitch: true });
        resource Vpc {
            id: "main",
            cidr: "10.0.0.0/16",
            region: "eu-central",
            custom_config: keys,
        };
    }
}

fn main() {}

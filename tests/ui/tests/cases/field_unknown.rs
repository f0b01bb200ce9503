use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let vpc = resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central" };
        resource Vm {
            id: "web",
            network: &vpc,
            instance_type: "small",
            image: "ubuntu-24.04",
            user_date: "#!/bin/sh",
        };
    }
}

fn main() {}

use kyku::prelude::*;
use kyku_gcp::Gcp;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Gcp::from_env()) =>
        resource Vpc {
            id: "main",
            cidr: "10.0.0.0/16",
            region: "eu-central",
            part_config: { subnetwork: { privateIpGoogleAcess: true } },
        };
    }
}

fn main() {}

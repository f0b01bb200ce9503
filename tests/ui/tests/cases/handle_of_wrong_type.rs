use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let key = resource SshKey { id: "admin", public_key: "ssh-ed25519 AAAA" };
        resource Vm {
            id: "web",
            network: &key,
            instance_type: "small",
            image: "ubuntu-24.04",
        };
    }
}

fn main() {}

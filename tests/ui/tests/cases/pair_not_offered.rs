use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        resource ManagedSecret { id: "token", value: Secret::generate("token") };
    }
}

fn main() {}

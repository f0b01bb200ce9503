use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let _ = Listener { target_port: 8080 };
    }
}

fn main() {}

use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let password = Secret::generate("password");
        stack.output("line", interpolate!("PASSWORD={password:?}"));
    }
}

fn main() {}

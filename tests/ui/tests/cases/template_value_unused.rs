use kyku::prelude::*;
use kyku_hetzner::Hetzner;

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        stack.output("script", template!("template.sh", greeting = "hi", name = "you"));
    }
}

fn main() {}

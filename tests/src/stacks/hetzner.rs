//! Stacks on Hetzner.

use kyku::prelude::*;
use kyku_hetzner::{Hetzner, HetznerVpcCustomConfig};

use super::{Entry, pairs};

pub const STACKS: &[Entry] = &[
    ("hetzner/vpc", |stack, stage| {
        pairs::vpc(
            &cloud(stack),
            stage,
            custom_config!(HetznerVpcCustomConfig { expose_routes_to_vswitch: true }),
        )
    }),
    ("hetzner/vm", |stack, stage| pairs::vm(&cloud(stack), stage)),
    ("hetzner/volume", |stack, stage| pairs::volume(&cloud(stack), stage, ("eu-central", 1))),
    ("hetzner/security_group", |stack, stage| pairs::security_group(&cloud(stack), stage)),
    ("hetzner/ssh_key", |stack, stage| pairs::ssh_key(&cloud(stack), stage)),
    ("hetzner/load_balancer", |stack, stage| pairs::load_balancer(&cloud(stack), stage)),
    ("hetzner/dns_zone", |stack, stage| pairs::dns_zone(&cloud(stack), stage)),
    ("hetzner/dns_record", |stack, stage| pairs::dns_record(&cloud(stack), stage)),
    ("hetzner/bucket", |stack, stage| pairs::bucket(&cloud(stack), stage, "hel1")),
    ("hetzner/spellings", |stack, _| pairs::spellings(&cloud(stack))),
];

pub fn cloud(stack: &Stack) -> Scope<Hetzner> {
    stack.provider(Hetzner::from_env())
}

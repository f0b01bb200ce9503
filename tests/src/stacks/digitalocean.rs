//! Stacks on DigitalOcean.

use kyku::prelude::*;
use kyku_digitalocean::{Digitalocean, DigitaloceanVpcCustomConfig};

use super::{Entry, pairs};

pub const STACKS: &[Entry] = &[
    ("digitalocean/vpc", |stack, stage| {
        pairs::vpc(
            &cloud(stack),
            stage,
            custom_config!(DigitaloceanVpcCustomConfig { description: "edited" }),
        )
    }),
    ("digitalocean/vm", |stack, stage| pairs::vm(&cloud(stack), stage)),
    ("digitalocean/volume", |stack, stage| pairs::volume(&cloud(stack), stage, ("eu-west", 0))),
    ("digitalocean/security_group", |stack, stage| pairs::security_group(&cloud(stack), stage)),
    ("digitalocean/ssh_key", |stack, stage| pairs::ssh_key(&cloud(stack), stage)),
    ("digitalocean/load_balancer", |stack, stage| pairs::load_balancer(&cloud(stack), stage)),
    ("digitalocean/database", |stack, stage| pairs::database(&cloud(stack), stage)),
    ("digitalocean/dns_zone", |stack, stage| pairs::dns_zone(&cloud(stack), stage)),
    ("digitalocean/dns_record", |stack, stage| pairs::dns_record(&cloud(stack), stage)),
    ("digitalocean/kubernetes_cluster", |stack, stage| {
        pairs::kubernetes_cluster(&cloud(stack), stage)
    }),
    ("digitalocean/bucket", |stack, stage| pairs::bucket(&cloud(stack), stage, "ams3")),
    ("digitalocean/spellings", |stack, _| pairs::spellings(&cloud(stack))),
];

pub fn cloud(stack: &Stack) -> Scope<Digitalocean> {
    stack.provider(Digitalocean::from_env())
}

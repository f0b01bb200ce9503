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
    ("hetzner/public_ip", |stack, stage| {
        pairs::public_ip(&cloud(stack), stage, ("eu-central", "us-east"))
    }),
    ("hetzner/security_group", |stack, stage| pairs::security_group(&cloud(stack), stage)),
    ("hetzner/ssh_key", |stack, stage| pairs::ssh_key(&cloud(stack), stage)),
    ("hetzner/load_balancer", |stack, stage| pairs::load_balancer(&cloud(stack), stage)),
    ("hetzner/dns_zone", |stack, stage| pairs::dns_zone(&cloud(stack), stage)),
    ("hetzner/dns_record", |stack, stage| pairs::dns_record(&cloud(stack), stage)),
    ("hetzner/bucket", |stack, stage| pairs::bucket(&cloud(stack), stage, "hel1")),
    ("hetzner/spellings", |stack, _| pairs::spellings(&cloud(stack))),
    ("hetzner/balancer_type", balancer_type),
];

/// A balancer that, at the stage `large`, has more listeners and targets than at `base`, and a larger type.
fn balancer_type(stack: &Stack, stage: &str) -> Result<()> {
    let cloud = cloud(stack);
    let network = &pairs::network(&cloud);
    let (name, ports, served) =
        if stage == "large" { ("lb21", 1..8, 2) } else { ("lb11", 1..3, 1) };
    infra! { cloud =>
        let servers = ["first", "second"].map(|id| resource Vm { id, network, instance_type: "small", image: "ubuntu-24.04" });
        resource LoadBalancer {
            id: "subject",
            network,
            listeners: ports.map(Listener::tcp).collect::<Vec<_>>(),
            targets: servers.iter().take(served).collect::<Vec<_>>(),
            custom_config: CustomConfig::default().with("load_balancer_type", name),
        };
    }
    Ok(())
}

pub fn cloud(stack: &Stack) -> Scope<Hetzner> {
    stack.provider(Hetzner::from_env())
}

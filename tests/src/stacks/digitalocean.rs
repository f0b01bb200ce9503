//! Stacks on DigitalOcean.

use kyku::prelude::*;
use kyku_digitalocean::{Digitalocean, DigitaloceanVpcCustomConfig};

use super::{Entry, pairs, variable};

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
    ("digitalocean/public_ip", |stack, stage| {
        pairs::public_ip(&cloud(stack), stage, ("eu-central", "us-east"))
    }),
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
    ("digitalocean/pools", pools),
];

/// A cluster whose pool has another size in each `EDITION`, from 0 to 2. At the stage `added` a
/// pool comes and goes with them, and at `accompanied` there is a Droplet too.
fn pools(stack: &Stack, stage: &str) -> Result<()> {
    let cloud = cloud(stack);
    let network = &pairs::network(&cloud);
    let edition: usize = variable("EDITION").parse().unwrap_or(0);
    infra! { cloud =>
        let main = NodePool { name: "main", instance_type: ["small", "medium", "large"][edition] };
        let mut node_pools = vec![main];
        if stage == "added" {
            let added = NodePool { name: ["first", "second", "third"][edition] };
            node_pools.insert(0, added);
        }
        resource KubernetesCluster { id: "subject", network, version: "1.33", node_pools };
        if stage == "accompanied" {
            resource Vm { id: "beside", network, instance_type: "small", image: "ubuntu-24.04" };
        }
    }
    Ok(())
}

pub fn cloud(stack: &Stack) -> Scope<Digitalocean> {
    stack.provider(Digitalocean::from_env())
}

//! Stacks on Google Cloud.

use kyku::prelude::*;
use kyku_gcp::{Gcp, GcpVpcCustomConfig};

use super::{Entry, pairs, replaced, updated};

pub const STACKS: &[Entry] = &[
    ("gcp/vpc", |stack, stage| {
        pairs::vpc(
            &cloud(stack),
            stage,
            custom_config!(GcpVpcCustomConfig { mtu: 1500, routingConfig: { routingMode: "GLOBAL" } }),
        )
    }),
    ("gcp/vm", |stack, stage| pairs::vm(&cloud(stack), stage)),
    ("gcp/volume", |stack, stage| pairs::volume(&cloud(stack), stage, ("eu-central", 1))),
    ("gcp/security_group", |stack, stage| pairs::security_group(&cloud(stack), stage)),
    ("gcp/ssh_key", |stack, stage| pairs::ssh_key(&cloud(stack), stage)),
    ("gcp/load_balancer", |stack, stage| pairs::load_balancer(&cloud(stack), stage)),
    ("gcp/database", |stack, stage| pairs::database(&cloud(stack), stage)),
    ("gcp/dns_zone", |stack, stage| pairs::dns_zone(&cloud(stack), stage)),
    ("gcp/dns_record", |stack, stage| pairs::dns_record(&cloud(stack), stage)),
    ("gcp/kubernetes_cluster", |stack, stage| pairs::kubernetes_cluster(&cloud(stack), stage)),
    ("gcp/bucket", |stack, stage| pairs::bucket(&cloud(stack), stage, "us-east")),
    ("gcp/managed_secret", |stack, stage| pairs::managed_secret(&cloud(stack), stage)),
    ("gcp/identity", identity),
    ("gcp/role", role),
    ("gcp/spellings", |stack, _| pairs::spellings(&cloud(stack))),
];

pub fn cloud(stack: &Stack) -> Scope<Gcp> {
    stack.provider(Gcp::from_env())
}

fn identity(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cloud(stack) =>
        let bucket = resource Bucket { id: "bucket", region: "us-east" };
        let secret = resource ManagedSecret { id: "secret", value: Secret::generate("secret") };
        let first = resource Role { id: "first", permissions: ["compute.networks.list"], grants: [Grant::read(&bucket)] };
        let second = resource Role { id: "second", permissions: ["compute.disks.list"], grants: [Grant::read(&secret)] };
        resource Identity { id: "subject", name: replaced(stage, "the-one", "the-other"), roles: [updated(stage, &first, &second)] };
    }
    Ok(())
}

fn role(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cloud(stack) =>
        let role = resource Role {
            id: "subject",
            name: replaced(stage, None, Some("named")),
            permissions: ["compute.networks.list", updated(stage, "compute.disks.list", "compute.disks.get")],
        };
        resource Identity { id: "holder", roles: [&role] };
    }
    Ok(())
}

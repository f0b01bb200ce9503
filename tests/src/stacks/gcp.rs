//! Stacks on Google Cloud.

use kyku::prelude::*;
use kyku_gcp::{Gcp, GcpVolumeCustomConfig, GcpVpcCustomConfig};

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
    ("gcp/public_ip", |stack, stage| {
        pairs::public_ip(&cloud(stack), stage, ("eu-central", "us-east"))
    }),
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
    ("gcp/estate", estate),
    ("gcp/tenant", tenant),
    ("gcp/steps/pools", pools),
    ("gcp/steps/targets", targets),
    ("gcp/steps/schedules", schedules),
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

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.to_owned())
}

/// An object of every kind. Variables set what a user could misspell. The stage `trimmed` deletes
/// a bucket, and the stage `bare` has buckets alone, as many as `BUCKETS` says.
fn estate(stack: &Stack, stage: &str) -> Result<()> {
    let gcp = cloud(stack);
    infra! { gcp =>
        for n in 0..setting("BUCKETS", if stage == "trimmed" { "0" } else { "1" }).parse::<u8>()? {
            resource Bucket { id: format!("spare-{n}"), region: "us-east" };
        }
    }
    if stage == "bare" {
        return Ok(());
    }
    let disk_type =
        custom_config!(GcpVolumeCustomConfig { "type": setting("DISK_TYPE", "pd-ssd") });
    infra! { gcp =>
        let vpc = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "eu-central", nat: true };
        resource Bucket { id: "files", region: setting("REGION", "eu-west") };
        resource Volume { id: "disk", network: &vpc, size_gb: 10, zone: setting("ZONE", "0").parse::<u8>()?, on_delete: "discard", custom_config: disk_type };
        resource ManagedSecret { id: "secret", value: Secret::new("a canary".to_owned()) };
        let role = resource Role { id: "role", name: "ours", permissions: ["compute.disks.list"] };
        resource Identity { id: "identity", roles: [&role] };
        let server = resource Vm { id: "server", network: &vpc, instance_type: setting("SIZE", "small"), image: setting("IMAGE", "ubuntu-24.04") };
        let zone = resource DnsZone { id: "zone", name: setting("DNS_ZONE", "ours"), domain: "example.com" };
        let secure = Listener::https(443, Tls::managed(&zone, ["www.example.com"]));
        resource LoadBalancer { id: "front", network: &vpc, listeners: [secure.to(80), Listener::tcp(25)], targets: [&server] };
        resource LoadBalancer { id: "inner", network: &vpc, public: false, listeners: [Listener::http(80)] };
        resource Database {
            id: "db",
            network: &vpc,
            engine: "postgres",
            version: setting("DB_VERSION", "16"),
            instance_type: setting("DB_SIZE", "small"),
            on_delete: "discard",
        };
        resource KubernetesCluster {
            id: "cluster",
            network: &vpc,
            version: setting("CLUSTER_VERSION", "1.33"),
            node_pools: [NodePool { name: "main", instance_type: setting("NODE_SIZE", "small") }],
        };
    }
    Ok(())
}

/// What lives in the subnetwork of someone else's network.
fn tenant(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cloud(stack) =>
        let vpc = resource ExistingVpc { id: "network", name: "theirs", region: "eu-central" };
        for id in updated(stage, vec!["first"], vec!["first", "second"]) {
            resource Vm { id, network: &vpc, instance_type: "small", image: "ubuntu-24.04" };
        }
        resource KubernetesCluster { id: "cluster", network: &vpc, version: "1.33", node_pools: [NodePool { name: "main" }] };
    }
    Ok(())
}

/// The stage `update` changes all of one pool and swaps another. The stage `upgraded` is two
/// versions on.
fn pools(stack: &Stack, stage: &str) -> Result<()> {
    let gcp = cloud(stack);
    let vpc = pairs::network(&gcp);
    infra! { gcp =>
        let before = [NodePool { name: "main", count: 1, max_count: 3 }, NodePool { name: "old" }];
        let after = [NodePool { name: "main", count: 5, instance_type: "large" }, NodePool { name: "new" }];
        let version = if stage == "upgraded" { "1.35" } else { "1.33" };
        resource KubernetesCluster { id: "cluster", network: &vpc, version, node_pools: updated(stage, before, after) };
    }
    Ok(())
}

fn targets(stack: &Stack, stage: &str) -> Result<()> {
    let gcp = cloud(stack);
    let vpc = pairs::network(&gcp);
    infra! { gcp =>
        let [a, b] = ["a", "b"].map(|id| resource Vm { id, network: &vpc, instance_type: "small", image: "ubuntu-24.04" });
        resource LoadBalancer { id: "balancer", network: &vpc, listeners: [Listener::http(80)], targets: [updated(stage, &a, &b)] };
    }
    Ok(())
}

fn schedules(stack: &Stack, stage: &str) -> Result<()> {
    let gcp = cloud(stack);
    let vpc = pairs::network(&gcp);
    let policy =
        format!("regions/europe-west3/resourcePolicies/{}", updated(stage, "daily", "hourly"));
    infra! { gcp =>
        resource Volume { id: "disk", network: &vpc, size_gb: 10, custom_config: { resourcePolicies: [policy] } };
    }
    Ok(())
}

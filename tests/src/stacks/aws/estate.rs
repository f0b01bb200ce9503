//! A stack with an object of every kind.

use kyku::prelude::*;

use super::provider;
use crate::stacks::PUBLIC_KEY;

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.to_owned())
}

/// Variables set what a user could misspell. The stage `trimmed` deletes a key, and the stage `bare`
/// has keys alone, as many as `KEYS` says.
pub fn estate(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    infra! { aws =>
        for n in 0..setting("KEYS", if stage == "trimmed" { "0" } else { "1" }).parse::<u8>()? {
            resource SshKey { id: format!("key-{n}"), public_key: PUBLIC_KEY };
        }
    }
    if stage == "bare" {
        return Ok(());
    }
    infra! { aws =>
        let vpc = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "us-east", nat: true };
        let group = resource SecurityGroup { id: "group", network: &vpc, ingress: [Rule::tcp(80).from("0.0.0.0/0")] };
        let disk = resource Volume { id: "disk", network: &vpc, size_gb: 5, on_delete: "discard" };
        let bucket = resource Bucket { id: "files", region: setting("REGION", "us-east") };
        resource ManagedSecret { id: "secret", name: setting("SECRET", "ours"), value: Secret::new("a canary".to_owned()) };
        let role = resource Role { id: "role", name: setting("ROLE", "ours"), grants: [Grant::read(&bucket)] };
        let identity = resource Identity { id: "identity", roles: [&role] };
        let server = resource Vm {
            id: "server",
            network: &vpc,
            instance_type: setting("SIZE", "small"),
            image: setting("IMAGE", "ubuntu-24.04"),
            security_groups: [&group],
            volumes: [&disk],
            identity: &identity,
        };
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        let listener = Listener::https(443, Tls::managed(&zone, ["www.example.com"]));
        resource LoadBalancer { id: "balancer", network: &vpc, listeners: [listener.to(80)], targets: [&server] };
        resource Database {
            id: "db",
            name: setting("DB", "ours"),
            network: &vpc,
            engine: "postgres",
            version: setting("DB_VERSION", "16"),
            instance_type: setting("DB_SIZE", "small"),
            password: Secret::new("another canary".to_owned()),
            on_delete: "discard",
        };
        resource KubernetesCluster {
            id: "cluster",
            name: setting("CLUSTER", "ours"),
            network: &vpc,
            version: setting("CLUSTER_VERSION", "1.33"),
            node_pools: [NodePool { name: "main", instance_type: setting("NODE_SIZE", "small") }],
        };
    }
    Ok(())
}

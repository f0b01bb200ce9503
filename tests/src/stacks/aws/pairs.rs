//! A conformance case for each resource.

use kyku::prelude::*;

use super::{default_network, network, provider};
use crate::stacks::{OTHER_PUBLIC_KEY, PUBLIC_KEY, domain, replaced, size, updated};

pub fn vpc(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        resource Vpc {
            id: "subject",
            cidr: replaced(stage, "10.0.0.0/16", "10.1.0.0/20"),
            region: "us-east",
            nat: updated(stage, false, true),
            tags: { "team": updated(stage, "web", "data") },
        };
    }
    Ok(())
}

pub fn vm(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let key = resource SshKey { id: "key", public_key: PUBLIC_KEY };
        let first = resource SecurityGroup { id: "first", network: &vpc };
        let second = resource SecurityGroup { id: "second", network: &vpc };
        let disk = resource Volume { id: "disk", network: &vpc, size_gb: 5, on_delete: "discard" };
        let identity = resource Identity { id: "identity" };
        resource Vm {
            id: "subject",
            network: &vpc,
            instance_type: "small",
            image: "ubuntu-24.04",
            ssh_keys: [&key],
            security_groups: [updated(stage, &first, &second)],
            identity: updated(stage, None, Some(&identity)),
            volumes: [&disk],
            disk_gb: updated(stage, 10, 20),
            user_data: replaced(stage, "#!/bin/sh\necho é\n", "#!/bin/sh\n"),
        };
    }
    Ok(())
}

pub fn volume(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        resource Volume {
            id: "subject",
            network: &vpc,
            size_gb: updated(stage, 10, 20),
            zone: replaced(stage, 0, 1),
            on_delete: "discard",
        };
    }
    Ok(())
}

pub fn security_group(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let peer = resource SecurityGroup { id: "peer", network: &vpc };
        let subject = resource SecurityGroup {
            id: "subject",
            name: replaced(stage, "one", "other"),
            network: &vpc,
            ingress: [Rule::tcp(updated(stage, 22, 2222)).from("192.0.2.0/24").from(&peer)],
            egress: [Rule::udp(53..=54).to("10.0.0.0/8")],
        };
        peer.allow_ingress(Rule::icmp().from(&subject));
    }
    Ok(())
}

pub fn ssh_key(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        resource SshKey {
            id: "subject",
            public_key: replaced(stage, PUBLIC_KEY, OTHER_PUBLIC_KEY),
            tags: std::collections::BTreeMap::from([(updated(stage, "old", "new"), "yes")]),
        };
    }
    Ok(())
}

pub fn load_balancer(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let server = resource Vm { id: "server", network: &vpc, instance_type: "small", image: "ubuntu-24.04" };
        resource LoadBalancer {
            id: "subject",
            network: &vpc,
            listeners: [replaced(stage, Listener::http(80), Listener::tcp(80)).to(updated(stage, 8080, 9090))],
            targets: [&server],
            health_path: updated(stage, None, Some("/ready")),
        };
    }
    Ok(())
}

pub fn database(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = network(&aws);
    infra! { aws =>
        resource Database {
            id: "subject",
            network: &vpc,
            engine: "postgres",
            version: "16",
            storage_gb: updated(stage, 20, 30),
            instance_type: updated(stage, "small", size("medium")),
            database: replaced(stage, "app", "shop"),
            on_delete: "discard",
        };
    }
    Ok(())
}

pub fn dns_zone(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        resource DnsZone {
            id: "subject",
            domain: domain(replaced(stage, "example.com", "example.org")),
            tags: { "team": updated(stage, "web", "data") },
        };
    }
    Ok(())
}

pub fn kubernetes_cluster(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        resource KubernetesCluster {
            id: "subject",
            name: replaced(stage, "one", "other"),
            network: &vpc,
            version: "1.33",
            node_pools: [NodePool { name: "main" }],
            tags: { "team": updated(stage, "web", "data") },
        };
    }
    Ok(())
}

pub fn bucket(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        resource Bucket {
            id: "subject",
            region: replaced(stage, "us-east", "eu-west"),
            versioning: updated(stage, false, true),
            public: updated(stage, true, false),
        };
    }
    Ok(())
}

pub fn identity(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        let first = resource Role { id: "first", permissions: ["ec2:DescribeVpcs"] };
        let second = resource Role { id: "second", permissions: ["ec2:DescribeSubnets"] };
        resource Identity {
            id: "subject",
            name: replaced(stage, "one", "other"),
            roles: [updated(stage, &first, &second)],
        };
    }
    Ok(())
}

pub fn role(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        let bucket = resource Bucket { id: "bucket", region: "us-east" };
        let role = resource Role {
            id: "subject",
            name: replaced(stage, "one", "other"),
            grants: [updated(stage, Grant::read(&bucket), Grant::write(&bucket))],
            permissions: ["ec2:DescribeVpcs"],
        };
        resource Identity { id: "holder", roles: [&role] };
    }
    Ok(())
}

//! Stacks for single tests. Each stage is one edit.

use kyku::prelude::*;
use kyku_aws::{
    Aws, AwsDatabaseCustomConfig, AwsVmCustomConfig, AwsVolumeCustomConfig, AwsVpcCustomConfig,
};

use super::{default_network, network, provider};
use crate::stacks::PUBLIC_KEY;

pub fn tenancy(stack: &Stack, stage: &str) -> Result<()> {
    let custom_config = match stage {
        "base" => {
            custom_config!(AwsVpcCustomConfig { InstanceTenancy: "dedicated", "BrandNewField": { "Size": 1 } })
        }
        "shared" => {
            custom_config!(AwsVpcCustomConfig { InstanceTenancy: "default", "BrandNewField": { "Size": 1 } })
        }
        "misspelt" => custom_config!(AwsVpcCustomConfig { "InstanceTenacy": "dedicated" }),
        _ => custom_config!(AwsVpcCustomConfig { "CidrBlock": "10.9.0.0/16" }),
    };
    infra! { provider(stack) =>
        resource Vpc { id: "main-vpc", name: "main", cidr: "10.0.0.0/16", region: "us-east", custom_config };
    }
    Ok(())
}

pub fn server_keys(stack: &Stack, stage: &str) -> Result<()> {
    let custom_config = match stage {
        "guarded" => custom_config!(AwsVmCustomConfig {
            MetadataOptions: { HttpTokens: "required", InstanceMetadataTags: "enabled" },
            DisableApiTermination: true,
            DisableApiStop: true,
        }),
        "tuned" => custom_config!(AwsVmCustomConfig {
            Monitoring: { Enabled: true },
            CreditSpecification: { CpuCredits: "unlimited" },
            InstanceInitiatedShutdownBehavior: "terminate",
        }),
        "optimized" => custom_config!(AwsVmCustomConfig { EbsOptimized: true }),
        _ => custom_config!(AwsVmCustomConfig {}),
    };
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        resource Vm {
            id: "server",
            network: &vpc,
            instance_type: match stage { "larger" => "large", "unknown_size" => "t9.vast", _ => "small" },
            image: "ubuntu-24.04",
            custom_config,
        };
    }
    Ok(())
}

pub fn volume_keys(stack: &Stack, stage: &str) -> Result<()> {
    let custom_config = match stage {
        "tuned" => custom_config!(AwsVolumeCustomConfig {
            TrimOnAttach: "enabled",
            MultiAvailabilityZoneConfiguration: { ConfigurationType: "multi-az-1" },
        }),
        _ => custom_config!(AwsVolumeCustomConfig {}),
    };
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws => resource Volume { id: "disk", network: &vpc, size_gb: 10, custom_config }; }
    Ok(())
}

pub fn database_keys(stack: &Stack, stage: &str) -> Result<()> {
    let custom_config = match stage {
        "protected" => custom_config!(AwsDatabaseCustomConfig { DeletionProtection: true }),
        _ => custom_config!(AwsDatabaseCustomConfig {}),
    };
    let aws = provider(stack);
    let vpc = network(&aws);
    infra! { aws =>
        let db = resource Database {
            id: "db",
            network: &vpc,
            engine: "mysql",
            version: "8.4",
            password: Secret::new("a canary: 100%?".to_owned()),
            backup_days: if stage == "base" { 7 } else { 14 },
            on_delete: if stage == "base" { "refuse" } else { "snapshot" },
            custom_config,
        };
        stack.output("url", &db.url);
    }
    Ok(())
}

pub fn firewalls(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let group = resource SecurityGroup {
            id: if stage == "moved" { "second" } else { "first" },
            network: &vpc,
            ingress: [
                Rule::tcp(443).from("::0/0").from("2001:0DB8:0::/48"),
                Rule::tcp(22).from(if stage == "host_bits" { "10.0.0.1/8" } else { "10.0.0.0/8" }),
                Rule::icmp().from("::/0").from("0.0.0.0/0"),
            ],
        };
        resource Vm {
            id: "server",
            network: &vpc,
            instance_type: "small",
            image: "ubuntu-24.04",
            security_groups: [&group],
        };
    }
    Ok(())
}

pub fn key_file(stack: &Stack, stage: &str) -> Result<()> {
    let ending = if stage == "base" { " someone@laptop\r\n" } else { "\n" };
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let key = resource SshKey { id: "key", public_key: format!("{PUBLIC_KEY}{ending}") };
        resource Vm { id: "server", network: &vpc, instance_type: "small", image: "ubuntu-24.04", ssh_keys: [&key] };
    }
    Ok(())
}

pub fn records(stack: &Stack, _: &str) -> Result<()> {
    infra! { provider(stack) =>
        let zone = resource DnsZone { id: "zone", domain: "Example.com." };
        resource DnsRecord { id: "mx", zone: &zone, host: "@", record_type: "MX", values: ["10 mail.example.com."] };
        resource DnsRecord { id: "docs", zone: &zone, host: "Docs", record_type: "CNAME", values: ["example.com"] };
        resource DnsRecord { id: "long", zone: &zone, host: "long", record_type: "TXT", values: ["k".repeat(400)] };
        resource DnsRecord { id: "quoted", zone: &zone, host: "quoted", record_type: "TXT", values: [r#"say "a" <b> é"#] };
    }
    Ok(())
}

pub fn trust(stack: &Stack, stage: &str) -> Result<()> {
    let third = if stage == "base" { r#", "arn:aws:iam::222222222222:role/b""# } else { "" };
    let policy = format!(
        r#"{{
            "Version": "2012-10-17",
            "Statement": [{{
                "Effect": "Allow",
                "Action": ["sts:AssumeRole"],
                "Principal": {{ "AWS": ["arn:aws:iam::333333333333:role/c"{third}, "111111111111"] }}
            }}]
        }}"#
    );
    infra! { provider(stack) =>
        resource Identity { id: "shared", custom_config: { AssumeRolePolicyDocument: policy } };
    }
    Ok(())
}

/// The stage is the version.
pub fn cluster_version(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let cluster = resource KubernetesCluster {
            id: "cluster",
            network: &vpc,
            version: stage,
            node_pools: [NodePool { name: "main", count: 1, max_count: 3 }],
        };
        stack.output("connection", &cluster.connection);
    }
    Ok(())
}

pub fn kept_bucket(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        resource Bucket { id: "files", region: "us-east", versioning: true, force_destroy: stage == "forced" };
    }
    Ok(())
}

pub fn lookups(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let key = resource ExistingSshKey { id: "key", name: "laptop" };
        let zone = resource ExistingDnsZone { id: "zone", domain: "example.com" };
        let server = resource Vm {
            id: "server",
            network: &vpc,
            public: stage != "private",
            instance_type: "small",
            image: "ubuntu-24.04",
            ssh_keys: [&key],
        };
        resource DnsRecord { id: "www", zone: &zone, host: "www", values: [&server.private_ip] };
        stack.output("cidr", &vpc.cidr);
        stack.output("name_servers", &zone.name_servers);
    }
    Ok(())
}

/// All that picks a zone or subnets in someone else's network.
pub fn tenant(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    infra! { aws =>
        let vpc = resource ExistingVpc { id: "network", name: "theirs", region: "us-east" };
        let zone = u8::from(stage == "rezoned");
        resource Vm { id: "server", network: &vpc, zone, public: false, instance_type: "small", image: "ubuntu-24.04" };
        resource Volume { id: "disk", network: &vpc, size_gb: 5, on_delete: "discard" };
        resource LoadBalancer { id: "balancer", network: &vpc, public: false, listeners: [Listener::http(80)] };
        resource Database { id: "db", network: &vpc, engine: "postgres", version: "16", on_delete: "discard" };
        resource KubernetesCluster { id: "cluster", network: &vpc, version: "1.33", node_pools: [NodePool { name: "main" }] };
    }
    Ok(())
}

pub fn mistakes(stack: &Stack, _: &str) -> Result<()> {
    let aws = stack.provider(Aws::from_env().region("eu-west"));
    let vpc = network(&aws);
    infra! { aws =>
        resource Vpc { id: "nowhere", cidr: "10.0.0.0/16", region: "us-esat" };
        resource Vpc { id: "vast", cidr: "10.0.0.0/8", region: "us-east" };
        let key = resource SshKey { id: "key", public_key: PUBLIC_KEY, tags: { "aws:owner": "x" } };
        resource Vm { id: "tiny", network: &vpc, instance_type: "smal", image: "ubuntu-24.04", ssh_keys: [&key] };
        resource Volume { id: "far", network: &vpc, size_gb: 1, zone: 3 };
        resource LoadBalancer { id: "mixed", network: &vpc, listeners: [Listener::tcp(22), Listener::http(80)] };
        resource Database { id: "cramped", network: &vpc, engine: "mysql", version: "8.4", storage_gb: 5 };
        resource Bucket { id: "shouting", name: "FILES", region: "us-east" };
        let zone = resource DnsZone { id: "zone", name: "shop", domain: "example.com" };
        resource DnsRecord { id: "www", name: "www", zone: &zone, host: "@", values: ["192.0.2.1"] };
        let west = resource Vpc { id: "west", cidr: "10.1.0.0/16", region: "us-west" };
        let disk = resource Volume { id: "disk", network: &west, size_gb: 1 };
        let group = resource SecurityGroup { id: "group", network: &west };
        resource Vm { id: "astray", network: &vpc, instance_type: "small", image: "ubuntu-24.04", volumes: [&disk], security_groups: [&group] };
        resource LoadBalancer { id: "front", network: &vpc, listeners: [Listener::http(80)], security_groups: [&group] };
    }
    Ok(())
}

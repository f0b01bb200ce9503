//! What real AWS is stricter about than moto. The stage lists what is declared, joined by `+`.

use kyku::prelude::*;
use kyku_aws::Aws;
use kyku_kubernetes::{K8sNamespace, Kubernetes};

use super::super::{PUBLIC_KEY, edits, variable};
use super::{default_network, provider};

pub fn stack(stack: &Stack, stage: &str) -> Result<()> {
    let (aws, has) = (provider(stack), edits(stage));
    if has("key") {
        infra! { aws => resource SshKey { id: "key", public_key: PUBLIC_KEY }; }
        infra! { aws => resource ManagedSecret { id: "secret", value: Secret::new("a canary".to_owned()) }; }
    }
    if has("roles") {
        roles(&aws);
    }
    if has("wrong") {
        wrong(&aws);
    }
    if has("placed") {
        placed(stack, &aws, stage);
    }
    Ok(())
}

fn roles(aws: &Scope<Aws>) {
    infra! { aws =>
        let bucket = resource Bucket { id: "bucket", region: "us-east" };
        let limited = resource Role {
            id: "limited",
            statements: [Statement { actions: ["s3:GetBucketTagging"], resources: [&bucket.arn] }],
            managed_policies: [variable("POLICY")],
        };
        let borrowed = resource Role { id: "borrowed", managed_policies: [variable("POLICY")] };
        resource Identity { id: "app", roles: [&limited, &borrowed] };
    }
}

fn wrong(aws: &Scope<Aws>) {
    infra! { aws =>
        let network = &resource Vpc { id: "own", cidr: "10.0.0.0/16", region: "us-east" };
        resource SecurityGroup { id: "group", network, name: "sg-web" };
        resource LoadBalancer { id: "front", network, name: "internal-api", listeners: [Listener::http(80)], tags: { "team": "a,b" } };
        resource Role { id: "role", managed_policies: ["ReadOnlyAccess"], tags: { "team": "R&D" } };
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        resource DnsRecord { id: "apex", zone: &zone, host: "@", record_type: "NS", values: ["ns1.example.net."] };
        resource Vm { id: "far", network, instance_type: "small", image: "ubuntu-24.04", zone: "eu-west-1a" };
        resource Vm { id: "kept", network, instance_type: "small", image: "ubuntu-24.04", private_ip: "10.0.0.2", subnet: "subnet-1" };
        resource Database { id: "slow", network, engine: "postgres", version: "16", instance_type: "small", storage_gb: 100, custom_config: { Iops: 4000 } };
    }
}

/// What is in the account's default network.
fn placed(stack: &Stack, aws: &Scope<Aws>, stage: &str) {
    let (has, network) = (edits(stage), &default_network(aws));
    infra! { aws =>
        if has("groups") {
            resource SecurityGroup { id: "sg-web", network };
        }
        if has("subnet") {
            resource Vm { id: "server", network, instance_type: "small", image: "ubuntu-24.04", subnet: variable("SUBNET") };
        }
        if has("database") {
            let storage_gb = [100, 500].into_iter().find(|size| has(&size.to_string()));
            resource Database { id: "database", network, engine: "postgres", version: "16.9", instance_type: "small", storage_gb };
        }
        if has("balancer") {
            let zone = resource ExistingDnsZone { id: "zone", domain: "example.com" };
            let server = resource Vm { id: "server", network, instance_type: "small", image: "ubuntu-24.04" };
            let listeners = [Listener::https(443, Tls::managed(&zone, ["www.example.com"]))];
            resource LoadBalancer { id: "front", network, listeners, targets: [&server] };
        }
        if has("cluster") {
            let node_pools = [NodePool { name: "intel", count: 1 }, NodePool { name: "arm", count: 1, instance_type: "t4g.medium" }];
            let cluster = resource KubernetesCluster { id: "cluster", network, version: "1.33", node_pools };
            if has("workload") {
                let inside = stack.provider(Kubernetes::from_cluster(&cluster.connection));
                infra! { inside => resource K8sNamespace { id: "apps" }; }
            }
        }
    }
}

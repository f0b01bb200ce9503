//! Stacks that trade outputs with other providers. A native resource stands in for theirs.

use kyku::prelude::*;

use super::{Entry, PUBLIC_KEY, pairs};

pub const STACKS: &[Entry] = &[
    #[cfg(feature = "aws")]
    ("mixing/aws/lookups", |stack, stage| {
        with_key_and_group(stack, &stack.provider(kyku_aws::Aws::from_env()), stage)
    }),
    #[cfg(feature = "aws")]
    ("mixing/aws/outputs", aws),
    #[cfg(feature = "digitalocean")]
    ("mixing/digitalocean/lookups", |stack, stage| {
        with_key(stack, &super::digitalocean::cloud(stack), stage)
    }),
    #[cfg(feature = "digitalocean")]
    ("mixing/digitalocean/outputs", |stack, stage| {
        managed(stack, &super::digitalocean::cloud(stack), stage);
        Ok(())
    }),
    #[cfg(feature = "gcp")]
    ("mixing/gcp/lookups", |stack, stage| with_own_key(stack, &super::gcp::cloud(stack), stage)),
    #[cfg(feature = "gcp")]
    ("mixing/gcp/outputs", gcp),
    #[cfg(feature = "hetzner")]
    ("mixing/hetzner/lookups", |stack, stage| {
        with_key_and_group(stack, &super::hetzner::cloud(stack), stage)
    }),
    #[cfg(feature = "hetzner")]
    ("mixing/hetzner/json", json),
];

/// What every cloud offers.
trait Cloud:
    Supports<Vpc>
    + Supports<SecurityGroup>
    + Supports<SshKey>
    + Supports<Vm>
    + Supports<DnsZone>
    + Supports<DnsRecord>
    + Supports<ExistingVpc>
    + Supports<ExistingDnsZone>
{
}

#[cfg(feature = "aws")]
impl Cloud for kyku_aws::Aws {}
#[cfg(feature = "digitalocean")]
impl Cloud for kyku_digitalocean::Digitalocean {}
#[cfg(feature = "gcp")]
impl Cloud for kyku_gcp::Gcp {}
#[cfg(feature = "hetzner")]
impl Cloud for kyku_hetzner::Hetzner {}

/// A network and a zone that are looked up by outputs, and a key that is made from one.
fn found<P: Cloud>(
    stack: &Stack,
    cloud: &Scope<P>,
    stage: &str,
) -> (Handle<Vpc, P>, Handle<SshKey, P>) {
    let made = pairs::network(cloud);
    let region = if super::variable("CLOUD") == "aws" { "us-east" } else { "eu-central" };
    let network_id = match stage {
        "empty" => made.provider_id.map(|_| String::new()),
        _ => made.provider_id.clone(),
    };
    let text = match stage {
        "private" => "-----BEGIN OPENSSH PRIVATE KEY-----\nthe-canary-of-a-key".to_owned(),
        _ => format!("{PUBLIC_KEY} made elsewhere\n"),
    };
    infra! { cloud =>
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        let zone = resource ExistingDnsZone { id: "found-zone", domain: "example.com", provider_id: &zone.provider_id };
        resource DnsRecord { id: "www", zone: &zone, host: "www", values: ["192.0.2.1"] };
        stack.output("domain", &zone.domain);
        let key = resource SshKey { id: "key", public_key: made.provider_id.map(move |_| text.clone()) };
        // Its id is known before it has its subnets.
        let network = resource ExistingVpc { id: "found-network", provider_id: network_id, region, depends_on: [&made] };
        stack.output("cidr", &network.cidr);
        stack.output("fingerprint", &key.fingerprint);
        (network, key)
    }
}

fn server<P: Cloud>(
    cloud: &Scope<P>,
    network: &Handle<Vpc, P>,
    key: &Handle<SshKey, P>,
    security_groups: &[Handle<SecurityGroup, P>],
) -> Handle<Vm, P> {
    infra! { cloud =>
        resource Vm { id: "server", network, instance_type: "small", image: "ubuntu-24.04", ssh_keys: [key], security_groups }
    }
}

fn with_own_key<P: Cloud>(stack: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    let (network, key) = found(stack, cloud, stage);
    server(cloud, &network, &key, &[]);
    Ok(())
}

fn with_key<P>(stack: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()>
where
    P: Cloud + Supports<ExistingSshKey>,
{
    let (network, key) = found(stack, cloud, stage);
    infra! { cloud =>
        let key = resource ExistingSshKey { id: "found-key", provider_id: &key.provider_id };
        server(cloud, &network, &key, &[]);
    }
    Ok(())
}

fn with_key_and_group<P>(stack: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()>
where
    P: Cloud + Supports<ExistingSshKey> + Supports<ExistingSecurityGroup>,
{
    let (network, key) = found(stack, cloud, stage);
    infra! { cloud =>
        let key = resource ExistingSshKey { id: "found-key", provider_id: &key.provider_id };
        let group = resource SecurityGroup { id: "group", name: "theirs", network: &network };
        let by_name = resource ExistingSecurityGroup { id: "named-group", network: &network, name: group.provider_id.map(|_| "theirs".to_owned()) };
        let group = resource ExistingSecurityGroup { id: "found-group", network: &network, provider_id: &group.provider_id };
        stack.output("group", &by_name.provider_id);
        if super::variable("CLOUD") == "aws" {
            resource SecurityGroup { id: "behind", network: &network, ingress: [Rule::tcp(5432).from(&group)] };
            stack.output("zones", &network.availability_zones);
        }
        server(cloud, &network, &key, &[group]);
    }
    Ok(())
}

/// Publishes each of these outputs of a handle as `handle.output`.
macro_rules! publish {
    ($stack:ident, $handle:ident: $($output:ident),+) => {
        $($stack.output(concat!(stringify!($handle), ".", stringify!($output)), &$handle.$output);)+
    };
}

/// A network with a database and a cluster. At the stage `bare` they publish nothing.
fn managed<P>(
    stack: &Stack,
    cloud: &Scope<P>,
    stage: &str,
) -> (Handle<Vpc, P>, Handle<Database, P>, Handle<KubernetesCluster, P>)
where
    P: Supports<Vpc> + Supports<Database> + Supports<KubernetesCluster>,
{
    let network = pairs::network(cloud);
    infra! { cloud =>
        let db = resource Database { id: "db", network: &network, engine: "postgres", version: "16", database: "shop", on_delete: "discard" };
        let cluster = resource KubernetesCluster { id: "cluster", network: &network, version: "1.33", node_pools: [NodePool { name: "main" }] };
        if stage != "bare" {
            publish!(stack, db: database);
            publish!(stack, cluster: name, certificate_authority);
        }
        if stage == "absent" {
            publish!(stack, cluster: oidc_issuer);
        }
        (network, db, cluster)
    }
}

#[cfg(feature = "gcp")]
fn gcp(stack: &Stack, stage: &str) -> Result<()> {
    let cloud = &super::gcp::cloud(stack);
    let (network, db, _) = managed(stack, cloud, stage);
    infra! { cloud =>
        let key = resource SshKey { id: "key", public_key: PUBLIC_KEY };
        let group = resource SecurityGroup { id: "group", network: &network };
        let vm = server(cloud, &network, &key, std::slice::from_ref(&group));
        let disk = resource Volume { id: "disk", network: &network, size_gb: 10, on_delete: "discard" };
        let zone = resource DnsZone { id: "zone", domain: "Example.com." };
        let settings = resource ManagedSecret { id: "settings", value: Secret::generate("settings") };
        let identity = resource Identity { id: "worker" };
        if stage != "bare" {
            publish!(stack, network: name, self_link, subnetwork_name, subnetwork_self_link);
            publish!(stack, db: name, connection_name);
            publish!(stack, group: tag);
            publish!(stack, vm: name, self_link);
            publish!(stack, disk: name, self_link);
            publish!(stack, zone: name, domain);
            publish!(stack, settings: name);
            publish!(stack, identity: email);
        }
    }
    Ok(())
}

#[cfg(feature = "aws")]
fn aws(stack: &Stack, stage: &str) -> Result<()> {
    let cloud = &stack.provider(kyku_aws::Aws::from_env());
    let (network, db, cluster) = managed(stack, cloud, stage);
    infra! { cloud =>
        let pair = resource SshKey { id: "pair", public_key: PUBLIC_KEY };
        let zone = resource DnsZone { id: "zone", domain: "Example.com." };
        let settings = resource ManagedSecret { id: "app-settings", value: Secret::generate("settings") };
        let identity = resource Identity { id: "worker" };
        let mut listeners = vec![Listener::http(80).to(8080)];
        listeners.extend((stage == "wider").then(|| Listener::http(81)));
        let balancer = resource LoadBalancer { id: "balancer", network: &network, listeners };
        if stage != "bare" {
            publish!(stack, network: availability_zones, public_route_table_id, private_route_table_id);
            publish!(stack, db: name, security_group_id);
            // moto gives a cluster no security group.
            publish!(stack, cluster: node_role_name, node_role_arn);
            publish!(stack, pair: name);
            publish!(stack, zone: domain);
            publish!(stack, settings: name);
            publish!(stack, identity: name, instance_profile_name);
            publish!(stack, balancer: zone_id, security_group_ids);
            stack.output("issuer", &cluster.oidc_issuer);
            stack.output("listener", balancer.listener_arn(if stage == "closed" { 443 } else { 80 }));
            stack.output("targets", balancer.target_group_arn(8080));
        }
    }
    Ok(())
}

#[cfg(feature = "hetzner")]
fn json(stack: &Stack, stage: &str) -> Result<()> {
    let cloud = &super::hetzner::cloud(stack);
    let network = pairs::network(cloud);
    let nothing = network.provider_id.map(|_| None::<String>);
    let range = interpolate!("{network.cidr}:sub");
    stack.output("open", kyku::json!({ "absent": nothing, (range): [&network.cidr] }));
    stack.output("named", kyku::json!({ "password": "the-named-canary" }));
    infra! { cloud =>
        resource Vm {
            id: "server",
            network,
            instance_type: "small",
            image: "ubuntu-24.04",
            user_data: kyku::json!({ "login": Secret::from_env("LOGIN"), "stage": stage }),
        };
    }
    Ok(())
}

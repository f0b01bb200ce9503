//! Stacks for whichever cloud `CLOUD` names.

use kyku::prelude::*;

use super::options::{bucket_rules, machines, managed};
use super::{Entry, PUBLIC_KEY, pairs, variable};

/// Calls a function that is generic over the cloud, with the one that the test chose.
macro_rules! on_cloud {
    ($function:ident) => {
        |stack, stage| match variable("CLOUD").as_str() {
            "aws" => $function(stack, &super::aws::provider(stack), stage),
            "digitalocean" => $function(stack, &super::digitalocean::cloud(stack), stage),
            "gcp" => $function(stack, &super::gcp::cloud(stack), stage),
            _ => $function(stack, &super::hetzner::cloud(stack), stage),
        }
    };
}

pub const STACKS: &[Entry] = &[
    ("any/fleet", on_cloud!(fleet)),
    ("any/server", on_cloud!(server)),
    ("any/edits", on_cloud!(edits)),
    ("any/sized", on_cloud!(sized)),
    ("any/lookups", on_cloud!(lookups)),
    ("any/record", on_cloud!(record)),
    ("any/mistakes", on_cloud!(mistakes)),
    ("any/machines", on_cloud!(machines)),
    ("any/bucket_rules", on_cloud!(bucket_rules)),
    ("any/managed", managed),
    ("any/providers", providers),
];

/// What every cloud offers.
pub trait Cloud:
    Supports<Vpc>
    + Supports<SecurityGroup>
    + Supports<SshKey>
    + Supports<Vm>
    + Supports<Volume>
    + Supports<LoadBalancer>
    + Supports<DnsZone>
    + Supports<DnsRecord>
    + Supports<ExistingVpc>
    + Supports<ExistingDnsZone>
{
}

impl Cloud for kyku_aws::Aws {}
impl Cloud for kyku_digitalocean::Digitalocean {}
impl Cloud for kyku_gcp::Gcp {}
impl Cloud for kyku_hetzner::Hetzner {}

/// Twenty resources. The stage `replace` replaces four servers, two of them beside the old ones.
/// At the stage `public`, no script holds a secret.
fn fleet<P: Cloud>(stack: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    let (network, token) = (pairs::network(cloud), Secret::generate("token"));
    infra! { cloud =>
        let key = resource SshKey { id: "key", public_key: PUBLIC_KEY };
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        let groups = [80, 443, 8080].map(|port| resource SecurityGroup {
            id: format!("group-{port}"), network: &network, ingress: [Rule::tcp(port).from("0.0.0.0/0")],
        });
        let disks = ["disk-0", "disk-1"].map(|id| resource Volume { id, network: &network, size_gb: 10, on_delete: "discard" });
        let mut servers = Vec::new();
        for n in 0..6 {
            let release = if stage == "replace" && n < 4 { 2 } else { 1 };
            let script: Text = match stage {
                "public" => "#!/bin/sh\n".into(),
                _ => interpolate!("#!/bin/sh\necho {token} {release}\n").into(),
            };
            servers.push(resource Vm {
                id: format!("web-{n}"),
                network: &network,
                instance_type: "small",
                image: "ubuntu-24.04",
                security_groups: [&groups[n % 3]],
                ssh_keys: [&key],
                volumes: Vec::from_iter(disks.get(n)),
                user_data: script,
                create_before_destroy: n % 2 == 1,
            });
        }
        let balancer = resource LoadBalancer { id: "balancer", network: &network, listeners: [Listener::http(80)], targets: &servers };
        resource DnsRecord { id: "www", zone: &zone, host: "www", target: &balancer };
        for (n, server) in servers.iter().enumerate().skip(2) {
            resource DnsRecord { id: format!("name-{n}"), zone: &zone, host: format!("web-{n}"), values: [&server.public_ip] };
        }
    }
    stack.output("token", token);
    Ok(())
}

/// `COUNT` servers, or one. Each word of the stage is an edit.
fn server<P: Cloud>(_: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    let (network, has) = (pairs::network(cloud), |word| stage.split('+').any(|it| it == word));
    infra! { cloud =>
        let ranges = Rule::tcp(22).from("::0/0").from("2001:0DB8:0::/48").from("192.0.2.0/24");
        let group = resource SecurityGroup { id: if has("regrouped") { "b" } else { "a" }, network: &network, ingress: [ranges] };
        let key = resource SshKey { id: "key", public_key: format!("{PUBLIC_KEY}{}", if has("commented") { " me@laptop\r\n" } else { "" }) };
        for n in 0..variable("COUNT").parse().unwrap_or(1) {
            resource Vm {
                id: format!("web-{n}"),
                network: &network,
                instance_type: if has("larger") { "medium" } else { "small" },
                image: "ubuntu-24.04",
                security_groups: [&group],
                ssh_keys: [&key],
                user_data: if has("rescripted") { "#!/bin/sh\ntrue\n" } else { "#!/bin/sh\n" },
                create_before_destroy: has("beside"),
            };
        }
    }
    Ok(())
}

/// A network, a zone and the `subject` that the stage names. Going from one `EDITION` of it to
/// another, from 0 to 2, takes several calls.
fn edits<P: Cloud>(_: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    let (network, id) = (&pairs::network(cloud), "subject");
    let edition: usize = variable("EDITION").parse().unwrap_or(0);
    let numbers = [&[1_u16, 2][..], &[3, 4, 5], &[6]][edition];
    infra! { cloud =>
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        match stage {
            "group" => drop(resource SecurityGroup { id, network }),
            "server" => {
                let groups = ["first", "second", "third"].map(|id| resource SecurityGroup { id, network });
                resource Vm { id, network, instance_type: "small", image: "ubuntu-24.04", security_groups: [&groups[edition]] };
            }
            "balancer" => {
                let servers = ["first", "second", "third"].map(|id| resource Vm { id, network, instance_type: "small", image: "ubuntu-24.04" });
                let listeners: Vec<_> = numbers.iter().map(|n| Listener::tcp(8000 + n)).collect();
                resource LoadBalancer { id, network, listeners, targets: [&servers[edition]] };
            }
            "record" => {
                let values: Vec<_> = numbers.iter().map(|n| format!("192.0.2.{n}")).collect();
                resource DnsRecord { id, zone: &zone, host: "www", values };
            }
            _ => {}
        }
    }
    Ok(())
}

/// Three servers of the `SIZE` and `IMAGE`, in the `REGION`.
fn sized<P: Cloud>(_: &Stack, cloud: &Scope<P>, _: &str) -> Result<()> {
    let setting = |name, usual: &str| std::env::var(name).unwrap_or_else(|_| usual.to_owned());
    infra! { cloud =>
        let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: setting("REGION", "eu-central") };
        for id in ["web-0", "web-1", "web-2"] {
            resource Vm { id, network: &network, instance_type: setting("SIZE", "small"), image: setting("IMAGE", "ubuntu-24.04") };
        }
    }
    Ok(())
}

/// It builds on what `any/fleet` or `any/record` made.
fn lookups<P: Cloud>(stack: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    stack.name("tenant");
    infra! { cloud =>
        let name = if stage == "misspelt" { "netwrok" } else { "network" };
        let network = resource ExistingVpc { id: "theirs", name, region: "eu-central" };
        let zone = resource ExistingDnsZone { id: "their-zone", domain: "Example.com" };
        let server = resource Vm { id: "tenant", network: &network, instance_type: "small", image: "ubuntu-24.04" };
        resource DnsRecord { id: "tenant-name", zone: &zone, host: "tenant", values: [&server.public_ip] };
        stack.output("range", &network.cidr);
    }
    Ok(())
}

fn record<P: Cloud>(_: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    pairs::network(cloud);
    infra! { cloud =>
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        if stage == "recorded" {
            resource DnsRecord { id: "ours", zone: &zone, host: "zzz", values: ["192.0.2.1"] };
        }
    }
    Ok(())
}

/// Values that a cloud may not honour.
fn mistakes<P: Cloud>(_: &Stack, cloud: &Scope<P>, _: &str) -> Result<()> {
    infra! { cloud =>
        resource Vpc { id: "far", cidr: "10.1.0.0/16", region: "moon" };
        let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "eu-central", nat: true };
        resource Vm { id: "sized", network: &network, instance_type: "smal", image: "ubuntu-24.04", disk_gb: 5, public: false };
        resource Vm { id: "named", name: "Not a name!", network: &network, instance_type: "small", image: "debian-12", tags: { "a b": "c" }, public: false };
        let west = resource Vpc { id: "west", cidr: "10.2.0.0/16", region: "us-west" };
        let disk = resource Volume { id: "disk", network: &west, size_gb: 10 };
        let group = resource SecurityGroup { id: "group", network: &west };
        resource Vm { id: "astray", network: &network, instance_type: "small", image: "debian-12", volumes: [&disk], security_groups: [&group] };
    }
    Ok(())
}

/// No resource, and every provider, for `schema`.
fn providers(stack: &Stack, _: &str) -> Result<()> {
    stack.provider(kyku_aws::Aws::from_env());
    stack.provider(kyku_digitalocean::Digitalocean::from_env());
    stack.provider(kyku_gcp::Gcp::from_env());
    stack.provider(kyku_hetzner::Hetzner::from_env());
    stack.provider(kyku_kubernetes::Kubernetes::from_env());
    Ok(())
}

//! One resource of each type, whose `custom_config` is the JSON in `KEYS`.

use kyku::Json;
use kyku::prelude::*;

use super::fleet::Cloud;
use super::{Entry, PUBLIC_KEY, digitalocean, gcp, hetzner, pairs, variable};

/// The stage is the type's name.
pub const STACKS: &[Entry] = &[
    ("hetzner/keys", |stack, name| match (hetzner::cloud(stack), name) {
        (cloud, "Bucket") => bucket(&cloud),
        (cloud, _) => common(&cloud, name),
    }),
    ("digitalocean/keys", |stack, name| managed(stack, &digitalocean::cloud(stack), name)),
    ("gcp/keys", |stack, name| {
        let cloud = gcp::cloud(stack);
        infra! { cloud =>
            match name {
                "ManagedSecret" => drop(resource ManagedSecret { id: "subject", value: Secret::generate("value"), custom_config: keys() }),
                "Identity" => drop(resource Identity { id: "subject", custom_config: keys() }),
                "Role" => drop(resource Role { id: "subject", permissions: ["compute.disks.list"], custom_config: keys() }),
                _ => return managed(stack, &cloud, name),
            }
        }
        Ok(())
    }),
];

fn entries(name: &str) -> serde_json::Map<String, Json> {
    serde_json::from_str(&variable(name)).unwrap_or_default()
}

fn keys<R, P>() -> CustomConfig<R, P> {
    entries("KEYS")
        .into_iter()
        .fold(CustomConfig::default(), |config, (key, value)| config.with(key, value))
}

fn part_keys<R, P>() -> PartConfig<R, P> {
    entries("PART_KEYS")
        .into_iter()
        .fold(PartConfig::default(), |config, (slot, value)| config.with(slot, value))
}

fn bucket<P: Supports<Bucket>>(cloud: &Scope<P>) -> Result<()> {
    infra! { cloud => resource Bucket { id: "subject", region: "eu-central", force_destroy: variable("FORCE") == "yes", custom_config: keys() }; }
    Ok(())
}

fn managed<P>(stack: &Stack, cloud: &Scope<P>, name: &str) -> Result<()>
where
    P: Cloud + Supports<Bucket> + Supports<Database> + Supports<KubernetesCluster>,
{
    let version = |usual: &str| {
        Some(variable("VERSION")).filter(|it| !it.is_empty()).unwrap_or(usual.to_owned())
    };
    infra! { cloud =>
        match name {
            "Bucket" => return bucket(cloud),
            "Database" => {
                let database = resource Database {
                    id: "subject",
                    network: pairs::network(cloud),
                    engine: "postgres",
                    version: version("16"),
                    storage_gb: variable("STORAGE").parse::<u32>().ok(),
                    allow_from: (variable("FENCED") == "yes").then(|| vec![Peer::from("10.0.1.0/24")]),
                    password_version: variable("ROTATION").parse().unwrap_or(1),
                    on_delete: if variable("KEEP") == "yes" { "refuse" } else { "discard" },
                    custom_config: keys(),
                };
                stack.output("url", &database.url);
            }
            "KubernetesCluster" => {
                let size = if variable("POOL") == "large" { "large" } else { "medium" };
                let main = NodePool { name: "main", instance_type: size };
                resource KubernetesCluster { id: "subject", network: pairs::network(cloud), version: version("1.33"), node_pools: [main], custom_config: keys() };
            }
            _ => return common(cloud, name),
        }
    }
    Ok(())
}

fn common<P: Cloud>(cloud: &Scope<P>, name: &str) -> Result<()> {
    let id = "subject";
    infra! { cloud =>
        let network = resource Vpc {
            id: if name == "Vpc" { id } else { "network" },
            cidr: "10.0.0.0/16",
            region: "eu-central",
            custom_config: if name == "Vpc" { keys() } else { CustomConfig::default() },
            part_config: if name == "Vpc" { part_keys() } else { PartConfig::default() },
        };
        let network = &network;
        let instance_type = if variable("SIZE") == "medium" { "medium" } else { "small" };
        match name {
            "Vpc" if variable("OCCUPIED") == "yes" => drop(resource Vm { id: "inside", network, instance_type, image: "ubuntu-24.04" }),
            "Vpc" => {}
            "Vm" => drop(resource Vm { id, network, instance_type, image: "ubuntu-24.04", disk_gb: variable("DISK").parse::<u32>().ok(), custom_config: keys() }),
            "Volume" => drop(resource Volume { id, network, size_gb: 10, on_delete: "discard", custom_config: keys() }),
            "SecurityGroup" => drop(resource SecurityGroup { id, network, custom_config: keys() }),
            "SshKey" => drop(resource SshKey { id, public_key: PUBLIC_KEY, custom_config: keys() }),
            "LoadBalancer" => drop(resource LoadBalancer { id, network, listeners: [Listener::http(80)], custom_config: keys(), part_config: part_keys() }),
            "DnsZone" => drop(resource DnsZone { id, domain: "example.com", custom_config: keys() }),
            _ => {
                let zone = resource DnsZone { id: "zone", domain: "example.com" };
                resource DnsRecord { id, zone: &zone, host: "www", values: ["192.0.2.1"], custom_config: keys() };
            }
        }
    }
    Ok(())
}

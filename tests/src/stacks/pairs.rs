//! A conformance case for each portable resource, on whichever cloud offers it.

use kyku::prelude::*;

use super::{OTHER_PUBLIC_KEY, PUBLIC_KEY, domain, live_domain, replaced, size, updated};

pub fn network<P: Supports<Vpc>>(cloud: &Scope<P>) -> Handle<Vpc, P> {
    // A test's AWS account is inspected in one region.
    let region = if super::variable("CLOUD") == "aws" { "us-east" } else { "eu-central" };
    infra! { cloud => resource Vpc { id: "network", cidr: "10.0.0.0/16", region } }
}

pub fn vpc<P: Supports<Vpc>>(
    cloud: &Scope<P>,
    stage: &str,
    edit: CustomConfig<Vpc, P>,
) -> Result<()> {
    infra! { cloud =>
        resource Vpc {
            id: "subject",
            cidr: replaced(stage, "10.0.0.0/16", "10.1.0.0/20"),
            region: "eu-central",
            custom_config: updated(stage, CustomConfig::default(), edit),
        };
    }
    Ok(())
}

pub fn vm<P>(cloud: &Scope<P>, stage: &str) -> Result<()>
where
    P: Supports<Vpc> + Supports<Vm> + Supports<SshKey> + Supports<SecurityGroup> + Supports<Volume>,
{
    let vpc = network(cloud);
    infra! { cloud =>
        let key = resource SshKey { id: "key", public_key: PUBLIC_KEY };
        let first = resource SecurityGroup { id: "first", network: &vpc };
        let second = resource SecurityGroup { id: "second", network: &vpc };
        let disk = resource Volume { id: "disk", network: &vpc, size_gb: 10, on_delete: "discard" };
        resource Vm {
            id: "subject",
            network: &vpc,
            instance_type: "small",
            image: "ubuntu-24.04",
            ssh_keys: [&key],
            security_groups: [updated(stage, &first, &second)],
            volumes: [&disk],
            user_data: replaced(stage, "#!/bin/sh\necho é\n", "#!/bin/sh\n"),
            tags: { "team": updated(stage, "web", "data") },
        };
    }
    Ok(())
}

/// `moved` is the region and zone of the replacing edit.
pub fn volume<P: Supports<Vpc> + Supports<Volume>>(
    cloud: &Scope<P>,
    stage: &str,
    moved: (&str, u8),
) -> Result<()> {
    let (region, zone) = replaced(stage, ("eu-central", 0), moved);
    infra! { cloud =>
        let vpc = resource Vpc { id: "network", cidr: "10.0.0.0/16", region };
        resource Volume { id: "subject", network: &vpc, size_gb: updated(stage, 10, 20), zone, on_delete: "discard" };
    }
    Ok(())
}

/// The replacing edit moves its network from the first region to the second.
pub fn public_ip<P: Supports<Vpc> + Supports<Vm> + Supports<PublicIp>>(
    cloud: &Scope<P>,
    stage: &str,
    (region, moved): (&str, &str),
) -> Result<()> {
    infra! { cloud =>
        let network = &resource Vpc { id: "network", cidr: "10.0.0.0/16", region: replaced(stage, region, moved) };
        let address = resource PublicIp { id: "subject", network, tags: { "team": updated(stage, "web", "data") } };
        resource Vm { id: "server", network, instance_type: "small", image: "ubuntu-24.04", public_ip: &address };
    }
    Ok(())
}

pub fn security_group<P: Supports<Vpc> + Supports<SecurityGroup>>(
    cloud: &Scope<P>,
    stage: &str,
) -> Result<()> {
    infra! { cloud =>
        let vpc = resource Vpc { id: "network", name: replaced(stage, "one", "other"), cidr: "10.0.0.0/16", region: "eu-central" };
        resource SecurityGroup {
            id: "subject",
            network: &vpc,
            ingress: [Rule::tcp(updated(stage, 22, 2222)).from("192.0.2.0/24").from("2001:0DB8:0::/48"), Rule::icmp().from("::0/0")],
            egress: [Rule::udp(53..=54).to("198.51.100.0/24")],
        };
    }
    Ok(())
}

pub fn ssh_key<P: Supports<Vpc> + Supports<SshKey>>(cloud: &Scope<P>, stage: &str) -> Result<()> {
    network(cloud);
    infra! { cloud =>
        resource SshKey {
            id: "subject",
            name: updated(stage, "one", "other"),
            public_key: format!("{} someone@laptop\r\n", replaced(stage, PUBLIC_KEY, OTHER_PUBLIC_KEY)),
        };
    }
    Ok(())
}

pub fn load_balancer<P>(cloud: &Scope<P>, stage: &str) -> Result<()>
where
    P: Supports<Vpc> + Supports<Vm> + Supports<DnsZone> + Supports<LoadBalancer>,
{
    let vpc = network(cloud);
    infra! { cloud =>
        let [a, b] = ["a", "b"].map(|id| resource Vm { id, network: &vpc, instance_type: "small", image: "ubuntu-24.04" });
        // A real cloud issues no certificate until the zone is delegated to it.
        let is_secure = live_domain().is_none();
        let web = if is_secure {
            let zone = resource DnsZone { id: "zone", domain: "example.com" };
            Listener::https(443, Tls::managed(&zone, [updated(stage, "www.example.com", "shop.example.com")]))
        } else {
            Listener::http(80)
        };
        resource LoadBalancer {
            id: "subject",
            network: &vpc,
            listeners: [replaced(stage, web, Listener::tcp(443)).to(updated(stage, 8080, 9090))],
            redirect_http: replaced(stage, is_secure, false),
            targets: [updated(stage, &a, &b)],
            health_path: updated(stage, None, Some("/ready")),
            public: replaced(stage, true, false),
        };
    }
    Ok(())
}

pub fn database<P: Supports<Vpc> + Supports<Database>>(
    cloud: &Scope<P>,
    stage: &str,
) -> Result<()> {
    let vpc = network(cloud);
    infra! { cloud =>
        resource Database {
            id: "subject",
            network: &vpc,
            engine: replaced(stage, "postgres", "mysql"),
            version: replaced(stage, "16", "8"),
            instance_type: updated(stage, "small", size("medium")),
            password_version: updated(stage, 1, 2),
            on_delete: "discard",
        };
    }
    Ok(())
}

pub fn dns_zone<P: Supports<Vpc> + Supports<DnsZone>>(cloud: &Scope<P>, stage: &str) -> Result<()> {
    network(cloud);
    infra! { cloud =>
        resource DnsZone {
            id: "subject",
            domain: domain(replaced(stage, "Example.com.", "example.org")),
            tags: { "team": updated(stage, "web", "data") },
        };
    }
    Ok(())
}

pub fn dns_record<P: Supports<DnsZone> + Supports<DnsRecord>>(
    cloud: &Scope<P>,
    stage: &str,
) -> Result<()> {
    infra! { cloud =>
        let zone = resource DnsZone { id: "zone", domain: domain("example.com") };
        resource DnsRecord {
            id: "subject",
            zone: &zone,
            host: replaced(stage, "www", "*"),
            values: ["192.0.2.1", updated(stage, "192.0.2.2", "192.0.2.3")],
            ttl: updated(stage, 300, 60),
        };
    }
    Ok(())
}

/// Values that clouds spell in their own ways.
pub fn spellings<P: Supports<DnsZone> + Supports<DnsRecord>>(cloud: &Scope<P>) -> Result<()> {
    infra! { cloud =>
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        resource DnsRecord { id: "mail", zone: &zone, host: "@", record_type: "MX", values: ["10 mail.example.com."] };
        resource DnsRecord { id: "docs", zone: &zone, host: "Docs", record_type: "CNAME", values: ["example.com"] };
        resource DnsRecord { id: "long", zone: &zone, host: "long", record_type: "TXT", values: ["k".repeat(400), "say \"hi\" now".to_owned()] };
        resource DnsRecord { id: "six", zone: &zone, host: "six", record_type: "AAAA", values: ["2001:0DB8:0:0::1"] };
        resource DnsRecord { id: "sip", zone: &zone, host: "_sip._tcp", record_type: "SRV", values: ["1 2 5060 sip.example.com"] };
        resource DnsRecord { id: "caa", zone: &zone, host: "@", record_type: "CAA", values: ["0 issue \"letsencrypt.org\""] };
    }
    Ok(())
}

pub fn kubernetes_cluster<P: Supports<Vpc> + Supports<KubernetesCluster>>(
    cloud: &Scope<P>,
    stage: &str,
) -> Result<()> {
    infra! { cloud =>
        let vpc = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: replaced(stage, "eu-central", "us-east") };
        let main = NodePool { name: "main", count: updated(stage, 2, 3) };
        let more = NodePool { name: "more", instance_type: size("large"), max_count: 5 };
        resource KubernetesCluster {
            id: "subject",
            network: &vpc,
            version: updated(stage, "1.33", "1.34"),
            node_pools: updated(stage, vec![main.clone()], vec![main, more]),
        };
    }
    Ok(())
}

/// `moved` is the region of the replacing edit.
pub fn bucket<P: Supports<Vpc> + Supports<Bucket>>(
    cloud: &Scope<P>,
    stage: &str,
    moved: &str,
) -> Result<()> {
    network(cloud);
    infra! { cloud =>
        resource Bucket {
            id: "subject",
            region: replaced(stage, "eu-central", moved),
            versioning: updated(stage, false, true),
            public: updated(stage, true, false),
        };
    }
    Ok(())
}

pub fn managed_secret<P: Supports<ManagedSecret>>(cloud: &Scope<P>, stage: &str) -> Result<()> {
    infra! { cloud =>
        resource ManagedSecret {
            id: "subject",
            name: replaced(stage, "one", "other"),
            value: Secret::new(updated(stage, "the first canary", "the second canary").to_owned()),
        };
    }
    Ok(())
}

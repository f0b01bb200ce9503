//! The checks that hold on every cloud.

use kyku::prelude::*;

use crate::toy::{Toy, attempt, declare, network};

/// Declares on a network and a zone, and checks that the one error, with its help, holds `words`.
#[track_caller]
fn refuses(
    words: &str,
    declare: impl FnOnce(&Scope<Toy>, &Handle<Vpc, Toy>, &Handle<DnsZone, Toy>),
) {
    let declared = attempt(|_, cloud| {
        let zone = infra! { cloud => resource DnsZone { id: "zone", domain: "example.com" } };
        declare(cloud, &network(cloud), &zone);
    });
    let [error] = declared.0.problems.errors.as_slice() else {
        panic!("{words}: expected one error, got {:?}", declared.errors());
    };
    assert!(error.to_string().contains(words), "{error}");
    assert!(error.next_step().is_some() && error.location().is_some(), "{error}");
}

macro_rules! cases {
    (|$network:ident, $zone:ident| $($words:literal: $type:ident { $($fields:tt)* })*) => {$(
        refuses($words, |cloud, $network, $zone| {
            let _ = ($network, $zone);
            infra! { cloud => resource $type { id: "it", $($fields)* }; }
        });
    )*};
}

#[test]
fn each_mistake_is_one_error_with_a_next_step() {
    cases! { |network, zone|
        r#""10.0.0.0/8" for the range, or "10.0.0.1/32""#: Vpc { cidr: "10.0.0.1/8", region: "a" }
        r#"write "10.0.0.1/32""#: Vpc { cidr: "10.0.0.1", region: "a" }
        "is not a CIDR range": Vpc { cidr: "10.0.0.0/33", region: "a" }
        "IPv6": Vpc { cidr: "fd00::/48", region: "a" }
        "no `ports`": SecurityGroup { network, ingress: [Rule { peers: ["::/0"] }] }
        "no peers": SecurityGroup { network, egress: [Rule::tcp(80)] }
        "empty range": SecurityGroup { network, ingress: [Rule::tcp(0..0).from("::/0")] }
        "`size_gb` is 0": Volume { network, size_gb: 0 }
        "a file's name": SshKey { public_key: "~/.ssh/id_ed25519.pub" }
        "cut short": SshKey { public_key: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBU" }
        "not a version": Database { network, engine: "mysql", version: "latest" }
        "`xn--`": DnsZone { domain: "bücher.example" }
        "neither": DnsRecord { zone, host: "www" }
        "outside the zone": DnsRecord { zone, host: "example.org.", values: ["192.0.2.1"] }
        "type A": DnsRecord { zone, host: "www", values: ["2001:db8::1"] }
        "zone itself": DnsRecord { zone, host: "@", record_type: "CNAME", values: ["a.example."] }
        "twice": DnsRecord { zone, host: "@", record_type: "MX", values: ["1 a", "1 A.example.com"] }
        "no `tls`": LoadBalancer { network, listeners: [Listener { port: 443, protocol: "https" }] }
        "port 80": LoadBalancer { network, listeners: [Listener::http(80), Listener::tcp(80)] }
        "`max_count`": KubernetesCluster {
            network, version: "1.33", node_pools: [NodePool { name: "a", max_count: 1 }]
        }
        "allows nothing": Role {}
        "what to find": ExistingSshKey {}
        "both": ExistingVpc { name: "a", provider_id: "1", region: "a" }
        "ownership mark": Bucket { region: "a", tags: { "kyku-stack": "mine" } }
        "given twice": Bucket { region: "a", tags: { a: "1", "a": "2" } }
    }
}

#[test]
fn a_private_key_is_refused_and_never_shown() {
    let public_key = "-----BEGIN OPENSSH PRIVATE KEY-----\nnotarealkey\n";
    let declared =
        attempt(|_, cloud| drop(infra! { cloud => resource SshKey { id: "k", public_key } }));
    let shown = format!("{:?} {:?}", declared.0.problems, declared.get::<SshKey>("k"));
    assert!(shown.contains("this is a private key") && !shown.contains("notarealkey"), "{shown}");
}

#[test]
fn a_rule_cannot_name_a_group_on_another_cloud() {
    let declared = attempt(|stack, cloud| {
        let far = infra! { stack.provider(Toy("other")) =>
            let network = resource Vpc { id: "far-net", cidr: "10.1.0.0/16", region: "a" };
            resource SecurityGroup { id: "far", network }
        };
        infra! { cloud =>
            let ingress = [Rule::tcp(22).from(&far)];
            resource SecurityGroup { id: "near", network: network(cloud), ingress };
        }
    });
    assert_eq!(declared.errors(), ["near: `ingress[0]` names `far`, which is on other"]);
}

#[test]
fn a_host_gets_its_zone_once() {
    for (host, fqdn, relative) in [
        ("@", "example.com", "@"),
        ("Docs", "docs.example.com", "docs"),
        ("a.b.example.com.", "a.b.example.com", "a.b"),
        ("*", "*.example.com", "*"),
        ("notexample.com", "notexample.com.example.com", "notexample.com"),
    ] {
        let declared = declare(|_, cloud| {
            infra! { cloud =>
                let zone = resource DnsZone { id: "zone", domain: "Example.com" };
                resource DnsRecord { id: "it", zone, host, values: ["192.0.2.1"] };
            }
        });
        let record = declared.get::<DnsRecord>("it");
        assert_eq!((&*record.fqdn(), &*record.relative_host()), (fqdn, relative));
    }
}

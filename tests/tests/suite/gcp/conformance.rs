//! The conformance suite, over all that Google Cloud offers.

use kyku_gcp::Gcp;
use kyku_tests::conformance::{Case, Step};
use kyku_tests::fake::Fake;
use serde_json::{Value, json};

/// The case that drifts when the last object of `collection` gets `value` at this JSON Pointer.
fn edited(
    stack: &'static str,
    collection: &'static str,
    pointer: &'static str,
    value: Value,
) -> Case<Fake> {
    Case::new(stack).drift(move |fake: &Fake, _| {
        let id = fake.ids(collection).pop().unwrap();
        fake.edit(collection, id, |it| {
            *it.pointer_mut(pointer).expect("it has that field") = value.clone()
        });
    })
}

/// The case that drifts when the last object of `collection` is removed.
fn removed(stack: &'static str, collection: &'static str) -> Case<Fake> {
    Case::new(stack)
        .drift(move |fake: &Fake, _| fake.remove(collection, fake.ids(collection).pop().unwrap()))
}

kyku_tests::conformance! {
    provider: Gcp::from_env();
    vpc("Vpc"): Fake::gcp() => removed("gcp/vpc", "subnetworks");
    vm("Vm"): Fake::gcp() => edited("gcp/vm", "instances", "/labels/team", json!("x"));
    public_ip("PublicIp"): Fake::gcp() => Case::removed("gcp/public_ip", "addresses")
        .without(Step::Update, "it has nothing but its name and region");
    volume("Volume"): Fake::gcp() => edited("gcp/volume", "disks", "/sizeGb", json!("5"));
    security_group("SecurityGroup"): Fake::gcp() => edited("gcp/security_group", "firewalls", "/targetTags", json!(["x"]));
    ssh_key("SshKey"): Fake::gcp() => Case::new("gcp/ssh_key")
        .without(Step::Drift, "it is no object in the cloud")
        .without(Step::Import, "it is no object in the cloud");
    load_balancer("LoadBalancer"): Fake::gcp() => edited("gcp/load_balancer", "backendServices", "/backends", json!([]));
    database("Database"): Fake::gcp() => edited("gcp/database", "sqlInstances", "/settings/tier", json!("db-f1-micro"));
    dns_zone("DnsZone"): Fake::gcp() => edited("gcp/dns_zone", "managedZones", "/labels/team", json!("x"));
    dns_record("DnsRecord"): Fake::gcp() => edited("gcp/dns_record", "rrsets", "/ttl", json!(77));
    kubernetes_cluster("KubernetesCluster"): Fake::gcp() => edited("gcp/kubernetes_cluster", "clusters", "/nodePools/0/initialNodeCount", json!(7));
    bucket("Bucket"): Fake::gcp() => edited("gcp/bucket", "buckets", "/versioning/enabled", json!(true));
    managed_secret("ManagedSecret"): Fake::gcp() => removed("gcp/managed_secret", "secrets");
    identity("Identity"): Fake::gcp() => Case::new("gcp/identity").drift(|fake: &Fake, _| {
        fake.edit("policies", format!("buckets/{}", fake.ids("buckets")[0]), |policy| policy["bindings"] = json!([]));
    });
    role("Role"): Fake::gcp() => edited("gcp/role", "roles", "/includedPermissions", json!(["a.b.c"]));
}

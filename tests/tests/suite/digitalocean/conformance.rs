//! The conformance suite, over all that DigitalOcean offers.

use kyku_digitalocean::Digitalocean;
use kyku_tests::conformance::{Case, Step};
use kyku_tests::fake::{Fake, Vendor};
use kyku_tests::services::WithStorage;
use serde_json::json;

kyku_tests::conformance! {
    provider: Digitalocean::from_env();
    vpc("Vpc"): Fake::digitalocean() => Case::edited("digitalocean/vpc", "vpcs", "/name", json!("x"));
    vm("Vm"): Fake::digitalocean() => Case::edited("digitalocean/vm", "droplets", "/name", json!("x"));
    public_ip("PublicIp"): Fake::digitalocean() => Case::edited("digitalocean/public_ip", "reserved_ips", "/droplet", json!(null))
        .without(Step::Update, "it has nothing but its region")
        .without(Step::Crash, "nothing tells a lost one from someone else's");
    volume("Volume"): Fake::digitalocean() => Case::edited("digitalocean/volume", "volumes", "/size_gigabytes", json!(5));
    security_group("SecurityGroup"): Fake::digitalocean() => Case::edited("digitalocean/security_group", "firewalls", "/inbound_rules", json!([]))
        .without(Step::Replace, "renaming its network, which is that stage, is an update here");
    ssh_key("SshKey"): Fake::digitalocean() => Case::removed("digitalocean/ssh_key", "ssh_keys");
    load_balancer("LoadBalancer"): Fake::digitalocean() => Case::edited("digitalocean/load_balancer", "load_balancers", "/droplet_ids", json!([]));
    database("Database"): Fake::digitalocean() => Case::edited("digitalocean/database", "databases", "/rules", json!([]));
    dns_zone("DnsZone"): Fake::digitalocean() => Case::removed("digitalocean/dns_zone", "domains")
        .without(Step::Update, "a domain has nothing but its name");
    dns_record("DnsRecord"): Fake::digitalocean() => Case::new("digitalocean/dns_record").drift(|fake: &Fake, _| {
        fake.remove("domain_records", &fake.ids("domain_records")[0]);
    });
    kubernetes_cluster("KubernetesCluster"): Fake::digitalocean() =>
        Case::edited("digitalocean/kubernetes_cluster", "kubernetes_clusters", "/node_pools/0/count", json!(7));
    #[ignore = "needs moto"]
    bucket("Bucket"): WithStorage::start(Vendor::DigitalOcean) => Case::new("digitalocean/bucket").drift(|cloud: &WithStorage, id| {
        cloud.storage.boto(&format!("s3.delete_bucket_policy(Bucket={id:?})"));
    });
}

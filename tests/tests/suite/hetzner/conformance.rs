//! The conformance suite, over all that Hetzner offers.

use kyku_hetzner::Hetzner;
use kyku_tests::conformance::{Case, Step};
use kyku_tests::fake::{Fake, Vendor};
use kyku_tests::services::WithStorage;
use serde_json::json;

kyku_tests::conformance! {
    provider: Hetzner::from_env();
    vpc("Vpc"): Fake::hetzner() => Case::edited("hetzner/vpc", "networks", "/name", json!("x"));
    vm("Vm"): Fake::hetzner() => Case::edited("hetzner/vm", "servers", "/labels/team", json!("x"));
    public_ip("PublicIp"): Fake::hetzner() => Case::edited("hetzner/public_ip", "primary_ips", "/auto_delete", json!(true));
    volume("Volume"): Fake::hetzner() => Case::edited("hetzner/volume", "volumes", "/name", json!("x"));
    security_group("SecurityGroup"): Fake::hetzner() => Case::edited("hetzner/security_group", "firewalls", "/rules", json!([]))
        .without(Step::Replace, "every field of a firewall changes in place");
    ssh_key("SshKey"): Fake::hetzner() => Case::removed("hetzner/ssh_key", "ssh_keys");
    load_balancer("LoadBalancer"): Fake::hetzner() => Case::edited("hetzner/load_balancer", "load_balancers", "/services", json!([]));
    dns_zone("DnsZone"): Fake::hetzner() => Case::edited("hetzner/dns_zone", "zones", "/labels/team", json!("x"));
    dns_record("DnsRecord"): Fake::hetzner() => Case::new("hetzner/dns_record").drift(|fake: &Fake, _| {
        fake.edit("rrsets", &fake.ids("rrsets")[0], |set| set["ttl"] = json!(77));
    });
    #[ignore = "needs moto"]
    bucket("Bucket"): WithStorage::start(Vendor::Hetzner) => Case::new("hetzner/bucket").drift(|cloud: &WithStorage, id| {
        cloud.storage.boto(&format!("s3.delete_bucket_policy(Bucket={id:?})"));
    });
}

//! Outputs and lookups on Hetzner, DigitalOcean and Google Cloud.

use kyku_tests::conformance::Backend;
use kyku_tests::fake::Fake;
use kyku_tests::project::Project;
use serde_json::Value;

use super::shared::{looks_up_by_outputs, outputs_over_older_state};

fn project(fake: &Fake, stack: &str) -> Project {
    Project::new(&format!("mixing/{stack}")).envs(Backend::env(fake))
}

#[test]
fn hetzner_looks_up_by_outputs() {
    let fake = Fake::hetzner();
    let mut project = project(&fake, "hetzner/lookups");
    looks_up_by_outputs(&mut project);
    let group = project.provider_id("group");
    assert_eq!(project.outputs()["group"], group);
    assert_eq!(fake.objects("servers")[0]["public_net"]["firewalls"][0]["id"].to_string(), group);
    project.destroy();
    assert!(fake.is_empty());
}

#[test]
fn digitalocean_looks_up_by_outputs() {
    let fake = Fake::digitalocean();
    let mut project = project(&fake, "digitalocean/lookups");
    looks_up_by_outputs(&mut project);
    assert_eq!(fake.objects("droplets")[0]["vpc_uuid"], project.provider_id("network"));
    project.destroy();
    assert_eq!(fake.count("droplets") + fake.count("ssh_keys") + fake.count("domains"), 0);
}

#[test]
fn gcp_looks_up_by_outputs() {
    let fake = Fake::gcp();
    let mut project = project(&fake, "gcp/lookups");
    looks_up_by_outputs(&mut project);
    let metadata = fake.objects("instances")[0]["metadata"].to_string();
    assert!(metadata.contains("kyku:ssh-ed25519 ") && !metadata.contains("elsewhere"));
    project.destroy();
    assert!(fake.is_empty());
}

#[track_caller]
fn assert_pem(text: &Value) {
    assert!(text.as_str().unwrap().starts_with("-----BEGIN CERTIFICATE-----"), "{text}");
}

#[test]
fn digitalocean_gives_what_its_api_says() {
    let fake = Fake::digitalocean();
    let mut project = project(&fake, "digitalocean/outputs");
    let outputs = outputs_over_older_state(&mut project, &[("cluster", "name")]);
    assert_eq!(outputs["cluster.name"], fake.objects("kubernetes_clusters")[0]["name"]);
    assert_eq!(outputs["db.database"], "shop");
    assert_pem(&outputs["cluster.certificate_authority"]);
    project.stage("absent").run("validate").failure().says("has no output `oidc_issuer`");
}

#[test]
fn gcp_gives_what_its_api_says() {
    let fake = Fake::gcp();
    let mut project = project(&fake, "gcp/outputs");
    let outputs = outputs_over_older_state(&mut project, &[("db", "connection_name")]);
    for (output, collection, key) in [
        ("network.name", "networks", "name"),
        ("network.self_link", "networks", "selfLink"),
        ("network.subnetwork_name", "subnetworks", "name"),
        ("network.subnetwork_self_link", "subnetworks", "selfLink"),
        ("db.name", "sqlInstances", "name"),
        ("db.connection_name", "sqlInstances", "connectionName"),
        ("cluster.name", "clusters", "name"),
        ("vm.name", "instances", "name"),
        ("vm.self_link", "instances", "selfLink"),
        ("disk.name", "disks", "name"),
        ("disk.self_link", "disks", "selfLink"),
        ("zone.name", "managedZones", "name"),
        ("identity.email", "serviceAccounts", "email"),
    ] {
        let told: Vec<_> = fake.objects(collection).iter().map(|it| it[key].clone()).collect();
        assert!(told.contains(&outputs[output]), "{output}: {} in {told:?}", outputs[output]);
    }
    assert_eq!(outputs["group.tag"], fake.objects("instances")[0]["tags"]["items"][0]);
    assert_eq!([&outputs["zone.domain"], &outputs["settings.name"]], ["example.com", "settings"]);
    assert_pem(&outputs["cluster.certificate_authority"]);
}

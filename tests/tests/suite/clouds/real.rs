//! What Hetzner, DigitalOcean and Google Cloud do beyond their descriptions.

use std::time::Duration;

use kyku_tests::fake::{Fake, Fault, Vendor};
use kyku_tests::project::Project;
use serde_json::json;

use super::on;

const APPLY: &str = "apply --auto-approve";

#[test]
fn hetzner_is_sent_the_names_of_ssh_keys() {
    let (fake, project) = on(Vendor::Hetzner, "hetzner/vm");
    project.apply();
    assert_eq!(fake.requests_to("create_server")[0].body["ssh_keys"], json!(["key"]));
}

/// New objects stay hidden however slow this machine is, and Kyku allows longer for that.
fn lagging(vendor: Vendor, stack: &str) -> (Fake, Project) {
    let (fake, mut project) = on(vendor, stack);
    fake.hide_new_objects(2, Duration::from_secs(3600));
    project.set("KYKU_TIME_SCALE", "0.3");
    (fake, project)
}

#[test]
fn a_new_database_or_service_account_that_is_not_seen_yet_is_waited_for() {
    for (vendor, stack, status) in
        [(Vendor::DigitalOcean, "digitalocean/database", 404), (Vendor::Gcp, "gcp/identity", 403)]
    {
        let (fake, project) = lagging(vendor, stack);
        project.apply();
        assert!(fake.requests().iter().any(|it| it.status == Some(status)));
    }
}

#[test]
fn digitalocean_is_sent_a_caa_issuer_with_a_final_dot() {
    let (fake, project) = on(Vendor::DigitalOcean, "digitalocean/spellings");
    project.converge();
    let creates = fake.requests_to("domains_create_record");
    assert_eq!(
        creates.iter().find(|it| it.body["type"] == "CAA").unwrap().body["data"],
        "letsencrypt.org."
    );
}

#[test]
fn an_organisation_policy_is_a_refusal_and_is_not_retried() {
    let (fake, project) = on(Vendor::Gcp, "gcp/bucket");
    let message = "'europe-west3' violates constraint 'constraints/gcp.resourceLocations'";
    let body = json!({ "error": { "code": 412, "message": message, "errors": [{ "reason": "conditionNotMet" }] } });
    fake.inject_once(
        |it| it.operation == "storage.buckets.insert",
        Fault::Body(412, body.to_string()),
    );
    project.run(APPLY).failure().says("gcp.resourceLocations").says("a policy of the organisation");
}

#[test]
fn a_google_machine_is_behind_one_balancer_at_a_time() {
    let (fake, mut project) = on(Vendor::Gcp, "any/managed");
    project.stage("balancers+first+second").run("validate").failure().says("one balancer only");
    project.stage("balancers+first").apply();
    project.stage("balancers+second").converge();
    assert_eq!(fake.count("instanceGroups"), 1);
}

#[test]
fn a_digitalocean_database_is_retagged_and_never_sent_less_storage_than_it_has() {
    let (fake, mut project) = on(Vendor::DigitalOcean, "any/managed");
    // Its description names databases among what can be tagged, and omits them from this key's values.
    fake.allow_key("resource_type");
    project.stage("database").apply();
    let id = project.provider_id("database");
    let database = || fake.object("databases", &id).unwrap();
    project.stage("database+retagged").converge();
    let tags = database()["tags"].as_array().unwrap().clone();
    assert!(tags.contains(&json!("team:data")) && !tags.contains(&json!("team:web")), "{tags:?}");

    fake.edit("databases", &id, |it| it["storage_size_mib"] = json!(70 * 1024));
    project.stage("database+retagged+medium").converge();
    assert_eq!(database()["storage_size_mib"], 70 * 1024);
    project.stage("database+retagged+large").converge();
    assert!(database()["storage_size_mib"].as_u64() > Some(70 * 1024));
    fake.assert_valid();
}

#[test]
fn a_new_doks_cluster_gets_no_paid_control_plane_unasked() {
    let (fake, mut project) = on(Vendor::DigitalOcean, "any/managed");
    project.set("VERSION", "1.36").stage("cluster").converge();
    assert_eq!(fake.objects("kubernetes_clusters")[0]["ha"], false);
}

#[test]
fn a_minor_version_that_gke_raised_is_no_drift() {
    let (fake, mut project) = on(Vendor::Gcp, "any/managed");
    project.set("VERSION", "1.33").stage("cluster").apply();
    fake.edit("clusters", &fake.ids("clusters")[0], |it| {
        it["currentMasterVersion"] = json!("1.34.1-gke.1")
    });
    project.run("plan --detailed-exitcode").success().never_says("warning");
}

#[test]
fn import_calls_a_default_neither_declared_nor_drift() {
    let (fake, mut project) = on(Vendor::Hetzner, "any/machines");
    project.set("ZONE", "fsn1").stage("zone").apply();
    let id = project.provider_id("a");
    project.run("state rm a").success();
    fake.edit("servers", &id, |it| it["labels"] = json!({}));
    let refused = project.stage("base").run_args(&["import", "a", &id]).failure();
    refused.says(r#"`zone` is "fsn1", and Kyku would make it "nbg1""#).says("takes its default");

    fake.edit("servers", &id, |it| it["server_type"]["name"] = json!("cpx22"));
    project
        .stage("zone+allow_stop")
        .run_args(&["import", "a", &id])
        .success()
        .never_says("declared as");
    project.run("plan").success().says("instance_type").never_says("drift");
    project.converge();
    fake.edit("servers", &id, |it| it["server_type"]["name"] = json!("cpx22"));
    project.run("plan").success().says("drift");
}

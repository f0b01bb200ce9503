//! What Google is asked before a plan deletes anything.

use kyku_tests::fake::{Fault, GCP_PROJECT};
use serde_json::json;

use super::{APPLY, on_fake};

#[test]
fn a_typo_or_a_taken_name_is_refused_before_anything_is_deleted() {
    let (fake, mut project) = on_fake("gcp/estate");
    project.apply();
    let zone = json!({ "name": "theirs", "dnsName": "example.org.", "description": "theirs" });
    fake.call("POST", &format!("/dns/dns/v1/projects/{GCP_PROJECT}/managedZones"), zone);
    fake.clear_requests();

    project.stage("trimmed");
    for (variable, value, words) in [
        ("SIZE", "e2-smal", "has no machine type `e2-smal`"),
        ("IMAGE", "projects/debian-cloud/global/images/family/debian-21", "there is no image"),
        ("REGION", "europe-wets1", "has no region europe-wets1"),
        ("ZONE", "3", "europe-west3 has no zone 3"),
        ("DISK_TYPE", "pd-sdd", "has no disk type `pd-sdd`"),
        ("DB_SIZE", "db-g1-smal", "has no tier `db-g1-smal`"),
        ("DB_VERSION", "61", "has no version POSTGRES_61"),
        ("CLUSTER_VERSION", "1.99", "does not offer Kubernetes 1.99"),
        ("NODE_SIZE", "e2-smal", "has no machine type `e2-smal`"),
        ("DNS_ZONE", "theirs", "exists already"),
    ] {
        project.set(variable, value).run(APPLY).failure().says(words);
        project.unset(variable);
    }
    project.run("apply --auto-approve --replace role").failure().says("holds its name");
    assert!(fake.mutations().is_empty(), "{:#?}", fake.mutations());

    project.set("SIZE", "large").set("IMAGE", "debian-13").set("REGION", "us-west");
    project.set("DISK_TYPE", "pd-balanced").set("DB_SIZE", "db-f1-micro").set("DB_VERSION", "17");
    let applied = project.set("CLUSTER_VERSION", "1.34").set("NODE_SIZE", "large").converge();
    assert!(!applied.warnings.iter().any(|it| it.message.contains("check")), "{applied:#?}");
    fake.assert_valid();
}

#[test]
fn without_permission_to_ask_the_plan_warns_and_goes_on() {
    let (fake, mut project) = on_fake("gcp/vm");
    project.apply();
    fake.inject_always(
        |request| request.operation == "compute.machineTypes.get",
        Fault::Status(403),
    );
    project.stage("replace").run(APPLY).success().says("machineTypes");
    project.assert_settled();
}

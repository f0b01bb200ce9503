//! Networks that Kyku did not make.

use kyku_tests::fake::{Fake, GCP_PROJECT};
use serde_json::json;

use super::{APPLY, on_fake};

fn add_network(fake: &Fake, name: &str) {
    let networks = format!("/compute/compute/v1/projects/{GCP_PROJECT}/global/networks");
    fake.call("POST", &networks, json!({ "name": name, "autoCreateSubnetworks": false }));
}

fn add_subnetwork(fake: &Fake, name: &str, range: &str) {
    let path =
        format!("/compute/compute/v1/projects/{GCP_PROJECT}/regions/europe-west3/subnetworks");
    fake.call(
        "POST",
        &path,
        json!({ "name": name, "network": "global/networks/theirs", "ipCidrRange": range }),
    );
}

#[test]
fn a_subnetwork_that_the_owner_adds_moves_nothing() {
    let (fake, mut project) = on_fake("gcp/tenant");
    add_network(&fake, "theirs");
    add_subnetwork(&fake, "middle", "10.0.0.0/20");
    project.converge();
    add_subnetwork(&fake, "early", "10.1.0.0/20");
    add_subnetwork(&fake, "recent", "10.2.0.0/20");
    assert_eq!(fake.count("subnetworks"), 3);
    project.assert_settled();

    project.stage("update").run("plan").failure().says("several subnetworks").says("second");
    project.stage("base").destroy();
    assert_eq!(fake.count("instances"), 0);
}

#[test]
fn a_name_that_is_taken_points_to_the_lookup_before_import() {
    let (fake, project) = on_fake("gcp/vpc");
    add_network(&fake, "subject");
    let text = project.run(APPLY).failure().text();
    assert!(text.find("ExistingVpc").expect(&text) < text.rfind("import").unwrap(), "{text}");
}

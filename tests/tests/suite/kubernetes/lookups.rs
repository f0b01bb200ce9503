//! Reading live objects.

use kyku_tests::project::Project;
use serde_json::json;

use super::samples::{object, workload};
use super::site::Site;

const CANARY: &str = "canary-in-their-secret";

fn make_secret(site: &Site) {
    // `apply` repeats the data in an annotation.
    site.send(
        "apply",
        &[object("v1", "Secret", "theirs", json!({ "stringData": { "word": CANARY } }))],
    );
}

#[test]
fn a_secrets_key_and_a_services_address_are_outputs() {
    let site = Site::new();
    let mut project = site.project("kubernetes/lookup");
    project.run("plan").failure().says("theirs");
    make_secret(&site);
    project.converge();
    assert_eq!(site.get("secret/copy")["data"], site.get("secret/theirs")["data"]);
    let outputs = project.outputs();
    assert_eq!(outputs["address"], site.get("service/own")["spec"]["clusterIP"]);
    assert_eq!(outputs["port"], "80");
    assert_eq!(outputs["login"]["type"], "Opaque");
    assert!(!outputs.to_string().contains(CANARY));

    project.stage("misspelt").run("plan").failure().says(r#"no text under "wrod""#);
    project.stage("base").destroy();
    assert_eq!(site.names("secrets"), ["secret/theirs"]);
    project.assert_hidden(CANARY);
}

#[test]
fn a_plan_leaves_a_wait_to_the_apply() {
    let site = Site::new();
    make_secret(&site);
    let mut project = site.project("kubernetes/lookup");
    project.stage("awaited").run("plan").success().says("ready = (known after apply)");
    site.send("create", &[workload("Deployment", "web")]);
    let apply = project.spawn("apply --auto-approve");
    while apply.is_running() && !apply.so_far().stderr.contains("it is not Available yet") {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let _nodes = site.run_nodes();
    apply.wait().success();
    assert_eq!(project.outputs()["ready"], "1");
}

#[test]
fn a_lookup_can_be_rehearsed() {
    let mut project =
        Project::new("kubernetes/lookup").envs([("TEST_NAMESPACE", "any")]).flags("--sandbox");
    project.stage("awaited").converge();
    assert_eq!(project.outputs()["ready"], "simulated");
}

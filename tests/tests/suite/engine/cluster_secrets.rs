//! What is hidden and what is shown, on a real Kubernetes API server.

use kyku_tests::eventually;

use super::secrets::plan_every_way;
use crate::kubernetes::site::Site;

const CANARY: &str = "canary-that-was-plain";

#[test]
#[ignore = "needs a Kubernetes control plane"]
fn a_plan_from_the_commit_before_does_not_print_a_new_secret_as_drift() {
    let site = Site::new();
    let mut project = site.project("cluster-secrets/promoted");
    project.apply();
    let mut behind = project.elsewhere();
    behind.put_state(&project.state().unwrap());
    project.stage("secret").set("CANARY", CANARY).converge();
    assert_eq!(site.get("configmap/settings")["data"]["link"], CANARY);

    plan_every_way(&behind, "settings");
    plan_every_way(behind.unset("KYKU_PASSPHRASE"), "settings");
    behind.assert_hidden(CANARY);
}

#[test]
#[ignore = "needs a Kubernetes control plane"]
fn a_secret_that_a_rollback_brings_back_is_not_printed_as_drift() {
    let site = Site::new();
    let mut project = site.project("cluster-secrets/promoted");
    let await_revisions = |count| {
        eventually("the revision is kept", || {
            site.kubectl("get replicasets --output name").lines().count() == count
        })
    };
    project.stage("secret").set("CANARY", CANARY).converge();
    await_revisions(1);
    project.stage("base").unset("CANARY").converge();
    await_revisions(2);
    site.kubectl("rollout undo deployment/web");
    assert!(site.get("deployment/web")["spec"].to_string().contains(CANARY));

    plan_every_way(&project, "web");
    project.converge();
    project.assert_hidden(CANARY);
}

#[test]
#[ignore = "needs a Kubernetes control plane"]
fn drift_beside_a_secret_is_shown() {
    let site = Site::new();
    let mut project = site.project("cluster-secrets/promoted");
    project.stage("secret").set("CANARY", CANARY).apply();
    site.kubectl(r#"patch configmap/settings --patch {"data":{"colour":"mauve"}}"#);
    project.run("plan").success().says(r#""mauve" -> "red""#);
}

#[test]
#[ignore = "needs a Kubernetes control plane"]
fn a_plain_value_is_not_hidden_for_sharing_a_word_with_a_secret() {
    let site = Site::new();
    let mut project = site.project("cluster-secrets/common-word");
    project.converge();
    assert_eq!(project.run("output host --raw").success().stdout.trim(), "shop-postgres");
    project.stage("upgraded").run("plan").success().says(r#""postgres:16" -> "postgres:17""#);
    let login = project.state_json()["resources"]["login"]["config"].to_string();
    assert!(login.contains("ENC:") && !login.contains("postgres"), "{login}");
}

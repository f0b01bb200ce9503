//! Server-side apply, manifests and waiting.

use std::fs;

use kyku_tests::project::Project;
use serde_json::json;

use super::site::Site;

const CANARY: &str = "canary-in-a-cluster";

fn workload(site: &Site) -> Project {
    site.project("kubernetes/workload").envs([("CANARY", CANARY)])
}

#[test]
fn a_workload_restarts_with_its_secret_which_shows_nowhere() {
    let site = Site::new();
    let mut project = workload(&site);
    project.converge();
    let template = site.get("deployment/web")["spec"]["template"].clone();
    let annotation =
        json!({ "metadata": { "annotations": { "copy": json!({ "word": CANARY }).to_string() } } });
    site.edit("secret/login", annotation);

    project.stage("edited").run("plan").success().says(r#""a" -> "b""#);
    project.stage("base").set("CANARY", "another-canary-here");
    assert_eq!(project.converge().actions(), [("login", "update"), ("web", "update")]);
    assert_ne!(site.get("deployment/web")["spec"]["template"], template);
    project.destroy();
    project.assert_hidden(CANARY);
    project.assert_hidden("another-canary-here");
}

#[test]
fn another_managers_field_is_no_drift_until_it_is_declared() {
    let site = Site::new();
    let mut project = workload(&site);
    project.converge();
    site.kubectl(
        r#"patch deployment/web --field-manager autoscaler --patch {"spec":{"replicas":7}}"#,
    );
    project.assert_settled();
    project.stage("edited").converge();
    assert_eq!(site.get("deployment/web")["spec"]["replicas"], 7);
    project
        .stage("counted")
        .run("apply --auto-approve")
        .failure()
        .says("autoscaler")
        .says("replicas");
}

#[test]
fn an_immutable_field_is_named_and_replace_gets_past_it() {
    let site = Site::new();
    let mut project = workload(&site);
    project.converge();
    project.stage("reselected").run("plan").failure().says("spec.selector").says("`--replace web`");
    project.run("apply --auto-approve --replace web").success();
    project.assert_settled();
}

#[test]
fn a_rollout_that_times_out_is_awaited_by_the_next_apply() {
    let site = Site::new();
    let mut project = workload(&site);
    project
        .stage("awaited")
        .set("TIMEOUT", "3")
        .run("apply --auto-approve")
        .failure()
        .says("timed out after 3s");
    let uid = site.get("deployment/web")["metadata"]["uid"].clone();
    assert_eq!(project.plan().actions(), [("web", "update")]);
    let _nodes = site.run_nodes();
    project.set("TIMEOUT", "120").converge();
    assert_eq!(site.get("deployment/web")["metadata"]["uid"], uid);
}

#[test]
fn an_object_that_is_not_ours_is_refused_until_it_is_imported() {
    let site = Site::new();
    site.kubectl("create configmap kept --from-literal a=theirs");
    let project = site.project("kubernetes/renamed");
    let id = format!("{}/kept", site.namespace);
    let text = project.run("apply --auto-approve").failure().says(&id).text();
    assert!(text.find("refer to it").expect(&text) < text.find("`import`").unwrap(), "{text}");
    assert_eq!(site.get("configmap/kept")["data"]["a"], "theirs");
    project.run(&format!("import old {id}")).success().says("theirs");
    project.converge();
    assert_eq!(site.get("configmap/kept")["data"]["a"], "b");
}

#[test]
fn a_new_id_keeps_the_object_with_moved_from() {
    let site = Site::new();
    let mut project = site.project("kubernetes/renamed");
    project.converge();
    let uid = site.get("configmap/kept")["metadata"]["uid"].clone();
    assert_eq!(project.stage("moved").converge().actions(), [("new", "record")]);
    let metadata = &site.get("configmap/kept")["metadata"];
    assert_eq!(metadata["uid"], uid);
    assert!(metadata["labels"]["kyku-id"].as_str().unwrap().starts_with("new-"));
}

#[test]
fn a_new_id_keeps_the_object_without_moved_from_too() {
    let site = Site::new();
    let mut project = site.project("kubernetes/renamed");
    project.converge();
    let uid = site.uid("configmap/kept");
    project.stage("unmoved").run("plan").success().says("the same object, moved from old");
    project.converge();
    assert_eq!(site.uid("configmap/kept"), uid);
}

#[test]
fn a_manifest_as_people_save_it_applies_and_its_secret_is_encrypted() {
    let site = Site::new();
    let project = site.project("kubernetes/file");
    let text = format!(
        "\u{feff}# A comment\n---\n---\napiVersion: v1\nkind: List\nitems:\n\
         - {{ apiVersion: v1, kind: ConfigMap, metadata: {{ name: a }}, data: &shared {{ k: v }} }}\n\
         - {{ apiVersion: v1, kind: ConfigMap, metadata: {{ name: b }}, data: *shared }}\n\
         ---\napiVersion: v1\nkind: Secret\nmetadata: {{ name: c }}\nstringData: {{ note: {CANARY} }}\n"
    );
    fs::write(project.path("objects.yaml"), text.replace('\n', "\r\n")).unwrap();
    project.converge();
    assert_eq!(site.get("configmap/b")["data"], json!({ "k": "v" }));
    fs::write(project.path("objects.yaml"), &text).unwrap();
    project.assert_settled();
    fs::remove_file(project.path("objects.yaml")).unwrap();
    project.assert_hidden(CANARY);
}

#[test]
fn a_no_op_plan_makes_as_many_requests_for_forty_objects_as_for_two() {
    let site = Site::new();
    let mut project = site.project("kubernetes/many");
    let counts = ["2", "40"].map(|count| {
        project.set("COUNT", count).apply();
        site.proxy.take_requests();
        project.assert_settled();
        site.proxy.take_requests().len()
    });
    assert!(counts[0] == counts[1] && counts[0] <= 3, "{counts:?}");
}

//! The objects of a manifest: their order, their moves, and how many there can be.

use serde_json::{Value, json};

use super::samples::*;
use super::site::Site;

#[test]
fn an_object_moves_between_declarations_untouched() {
    let site = Site::new();
    let mut project =
        declaring(&site, &[claim("data"), config_map("settings"), config_map("stays")]);
    project.converge();
    let uids = || ["pvc/data", "configmap/settings"].map(|object| site.uid(object));
    let before = uids();

    declare(&project, "a", &[config_map("stays")]);
    declare(&project, "b", &[claim("data")]);
    project.stage("typed").run("plan").success().says("moved from a#PersistentVolumeClaim/data");
    assert_eq!(
        project.converge().parts(),
        [("b#PersistentVolumeClaim/data", "record"), ("settings", "record")]
    );

    // Back into a manifest, edited on the way, and under another provider of the same cluster.
    declare(&project, "b", &[claim("data"), with(config_map("settings"), "/data/a", json!("c"))]);
    project.stage("aliased").converge();
    assert_eq!(site.get("configmap/settings")["data"]["a"], "c");
    assert_eq!(uids(), before);
    project.destroy();
    assert!(site.names("pvc").is_empty());
}

#[test]
fn each_stage_is_made_after_all_before_it_and_deleted_before_them() {
    let site = Site::new();
    let mut objects = vec![service("web", 80)];
    for name in (0..12).map(|n| format!("robot-{n}")) {
        let token =
            object("v1", "Secret", &name, json!({ "type": "kubernetes.io/service-account-token" }));
        objects.push(with(
            token,
            "/metadata/annotations",
            json!({ "kubernetes.io/service-account.name": name }),
        ));
        objects.push(object("v1", "ServiceAccount", &name, json!({})));
    }
    let project = declaring(&site, &objects);
    let kinds_in_order = |run: &str, verb: &str| {
        let stderr = project.run(run).success().stderr;
        let parts = stderr.lines().filter_map(|line| line.split_once(verb)?.1.split_once("a#"));
        let mut kinds: Vec<_> =
            parts.map(|(_, part)| part.split('/').next().unwrap().to_owned()).collect();
        kinds.dedup();
        kinds
    };
    let selected = |flag: &str| {
        let plan: kyku_tests::project::Plan =
            project.run(&format!("plan --json {flag}")).success().json();
        plan.parts().len()
    };
    assert_eq!(selected("--target a#ServiceAccount/robot-0"), 1);
    assert_eq!(selected("--target a#Secret/robot-0"), 13);
    assert_eq!(selected("--exclude a#Secret/robot-0"), 23);

    assert_eq!(
        kinds_in_order("apply --auto-approve", " creat"),
        ["ServiceAccount", "Secret", "Service"]
    );
    project.assert_settled();
    assert_eq!(site.names("secrets").len(), 12);
    declare(&project, "a", &[]);
    assert_eq!(
        kinds_in_order("apply --auto-approve", " delet"),
        ["Service", "Secret", "ServiceAccount"]
    );
}

#[test]
fn state_grows_in_step_with_a_manifest() {
    let bytes = [20, 200].map(|pairs| {
        let project =
            kyku_tests::project::Project::new("kubernetes/files").envs([("TEST_NAMESPACE", "any")]);
        let names = (0..pairs).map(|n| format!("n{n:04}"));
        let objects: Vec<Value> =
            names.flat_map(|name| [config_map(&name), service(&name, 80)]).collect();
        declare(&project, "a", &objects);
        project.run("apply --auto-approve --sandbox").success();
        std::fs::metadata(project.path(".kyku/sandbox/state.json")).unwrap().len()
    });
    assert!(bytes[1] <= bytes[0] * 10, "{bytes:?}");
}

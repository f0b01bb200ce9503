//! `examples/kubernetes-app`.

use kyku_tests::conformance::Backend;
use kyku_tests::project::Project;
use serde_json::{Value, json};

use super::site::{BALANCER_IP, Site};

#[test]
fn applies_drifts_is_trimmed_and_leaves_nothing() {
    let site = Site::new();
    let (_nodes, before) = (site.run_nodes(), site.live());
    let namespace = format!("{}-shop", site.namespace);
    let kubectl = |line: &str| site.kubectl(&format!("{line} --namespace {namespace}"));
    let get = |object: &str| {
        serde_json::from_str::<Value>(&kubectl(&format!("get {object} --output json"))).unwrap()
    };
    let mut project = Project::example("kubernetes-app").envs(site.env());

    assert_eq!(project.stage("own").converge().summary.create, 9);
    for object in [
        "configmap/settings",
        "secret/credentials",
        "statefulset/cache",
        "service/cache-service",
        "service/web-service",
        "ingress/front",
        "resourcequota/budget",
    ] {
        assert!(get(object)["metadata"]["labels"]["kyku-stack"].is_string(), "{object}");
    }
    let web = get("deployment/web");
    assert_eq!(web["status"]["readyReplicas"], 2);
    assert_eq!(
        web["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["cpu"],
        "500m"
    );
    assert_eq!(project.outputs()["address"], BALANCER_IP);

    kubectl(&format!(
        "patch deployment/web --field-manager kubectl-edit --patch {}",
        json!({ "spec": { "replicas": 5 } })
    ));
    let repaired = project.converge();
    assert!(
        matches!(repaired.fields("web")[..], [field] if field.drift && field.old == 5 && field.new == 2),
        "{repaired:#?}"
    );
    assert_eq!(get("deployment/web")["spec"]["replicas"], 2);

    let template = get("deployment/web")["spec"]["template"].clone();
    assert_eq!(
        project.stage("trimmed").converge().actions(),
        [("settings", "update"), ("web", "update")]
    );
    assert_eq!(get("configmap/settings")["data"], json!({ "GREETING": "hello" }));
    assert_eq!(get("deployment/web")["spec"]["revisionHistoryLimit"], 10);
    assert_ne!(get("deployment/web")["spec"]["template"], template, "the pods restart");

    project.destroy();
    assert_eq!(site.live(), before);
}

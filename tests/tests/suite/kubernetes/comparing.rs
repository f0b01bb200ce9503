//! A plan compares as the server does.

use serde_json::{Value, json};

use super::samples::*;
use super::site::Site;

fn drifted(project: &kyku_tests::project::Project) -> Vec<String> {
    let plan = project.converge();
    plan.fields("a").iter().filter(|field| field.drift).map(|field| field.path.clone()).collect()
}

#[test]
fn another_order_of_variables_or_init_containers_is_an_update() {
    let site = Site::new();
    let in_order = |names: [&str; 2]| {
        let (env, first) = (
            names.map(|it| json!({ "name": it, "value": "1" })),
            names.map(|it| json!({ "name": it, "image": "init:1" })),
        );
        let web = with(workload("Deployment", "web"), &format!("{CONTAINER}/env"), json!(env));
        with(web, &format!("{POD}/initContainers"), json!(first))
    };
    let project = imported(&site, &[in_order(["b", "a"])], &[in_order(["a", "b"])]);
    let plan = project.converge();
    let paths: Vec<_> = plan.fields("a").iter().map(|field| field.path.as_str()).collect();
    assert_eq!(
        paths,
        ["spec.template.spec.containers[0].env", "spec.template.spec.initContainers"]
    );
    let live = site.get("deployment/web");
    for list in [format!("{CONTAINER}/env"), format!("{POD}/initContainers")] {
        assert_eq!(live.pointer(&list).unwrap()[0]["name"], "a", "{list}");
    }
}

#[test]
fn more_in_what_the_server_treats_as_one_value_is_drift() {
    let site = Site::new();
    define_widgets(&site);
    let policy = json!({ "podSelector": {}, "ingress": [{ "ports": [{ "port": 80 }] }] });
    let rule = json!({ "apiGroups": [""], "resources": ["pods"], "verbs": ["get"] });
    let project = declaring(
        &site,
        &[
            object("networking.k8s.io/v1", "NetworkPolicy", "all", json!({ "spec": policy })),
            object("rbac.authorization.k8s.io/v1", "Role", "reader", json!({ "rules": [rule] })),
            service("web", 80),
            widget(&site, "w", json!({ "match": { "a": "1" } })),
        ],
    );
    project.converge();
    let add = |object: &str, pointer: &str, value: Value| {
        site.kubectl(&format!(
            "patch {object} --type json --patch {}",
            json!([{ "op": "add", "path": pointer, "value": value }])
        ));
    };
    add("networkpolicy/all", "/spec/podSelector/matchLabels", json!({ "only": "this" }));
    add("networkpolicy/all", "/spec/ingress/0/from", json!([{ "namespaceSelector": {} }]));
    add("role/reader", "/rules/0/resourceNames", json!(["one"]));
    add("service/web", "/spec/selector/track", json!("blue"));
    add(&widget_name(&site, "w"), "/spec/match/b", json!("2"));
    assert_eq!(
        drifted(&project),
        ["spec.ingress", "spec.podSelector", "rules", "spec.selector", "spec.match"]
    );
    assert_eq!(site.get("networkpolicy/all")["spec"]["podSelector"], json!({}));
    assert_eq!(site.get("service/web")["spec"]["selector"], json!({ "app": "web" }));

    site.kubectl(
        r#"patch service/web --field-manager rollouts --patch {"spec":{"selector":{"hash":"1"}}}"#,
    );
    project.assert_settled();
}

#[test]
fn what_others_add_where_the_server_merges_is_no_drift() {
    let site = Site::new();
    define_widgets(&site);
    let web = with(
        workload("Deployment", "web"),
        &format!("{CONTAINER}/env"),
        json!([{ "name": "A", "value": "1" }]),
    );
    let project =
        declaring(&site, &[web, widget(&site, "w", json!({ "parts": [{ "name": "a" }] }))]);
    project.converge();
    site.kubectl("set env deployment/web THEIRS=1");
    site.kubectl("label deployment/web theirs=1");
    let more = json!([{ "op": "add", "path": "/spec/parts/0", "value": { "name": "theirs" } }]);
    site.kubectl(&format!("patch {} --type json --patch {more}", widget_name(&site, "w")));
    project.assert_settled();
}

#[test]
fn a_false_or_an_empty_text_that_was_removed_is_drift() {
    let site = Site::new();
    let web = with(
        workload("Deployment", "web"),
        &format!("{POD}/automountServiceAccountToken"),
        json!(false),
    );
    // The server itself leaves this one out.
    let web = with(web, &format!("{POD}/hostNetwork"), json!(false));
    let project = declaring(&site, &[with(config_map("settings"), "/data/empty", json!("")), web]);
    project.converge();
    site.edit("configmap/settings", json!({ "data": { "empty": null } }));
    site.edit(
        "deployment/web",
        json!({ "spec": { "template": { "spec": { "automountServiceAccountToken": null } } } }),
    );
    assert_eq!(
        drifted(&project),
        ["data.empty", "spec.template.spec.automountServiceAccountToken"]
    );
}

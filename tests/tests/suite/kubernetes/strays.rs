//! Objects that state has lost, and lists that must not make it lose any.

use std::fs;

use super::site::Site;

#[test]
fn other_kinds_are_found_with_no_declaration_and_no_helm() {
    let site = Site::new();
    let mut project = site.project("kubernetes/estate").envs([("COUNT", "1")]);
    project.stage("bare").apply();
    let old = project.state().unwrap();
    project.stage("base").apply();
    assert!(project.set("COUNT", "2").plan().strays.is_empty());
    fs::write(project.path(".kyku/state.json"), old).unwrap();

    let plan = project.stage("bare").unset("PATH").plan();
    let mut kinds: Vec<_> = plan.strays.iter().map(|it| it["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["HelmRelease", "Object", "Secret"]);
    assert!(!plan.warnings.iter().any(|it| it.message.contains("PATH")), "{plan:#?}");
}

#[test]
fn a_group_that_discovery_leaves_out_is_not_gone() {
    let site = Site::new();
    let project = site.project("kubernetes/manifest");
    project.converge();
    site.proxy.answer("/apis", r#"{ "groups": [] }"#);
    project.assert_settled();
}

#[test]
fn a_damaged_record_does_not_make_its_release_gone() {
    let site = Site::new();
    let project = site.project("kubernetes/helm_release");
    project.apply();
    site.edit("secret/sh.helm.release.v1.one.v1", serde_json::json!({ "data": null }));
    project.run("destroy --auto-approve").failure().says("helm history");
    assert_eq!(project.records().len(), 1);
}

#[test]
fn a_page_of_too_many_values_is_asked_for_in_smaller_ones() {
    let site = Site::new();
    let project = site.project("kubernetes/config_map");
    project.apply();
    let zeros = format!(r#"{{ "metadata": {{}}, "items": [{}0] }}"#, "0,".repeat(1_000_000));
    site.proxy.answer("limit=500", &zeros);
    project.assert_settled();
    site.proxy.answer("limit=10", zeros);
    project.run("plan").failure().says("more than 1000000 values");
}

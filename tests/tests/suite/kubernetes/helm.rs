//! Releases of a local chart.

use std::fs;
use std::path::Path;

use kyku_tests::conformance::Backend;
use kyku_tests::project::Project;
use serde_json::Value;

use super::site::Site;

const CANARY: &str = "canary-in-helm-values";

pub fn with_chart(site: &Site, values: &str) -> Project {
    let project = site.project("kubernetes/chart").envs([("CANARY", CANARY)]);
    fs::create_dir_all(project.path("chart/templates")).unwrap();
    for file in ["chart/Chart.yaml", "chart/values.yaml", "chart/templates/objects.yaml"] {
        fs::copy(Path::new("fixtures").join(file), project.path(file)).unwrap();
    }
    fs::write(project.path("values.yaml"), values).unwrap();
    project
}

fn release(site: &Site) -> Value {
    let listed: Vec<Value> = serde_json::from_str(&site.helm("list --output json")).unwrap();
    assert_eq!(listed.len(), 1, "{listed:?}");
    listed[0].clone()
}

#[test]
fn a_chart_installs_upgrades_and_uninstalls_with_its_secret_hidden() {
    let site = Site::new();
    let (project, before) = (with_chart(&site, "greeting: hi\n"), site.live());
    project.converge();
    project.apply();
    assert_eq!(release(&site)["revision"], "1");

    fs::write(project.path("values.yaml"), "greeting: ho\r\n").unwrap();
    project.run("plan").success().says(r#""hi" -> "ho""#);
    project.converge();
    assert_eq!(site.get("configmap/release-settings")["data"]["greeting"], "ho");

    let template = project.path("chart/templates/objects.yaml");
    let text = fs::read_to_string(&template).unwrap();
    fs::write(&template, &text).unwrap();
    project.assert_settled();
    fs::write(&template, text.replace("  greeting:", "  salute:")).unwrap();
    assert_eq!(project.converge().actions(), [("release", "update")]);
    assert_eq!(site.get("configmap/release-settings")["data"]["salute"], "ho");

    project.destroy();
    assert_eq!(site.live(), before);
    project.assert_hidden(CANARY);
}

#[test]
fn a_failed_first_install_ends_as_one_healthy_release() {
    let site = Site::new();
    let project = with_chart(&site, "broken: true\n");
    project.run("apply --auto-approve").failure().says("Not_A_Legal_Name");
    assert_eq!(site.helm("list --short"), "", "the plan has caught it");
    // Hooks are not tried.
    fs::write(project.path("values.yaml"), "broken: hook\n").unwrap();
    project.run("apply --auto-approve").failure().says("Not_A_Legal_Name");
    assert_eq!(release(&site)["status"], "failed");
    assert!(!project.plan().changes.is_empty());
    fs::write(project.path("values.yaml"), "broken: false\n").unwrap();
    project.converge();
    assert_eq!(release(&site)["status"], "deployed");
    project.assert_hidden(CANARY);
}

#[test]
fn the_log_has_each_run_of_helm_and_each_request() {
    let site = Site::new();
    let mut project = with_chart(&site, "greeting: hi\n");
    let log = project.run("apply --auto-approve -vv").success().log;
    for text in ["release: Helm upgrade --namespace=", r#"sent {"values":{"#, "Kubernetes GET /api"]
    {
        assert!(log.contains(text), "{text}\n{log}");
    }
    project.run("plan -vv").success();
    project.unset("KYKU_PASSPHRASE").run("plan -vv").success();
    project.assert_hidden(CANARY);
}

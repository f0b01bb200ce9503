//! The objects of a release: in the plan, under `kubectl`, and after a failed upgrade.

use std::fs;

use kyku_tests::project::Project;
use serde_json::{Value, json};

use super::samples::*;
use super::site::Site;

const SETTINGS: &str = "apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data:
  greeting: {{ .Values.greeting | default \"hello\" | quote }}
  limits: {{ .Values.limits | toJson | quote }}
";

/// A project whose chart has these templates.
fn with_templates(site: &Site, templates: &[String], values: &str) -> Project {
    let project = site.project("kubernetes/release");
    fs::create_dir_all(project.path("chart/templates")).unwrap();
    fs::write(project.path("chart/Chart.yaml"), "apiVersion: v2\nname: test\nversion: 1.0.0\n")
        .unwrap();
    fs::write(project.path("chart/values.yaml"), "limits: { cpu: 1, memory: 2 }").unwrap();
    set_templates(&project, templates);
    set_values(&project, values);
    project
}

fn set_templates(project: &Project, templates: &[String]) {
    fs::write(project.path("chart/templates/all.yaml"), templates.join("\n---\n")).unwrap();
}

fn set_values(project: &Project, values: &str) {
    fs::write(project.path("values.yaml"), values).unwrap();
}

/// JSON with room between its braces, which would otherwise start a template's action.
fn template(object: Value) -> String {
    format!("{object:#}")
}

#[test]
fn a_null_among_the_values_is_a_value_and_a_large_number_settles() {
    let site = Site::new();
    let project = with_templates(&site, &[SETTINGS.to_owned()], "");
    project.converge();
    for (values, limits) in [
        ("limits: { cpu: null }", r#"{"memory":2}"#),
        ("", r#"{"cpu":1,"memory":2}"#),
        ("limits: { cpu: 9007199254740993 }", r#"{"cpu":9007199254740992,"memory":2}"#),
        ("limits: { cpu: 3 }", r#"{"cpu":3,"memory":2}"#),
        ("limits: { cpu: '3' }", r#"{"cpu":"3","memory":2}"#),
    ] {
        set_values(&project, values);
        assert_eq!(project.converge().actions(), [("release", "update")], "{values}");
        assert_eq!(site.get("configmap/settings")["data"]["limits"], limits);
    }
}

#[test]
fn the_plan_shows_the_rendered_objects_with_whatever_a_secret_went_into_hidden() {
    let site = Site::new();
    let (old, new) = ("first-canary-word", "second-canary-word");
    let derived =
        "  loud: {{ .Values.word | upper }}\n  sum: s{{ .Values.word | sha256sum | trunc 9 }}\n";
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: { name: login }\nstringData: { made: {{ .Values.greeting }}-canary-by-chart }";
    let templates = |last: &str| {
        [format!("{SETTINGS}{derived}"), secret.to_owned(), template(config_map(last))]
    };
    let mut project = with_templates(&site, &templates("goes"), "greeting: hi");
    project.set("HAS_SECRET", "1").set("CANARY", old).converge();

    set_templates(&project, &templates("comes"));
    set_values(&project, "greeting: ho");
    let run = project.set("CANARY", new).run("plan").success().never_says("the chart's files");
    let lines: Vec<_> =
        run.stdout.lines().map(str::trim).skip_while(|it| !it.starts_with('+')).take(8).collect();
    let expected = [
        "+ ConfigMap/comes",
        "~ ConfigMap/settings",
        r#"data.greeting: "hi" -> "ho""#,
        "data.loud: [encrypted] -> [encrypted]",
        "data.sum: [encrypted] -> [encrypted]",
        "~ Secret/login",
        "data.made: [encrypted] -> [encrypted]",
        "- ConfigMap/goes",
    ];
    assert_eq!(lines, expected, "{run}");
    // Without the secret, the chart is rendered with the one that is deployed.
    let mut keyless = project.elsewhere();
    keyless.put_state(&project.state().unwrap());
    fs::rename(project.path("chart"), keyless.path("chart")).unwrap();
    set_values(&keyless, "greeting: ho");
    keyless
        .unset("CANARY")
        .unset("KYKU_PASSPHRASE")
        .run("plan")
        .success()
        .says(r#"data.greeting: "hi" -> "ho""#);
    fs::remove_dir_all(keyless.path("chart")).unwrap();
    for canary in [old, new, &old.to_uppercase(), &new.to_uppercase(), "canary-by-chart"] {
        project.assert_hidden(canary);
        keyless.assert_hidden(canary);
    }
}

#[test]
fn a_chart_that_helm_or_the_server_would_refuse_fails_the_plan() {
    let site = Site::new();
    let project = with_templates(&site, &[template(job("app:1"))], "");
    project.converge();
    for (text, message) in [
        (r#"{{ required "give a host" .Values.host }}"#.to_owned(), "give a host"),
        (template(job("app:2")), "Job/migrate: the cluster cannot change `spec.template`"),
        (template(with(job("app:1"), "/spec/paralelism", json!(1))), "paralelism"),
    ] {
        set_templates(&project, &[text]);
        project.run("plan").failure().says(message);
    }
    assert_eq!(site.names("secrets").len(), 1, "there is one revision");
}

#[test]
fn drift_in_a_releases_objects_is_found_and_mended_but_a_controller_is_not_overruled() {
    let site = Site::new();
    let web = with(workload("Deployment", "web"), "/spec/replicas", json!(2));
    let web = with(web, &format!("{CONTAINER}/resources"), json!({ "limits": { "cpu": 0.5 } }));
    let secret = object("v1", "Secret", "login", json!({ "stringData": { "a": "b" } }));
    let templates =
        [SETTINGS.to_owned(), template(web), template(secret), template(service("web", 80))];
    let project = with_templates(&site, &templates, "");
    project.converge();

    site.kubectl("scale deployment/web --replicas 5");
    site.kubectl("delete secret/login");
    site.edit("configmap/settings", json!({ "data": { "greeting": "edited", "theirs": "1" } }));
    site.kubectl(r#"patch service/web --type json --patch [{"op":"replace","path":"/spec/ports/0/port","value":81}]"#);
    let plan = project.converge();
    let drifted: Vec<_> =
        plan.fields("release").iter().map(|it| (it.drift, it.old.as_str().unwrap())).collect();
    let expected = [
        "changed in data.greeting",
        "changed in spec.replicas",
        "deleted",
        "changed in spec.ports[0]",
    ];
    assert_eq!(drifted, expected.map(|how| (true, how)));
    assert_eq!(site.get("deployment/web")["spec"]["replicas"], 2);
    assert_eq!(site.get("secret/login")["data"]["a"], "Yg==");
    assert_eq!(site.get("service/web")["spec"]["ports"].as_array().unwrap().len(), 1);
    let settings = site.get("configmap/settings");
    assert_eq!([&settings["data"]["greeting"], &settings["data"]["theirs"]], ["hello", "1"]);

    site.kubectl(
        r#"patch deployment/web --field-manager autoscaler --patch {"spec":{"replicas":7}}"#,
    );
    project.assert_settled();
    set_values(&project, "greeting: ho");
    project
        .run("plan")
        .failure()
        .says(r#"Deployment/web: the field manager "autoscaler" owns `spec.replicas`"#);
}

#[test]
fn a_failed_upgrade_leaves_nothing_once_it_is_undone_or_the_release_is_destroyed() {
    let site = Site::new();
    let (good, bad) = ([SETTINGS.to_owned()], [template(workload("Deployment", "never-ready"))]);
    let mut project = with_templates(&site, &good, "");
    project.converge();
    let fail = |project: &mut Project| {
        set_templates(project, &bad);
        let run = project.stage("awaited").set("TIMEOUT", "8").run("apply --auto-approve");
        run.failure().says("Helm waits for Deployment/never-ready");
        project.stage("base").unset("TIMEOUT");
    };

    fail(&mut project);
    set_templates(&project, &good);
    project.run("plan").success().says("- Deployment/never-ready");
    project.converge();
    assert!(site.names("deployments").is_empty());

    // Helm uninstalls only what the failed revision has.
    fail(&mut project);
    site.send("apply", &[config_map("theirs")]);
    project.destroy();
    assert_eq!(
        site.names("deployments,secrets,configmaps"),
        ["configmap/kube-root-ca.crt", "configmap/theirs"]
    );
}

#[test]
fn what_a_killed_upgrade_made_goes_with_the_release() {
    let site = Site::new();
    let mut project = with_templates(&site, &[SETTINGS.to_owned()], "");
    project.converge();
    set_templates(
        &project,
        &[SETTINGS.to_owned(), template(workload("Deployment", "never-ready"))],
    );
    let apply = project.stage("awaited").spawn_job("apply --auto-approve");
    while apply.is_running() && site.names("deployments").is_empty() {}
    apply.signal_job(rustix::process::Signal::KILL);
    apply.wait();

    set_templates(&project, &[SETTINGS.to_owned()]);
    project.stage("base").converge();
    assert!(site.names("deployments").is_empty());
    project.destroy();
    assert_eq!(site.names("secrets,configmaps"), ["configmap/kube-root-ca.crt"]);
}

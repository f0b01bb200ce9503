//! A plan asks the server about each create and update.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::samples::*;
use super::site::Site;

#[test]
fn what_the_server_would_refuse_fails_the_plan_at_its_line_and_nothing_is_applied() {
    let site = Site::new();
    define_widgets(&site);
    let project = declaring(&site, &[config_map("good")]);
    let web = || workload("Deployment", "web");
    let faults = [
        (widget(&site, "w", json!({ "szie": 1 })), ".spec.szie: field not declared in schema"),
        (widget(&site, "w", json!({ "size": 11 })), "should be less than or equal to 10"),
        (with(web(), "/spec/replicas", json!("two")), ".spec.replicas: expected numeric"),
        (with(web(), "/spec/replicas", json!(-1)), "must be greater than or equal to 0"),
        (with(web(), "/kind", json!("Deploymnet")), "the cluster has no kind Deploymnet"),
        (with(web(), "/metadata/namespace", json!("nowhere")), r#"namespaces "nowhere" not found"#),
    ];
    for (fault, message) in faults {
        declare(&project, "a", &[config_map("good"), fault]);
        let run = project.run("plan").failure().says(message);
        run.says("a.yaml: document 2, line 3").says("stacks/kubernetes.rs:");
    }
    project.run("apply --auto-approve").failure().says("nowhere");
    assert!(!site.names("configmaps").contains(&"configmap/good".to_owned()));

    declare(&project, "a", &[widget(&site, "w", json!({ "size": 1 }))]);
    project.converge();
    declare(&project, "a", &[widget(&site, "w", json!({ "size": 11 }))]);
    project.run("plan").failure().says("should be less than or equal to 10");
}

#[test]
fn an_admission_denial_fails_the_plan() {
    let site = Site::new();
    site.kubectl(&format!(
        "label namespace {} pod-security.kubernetes.io/enforce=baseline",
        site.namespace
    ));
    let container = json!({ "name": "app", "image": "app:1", "securityContext": { "capabilities": { "add": ["NET_ADMIN"] } } });
    let project = declaring(
        &site,
        &[object("v1", "Pod", "root", json!({ "spec": { "containers": [container] } }))],
    );
    // Until the namespace has its default account, a pod is refused for that.
    let started = Instant::now();
    while site.names("serviceaccounts").is_empty() && started.elapsed() < Duration::from_secs(60) {}
    project.run("plan").failure().says("violates PodSecurity");
}

#[test]
fn an_immutable_field_names_the_one_object_to_replace() {
    let site = Site::new();
    let project = declaring(&site, &[claim("data"), job("app:1")]);
    project.converge();
    let uids = || ["pvc/data", "job/migrate"].map(|object| site.uid(object));
    let before = uids();

    declare(&project, "a", &[claim("data"), job("app:2")]);
    project
        .run("plan")
        .failure()
        .says("`spec.template`")
        .says("`--replace a#Job/migrate`")
        .never_says("app:2");
    // The replace is tried too, while the old object is still there.
    declare(&project, "a", &[claim("data"), with(job("app:2"), "/spec/parallelism", json!(-1))]);
    project.run("apply --auto-approve --replace a#Job/migrate").failure().says("spec.parallelism");
    assert_eq!(uids(), before);

    declare(&project, "a", &[claim("data"), job("app:2")]);
    project.run("apply --auto-approve --replace a#Job/migrate").success();
    project.assert_settled();
    assert!(uids()[0] == before[0] && uids()[1] != before[1]);
}

#[test]
fn an_object_can_ask_to_be_replaced_when_its_update_is_refused() {
    let site = Site::new();
    let asking = |image| {
        with(job(image), "/metadata/annotations", json!({ "kyku-replace": "when-refused" }))
    };
    let mut project = declaring(&site, &[claim("data"), asking("app:1")]);
    project.converge();
    declare(&project, "a", &[claim("data"), with(asking("app:1"), "/spec/parallelism", json!(2))]);
    assert_eq!(project.plan().parts(), [("a#Job/migrate", "update")]);

    declare(&project, "a", &[claim("data"), asking("app:2")]);
    project.stage("protected").run("plan").failure().says("it is protected");
    project.stage("base").run("plan --out saved").success().says("cannot change `spec.template`");
    let applied: kyku_tests::project::Plan = project.run("apply saved --json").success().json();
    assert_eq!(applied.parts(), [("a#Job/migrate", "replace")]);
    assert_eq!(site.get("job/migrate").pointer(&format!("{CONTAINER}/image")).unwrap(), "app:2");
}

#[test]
fn what_cannot_be_tried_yet_is_marked_and_is_no_error() {
    let site = Site::new();
    let unchecked = |project: &kyku_tests::project::Project| -> Vec<String> {
        let plan = project.plan();
        plan.changes.iter().flat_map(|it| &it.parts).filter_map(|it| it.unchecked.clone()).collect()
    };
    let space = format!("{}-new", site.namespace);
    let objects = |maximum, size| {
        [
            object("v1", "Namespace", &space, json!({})),
            with(config_map("inside"), "/metadata/namespace", json!(space)),
            config_map("outside"),
            widget_definition(&site, maximum),
            widget(&site, "w", json!({ "size": size })),
        ]
    };
    let mut project = declaring(&site, &objects(10, 10));
    assert_eq!(
        unchecked(&project),
        ["its namespace is not there yet", "its definition is in this plan"]
    );
    project.run("plan").success().says("# unchecked: its namespace is not there yet");
    project.converge();
    // Today's definition would refuse it.
    declare(&project, "a", &objects(20, 20));
    assert_eq!(unchecked(&project), ["its definition is in this plan"]);

    let mut project_of_reader = declaring(&site, &[config_map("new")]);
    let reader = format!("{}-reader", site.namespace);
    site.kubectl(&format!("create rolebinding reader --clusterrole view --user {reader}"));
    let user = json!({ "token": site.cluster.token, "as": reader });
    project_of_reader.set("KUBECONFIG", site.kubeconfig("reader", &site.cluster.server, user));
    assert_eq!(unchecked(&project_of_reader), ["these credentials may not change it"]);
    assert!(unchecked(project_of_reader.unset("KUBECONFIG"))[0].contains("no kubeconfig"));
    project.stage("base").destroy();
}

#[test]
fn a_dry_run_without_the_secrets_neither_fails_nor_shows_them() {
    let site = Site::new();
    let canary = "canary-in-a-dry-run";
    let mut project = site.project("kubernetes/workload").envs([("CANARY", canary)]);
    project.converge();
    project.unset("CANARY").unset("KYKU_PASSPHRASE");
    let plan = project.stage("edited").plan();
    assert_eq!(plan.change("web").unwrap().parts[0].unchecked, None);
    project.stage("reselected").run("plan").failure().says("spec.selector");
    project.assert_hidden(canary);
}

#[test]
fn names_that_are_declared_show_in_the_plan_and_a_long_wait_says_why() {
    let site = Site::new();
    let mut project = site.project("kubernetes/front");
    let plan = project.plan();
    let value =
        |id, path: &str| plan.fields(id).iter().find(|it| it.path == path).unwrap().new.clone();
    assert_eq!(value("web", "metadata.namespace"), json!(format!("{}-front", site.namespace)));
    let backend =
        value("front", "spec.rules").pointer("/0/http/paths/0/backend/service/name").cloned();
    assert_eq!(backend, Some(Value::from("web")));

    let apply = project.spawn("apply --auto-approve");
    while apply.is_running() && !apply.so_far().stderr.contains("no ingress controller") {
        std::thread::sleep(Duration::from_millis(50));
    }
    let _nodes = site.run_nodes();
    apply.wait().success().says("waiting front (").says("`wait: false`");

    // A namespace of the same name is an empty one all the same.
    project.stage("protected").run("plan --replace space").failure().says("it is protected");
}

#[test]
fn text_is_read_as_kubectl_reads_it() {
    let site = Site::new();
    let scalars = "12e45678 08 0123456789 0644 0o17 0x1F 0b11 1_000 1e3 1.50 .5 +1 -0 1:30 1.2.3 0x y No oFF 2024-01-02 !!str_7";
    let entries = scalars
        .split(' ')
        .enumerate()
        .map(|(n, it)| format!("  k{n}: {}\n", it.replace("str_", "str ")));
    let definition = with(
        widget_definition(&site, 1),
        "/spec/versions/0/schema/openAPIV3Schema",
        json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true }),
    );
    site.send("create", &[definition]);
    site.kubectl(&format!(
        "wait --for condition=Established crd/widgets.{}.example.com",
        site.namespace
    ));
    let head = |name| {
        format!(
            "apiVersion: {}.example.com/v1\nkind: Widget\nmetadata: {{ name: {name} }}\nspec:\n",
            site.namespace
        )
    };
    let spec: String = entries.collect();
    site.kubectl(&format!(
        "create --filename {}",
        site.file("theirs.yaml", &(head("theirs") + &spec))
    ));

    let project = site.project("kubernetes/files");
    fs::write(project.path("a.yaml"), head("ours") + &spec).unwrap();
    fs::write(project.path("b.yaml"), format!("{:#}\n{}", config_map("one"), config_map("two")))
        .unwrap();
    project.converge();
    let [ours, theirs] =
        ["ours", "theirs"].map(|name| site.get(&widget_name(&site, name))["spec"].clone());
    assert_eq!(ours, theirs);
    assert_eq!(site.get("configmap/two")["data"]["a"], "b");

    fs::write(project.path("a.yaml"), head("ours") + "  a: 1\n  a: 2\n").unwrap();
    project.run("validate").failure().says(r#"document 1, line 6: the key "a" is there twice"#);
}

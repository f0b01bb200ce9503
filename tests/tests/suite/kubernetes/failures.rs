//! Bad input gets a clear error, and loses nothing.

use std::convert::Infallible;
use std::fs;
use std::net::TcpListener;

use axum::Router;
use axum::body::{Body, Bytes};
use kyku_tests::fake::Flow;
use kyku_tests::project::Project;
use kyku_tests::services::Loopback;
use serde_json::json;

use super::helm::with_chart;
use super::site::Site;

#[test]
fn a_cluster_that_cannot_be_used_leaves_state_alone() {
    let site = Site::new();
    let mut project = site.project("kubernetes/config_map");
    project.converge();
    let state = project.state();
    project.stage("update");

    let closed =
        format!("https://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let nobody = json!({ "token": site.cluster.token, "as": "nobody" });
    let endless = Loopback::serve(Router::new().fallback(async || {
        let chunk = Ok::<_, Infallible>(Bytes::from(vec![b' '; 1 << 20]));
        Body::from_stream(futures_util::stream::repeat(chunk))
    }));
    let cases = [
        (site.kubeconfig("endless", &endless.url, json!({})), "limit of 256 MiB"),
        (site.kubeconfig("closed", &closed, json!({})), "cannot reach"),
        (site.kubeconfig("nobody", &site.cluster.server, nobody), "forbidden"),
    ];
    for (kubeconfig, cause) in cases {
        project
            .set("KUBECONFIG", kubeconfig)
            .run("apply --auto-approve")
            .failure()
            .says(cause)
            .says("help:");
    }
    project.unset("KUBECONFIG").run("apply --auto-approve").failure().says("KUBECONFIG");
    assert_eq!(project.state(), state);
}

#[test]
fn a_plugin_is_asked_again_when_its_token_expires_during_an_apply() {
    let site = Site::new();
    let (old, new) = ("the-first-token", "the-second-token");
    let current = site.file("token", old);
    let script = r#"read -r token <"$0"; printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"%s"}}' "$token""#;
    let plugin = json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "interactiveMode": "Never",
        "command": "/bin/sh",
        "args": ["-c", script, current],
    });
    let mut project = site.project("kubernetes/workload");
    project
        .set("KUBECONFIG", site.kubeconfig("plugin", &site.proxy.url, json!({ "exec": plugin })));
    site.proxy.require_token_in(&current);
    let mut next = Some(site.file("next", new));
    site.proxy.after_mutation(Some(Box::new(move |_| {
        next.take().into_iter().for_each(|next| fs::rename(next, &current).unwrap());
        Flow::Continue
    })));

    project.set("CANARY", "a canary of no interest").converge();
    project.assert_hidden(old);
    project.assert_hidden(new);
}

#[test]
fn a_manifest_that_is_not_one_is_refused_by_validate() {
    let project = Project::new("kubernetes/file").envs([("TEST_NAMESPACE", "any")]);
    let good = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n";
    let bomb = (1..12).fold("a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned(), |text, n| {
        format!("{text}a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "))
    });
    project.run("validate").failure().says("objects.yaml");
    for (text, causes) in [
        (format!("{good}---\nkind: [oops\n"), &["document 2", "line"][..]),
        (bomb, &["alias"]),
        (String::new(), &["no objects"]),
    ] {
        fs::write(project.path("objects.yaml"), text).unwrap();
        causes.iter().fold(project.run("validate").failure(), |run, cause| run.says(cause));
    }
}

#[test]
fn an_unknown_kind_is_named() {
    let site = Site::new();
    let project = site.project("kubernetes/file");
    fs::write(
        project.path("objects.yaml"),
        "apiVersion: nowhere.example.com/v1\nkind: Gadget\nmetadata: { name: a }\n",
    )
    .unwrap();
    project.run("apply --auto-approve").failure().says("Gadget").says("help:");
    assert!(project.records().is_empty());
}

#[test]
fn a_missing_helm_is_named() {
    let site = Site::new();
    let mut project = with_chart(&site, "");
    project
        .set("PATH", "/nonexistent")
        .run("apply --auto-approve")
        .failure()
        .says("`helm`")
        .says("PATH");
    assert!(project.records().is_empty());
}

//! What is declared wins over what people and defaults left behind. A controller keeps its own.

use serde_json::{Value, json};

use super::samples::*;
use super::site::Site;

#[test]
fn a_count_that_is_no_longer_declared_stays_until_an_autoscaler_takes_it() {
    let site = Site::new();
    let both = |replicas: Value, image: &str| {
        ["Deployment", "StatefulSet"].map(|kind| {
            let counted =
                with(workload(kind, &kind.to_lowercase()), "/spec/replicas", replicas.clone());
            with(counted, &format!("{CONTAINER}/image"), json!(image))
        })
    };
    let counts = || {
        ["deployment/deployment", "statefulset/statefulset"]
            .map(|it| site.get(it)["spec"]["replicas"].clone())
    };
    let project = declaring(&site, &both(json!(3), "app:1"));
    project.converge();
    for image in ["app:2", "app:3"] {
        declare(&project, "a", &both(Value::Null, image));
        project.converge();
        assert_eq!(counts(), [3, 3]);
    }
    site.kubectl(
        r#"patch deployment/deployment --field-manager autoscaler --patch {"spec":{"replicas":5}}"#,
    );
    declare(&project, "a", &both(Value::Null, "app:4"));
    project.converge();
    assert_eq!(counts(), [5, 3]);
}

#[test]
fn an_imported_port_gives_way_to_the_declared_one() {
    let site = Site::new();
    let existing = [service("before", 80), service("after", 80)];
    let project = imported(&site, &existing, &[service("before", 8080), service("after", 80)]);
    declare(&project, "a", &[service("before", 8080), service("after", 8080)]);
    project.run("plan").success().says("`spec.ports[0]` (80) is removed");
    project.converge();
    for name in ["service/before", "service/after"] {
        let port = json!({ "name": "http", "port": 8080, "targetPort": 8080, "protocol": "TCP" });
        assert_eq!(site.get(name)["spec"]["ports"], json!([port]));
    }
}

#[test]
fn defaults_that_the_server_filled_in_give_way() {
    let site = Site::new();
    let (web, db) = (workload("Deployment", "web"), workload("StatefulSet", "db"));
    let project = declaring(&site, &[web.clone(), db.clone()]);
    project.converge();
    let (recreate, on_delete) = (json!({ "type": "Recreate" }), json!({ "type": "OnDelete" }));
    declare(
        &project,
        "a",
        &[
            with(web, "/spec/strategy", recreate.clone()),
            with(db, "/spec/updateStrategy", on_delete.clone()),
        ],
    );
    assert_eq!(
        project.converge().parts(),
        [("a#Deployment/web", "update"), ("a#StatefulSet/db", "update")]
    );
    assert_eq!(site.get("deployment/web")["spec"]["strategy"], recreate);
    assert_eq!(site.get("statefulset/db")["spec"]["updateStrategy"], on_delete);
}

#[test]
fn only_what_is_in_the_way_is_removed_and_in_one_rollout() {
    let site = Site::new();
    let web = |container: Value| {
        with(workload("Deployment", "web"), &format!("{POD}/containers"), json!([container]))
    };
    let theirs = json!({
        "name": "app", "image": "app:1", "tty": true,
        "env": [{ "name": "A", "value": "1" }, { "name": "THEIRS", "value": "1" }],
        "livenessProbe": { "tcpSocket": { "port": 80 }, "periodSeconds": 7 },
    });
    let from = json!({ "fieldRef": { "apiVersion": "v1", "fieldPath": "metadata.name" } });
    let ours = json!({
        "name": "app", "image": "app:1",
        "env": [{ "name": "A", "valueFrom": from }],
        "livenessProbe": { "httpGet": { "port": 80 } },
    });
    let project = imported(&site, &[web(theirs)], &[web(ours)]);
    project.converge();
    let live = site.get("deployment/web");
    let container = live.pointer(CONTAINER).unwrap();
    assert_eq!(
        container["env"],
        json!([{ "name": "A", "valueFrom": from }, { "name": "THEIRS", "value": "1" }])
    );
    assert!(container["livenessProbe"].get("tcpSocket").is_none());
    assert_eq!(
        (&container["tty"], &container["livenessProbe"]["periodSeconds"]),
        (&json!(true), &json!(7))
    );
    assert_eq!(site.names("replicasets").len(), 2);
}

#[test]
fn what_a_controller_holds_is_not_removed_for_being_in_the_way() {
    let site = Site::new();
    let project = declaring(&site, &[service("web", 80)]);
    project.converge();
    site.kubectl(r#"patch service/web --field-manager mesh --patch {"spec":{"ports":[{"name":"admin","port":9000}]}}"#);
    let ports = json!([{ "name": "http", "port": 80 }, { "name": "admin", "port": 9001 }]);
    declare(&project, "a", &[with(service("web", 80), "/spec/ports", ports)]);
    project.run("plan").failure().says(r#"Duplicate value: "admin""#);
}

//! Random edits by Kyku, mixed with random edits by `kubectl`. After each apply, every declared
//! value is as a fresh create gives it, and the plan is empty.
//!
//! `KYKU_EDIT_SEEDS=N` runs the first N seeds.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;
use serde_json::{Value, json};

use super::samples::*;
use super::site::Site;

const ROUNDS: usize = 6;

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    rng.choice(choices).unwrap().clone()
}

/// Some of the items, in any order.
fn some<T: Clone>(rng: &mut Rng, items: &[T], at_least: usize) -> Vec<T> {
    let mut items = items.to_vec();
    rng.shuffle(&mut items);
    items.truncate(rng.usize(at_least..=items.len()));
    items
}

fn labels(rng: &mut Rng, at_least: usize) -> Value {
    some(rng, &["a", "b", "c"], at_least)
        .into_iter()
        .map(|key| (key, pick(rng, &["1", "2"])))
        .collect()
}

fn container(rng: &mut Rng) -> Value {
    let variable = |rng: &mut Rng, name: &str| match rng.u8(..3) {
        0 => json!({ "name": name, "valueFrom": { "fieldRef": { "fieldPath": "metadata.name" } } }),
        value => json!({ "name": name, "value": value.to_string() }),
    };
    let env: Vec<_> =
        some(rng, &["A", "B", "C"], 0).iter().map(|name| variable(rng, name)).collect();
    let probe = |how: &str| json!({ how: { "port": 80 } });
    let amount = |of: &str, cpu: &str| json!({ of: { "cpu": cpu } });
    json!({
        "name": "app",
        "image": pick(rng, &["app:1", "app:2", "app:3"]),
        "args": some(rng, &["-a", "-b"], 0),
        "env": env,
        "ports": [{ "name": "http", "containerPort": pick(rng, &[80, 8080]) }],
        "readinessProbe": pick(rng, &[Value::Null, probe("httpGet"), probe("tcpSocket")]),
        "resources": pick(rng, &[Value::Null, amount("limits", "0.5"), amount("requests", "2")]),
        "securityContext": pick(rng, &[Value::Null, json!({ "allowPrivilegeEscalation": false })]),
    })
}

fn random_workload(rng: &mut Rng, kind: &str, name: &str) -> Value {
    let first: Vec<_> = some(rng, &["x", "y"], 0)
        .iter()
        .map(|it| json!({ "name": it, "image": "init:1" }))
        .collect();
    let pod = json!({ "containers": [container(rng)], "initContainers": first, "nodeSelector": labels(rng, 0) });
    let (key, other) = if kind == "Deployment" {
        ("strategy", "Recreate")
    } else {
        ("updateStrategy", "OnDelete")
    };
    let strategy =
        pick(rng, &[Value::Null, json!({ "type": other }), json!({ "type": "RollingUpdate" })]);
    let counted =
        with(workload(kind, name), "/spec/replicas", pick(rng, &[Value::Null, json!(0), json!(1)]));
    with(with(counted, POD, pod), &format!("/spec/{key}"), strategy)
}

fn random_service(rng: &mut Rng) -> Value {
    let mut numbers = vec![80, 81, 8080];
    rng.shuffle(&mut numbers);
    let names = some(rng, &["http", "admin"], 1).into_iter().zip(numbers);
    let ports: Vec<_> = names.map(|(name, port)| json!({ "name": name, "port": port })).collect();
    let spec = json!({
        "type": pick(rng, &["ClusterIP", "NodePort"]),
        "selector": labels(rng, 1),
        "ports": ports,
        "sessionAffinity": pick(rng, &[Value::Null, json!("ClientIP"), json!("None")]),
    });
    object("v1", "Service", "front", json!({ "spec": spec }))
}

/// One version of the object at this position. Its keys that are null are left out.
fn random_object(site: &Site, rng: &mut Rng, position: usize) -> Value {
    const RBAC: &str = "rbac.authorization.k8s.io";
    let mut made = match position {
        0 => random_workload(rng, "Deployment", "web"),
        1 => random_workload(rng, "StatefulSet", "db"),
        2 => random_service(rng),
        3 => {
            let names = pick(rng, &[Value::Null, json!(["one"])]);
            let rule = json!({ "apiGroups": [""], "resources": ["pods"], "verbs": some(rng, &["get", "list"], 1), "resourceNames": names });
            object(&format!("{RBAC}/v1"), "Role", "reader", json!({ "rules": [rule] }))
        }
        4 => {
            let subjects: Vec<_> = some(rng, &["one", "two"], 1)
                .iter()
                .map(|it| json!({ "kind": "User", "name": it }))
                .collect();
            let role = json!({ "apiGroup": RBAC, "kind": "Role", "name": "reader" });
            object(
                &format!("{RBAC}/v1"),
                "RoleBinding",
                "readers",
                json!({ "roleRef": role, "subjects": subjects }),
            )
        }
        _ => {
            let names = some(rng, &["p", "q", "r"], 1);
            let parts: Vec<_> = names
                .iter()
                .map(|it| json!({ "name": it, "weight": pick(rng, &[None, Some(2)]) }))
                .collect();
            let spec = json!({ "size": rng.u8(..3), "match": labels(rng, 0), "steps": some(rng, &["s", "t"], 1), "parts": parts });
            widget(site, "gadget", spec)
        }
    };
    made["metadata"]["labels"] = labels(rng, 1);
    drop_empty(&mut made);
    made
}

fn drop_empty(value: &mut Value) {
    match value {
        Value::Object(entries) => {
            entries.retain(|_, it| !it.is_null() && *it != json!([]) && *it != json!({}));
            entries.values_mut().for_each(drop_empty);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        _ => {}
    }
}

fn name_of(site: &Site, object: &Value) -> String {
    let name = object["metadata"]["name"].as_str().unwrap();
    match object["kind"].as_str().unwrap() {
        "Widget" => widget_name(site, name),
        kind => format!("{kind}/{name}"),
    }
}

/// Runs one command on the object, and says which. The server may refuse it, as it may a person's.
fn disturb(site: &Site, rng: &mut Rng, position: usize) -> String {
    let other = random_object(site, rng, position);
    let (name, file) = (name_of(site, &other), site.file("other.json", &other.to_string()));
    let of_workloads = ["scale", "set image", "set env", "rollout undo"];
    let verb = match position {
        0 | 1 if rng.bool() => pick(rng, &of_workloads),
        _ => pick(rng, &["edit", "patch", "apply", "apply --server-side --force-conflicts"]),
    };
    let line = match verb {
        "scale" => format!("scale {name} --replicas 2"),
        "set image" => format!("set image {name} app=app:by-hand"),
        "set env" => format!("set env {name} {}", pick(rng, &["A=by-hand", "B-", "THEIRS=1"])),
        "rollout undo" => format!("rollout undo {name}"),
        "patch" => format!("patch {name} --type merge --patch-file {file}"),
        "edit" => {
            let mut edited = site.get(&name);
            for (key, value) in
                other.as_object().unwrap().iter().filter(|(key, _)| *key != "metadata")
            {
                edited[key] = value.clone();
            }
            site.file("edited.json", &edited.to_string());
            format!("edit {name} --output json")
        }
        apply => format!("{apply} --filename {file}"),
    };
    let editor = site.file(
        "editor",
        &format!("#!/bin/sh\nexec /bin/cp {} \"$1\"\n", file.replace("other", "edited")),
    );
    fs::set_permissions(&editor, fs::Permissions::from_mode(0o755)).unwrap();
    let mut kubectl = site.cluster.command("kubectl");
    kubectl.env("KUBE_EDITOR", editor).args(["--namespace", &site.namespace]).args(line.split(' '));
    let output = kubectl.output().unwrap();
    format!("kubectl {verb} {name}{}", if output.status.success() { "" } else { " (refused)" })
}

/// The key by which the server merges the items of a list, and whether their order has a meaning.
fn merge_key(list: &str, item: &Value) -> Option<(&'static str, bool)> {
    match list {
        "env" | "containers" | "initContainers" => Some(("name", true)),
        "parts" => Some(("name", false)),
        "ports" if item.get("port").is_some() => Some(("port", false)),
        "ports" => Some(("containerPort", false)),
        _ => None,
    }
}

/// The places where a declared value is not in `live` as it is in `fresh`.
fn faults(path: &str, declared: &Value, fresh: &Value, live: &Value) -> Vec<String> {
    let key = path.rsplit('.').next().unwrap();
    let is_whole = ["selector", "nodeSelector", "match", "roleRef", "fieldRef"].contains(&key);
    match declared {
        Value::Object(entries) if !is_whole => entries
            .iter()
            .flat_map(|(key, it)| faults(&format!("{path}.{key}"), it, &fresh[key], &live[key]))
            .collect(),
        Value::Array(items) if merge_key(key, &items[0]).is_some() => {
            let (by, is_ordered) = merge_key(key, &items[0]).unwrap();
            let position = |item: &Value| live.as_array()?.iter().position(|it| it[by] == item[by]);
            let positions: Option<Vec<_>> = items.iter().map(position).collect();
            let Some(positions) = positions.filter(|it| !is_ordered || it.is_sorted()) else {
                return vec![format!("{path} is {live}, and declared as {declared}")];
            };
            let each = positions.into_iter().enumerate();
            each.flat_map(|(index, at)| {
                faults(&format!("{path}.{index}"), &items[index], &fresh[index], &live[at])
            })
            .collect()
        }
        _ if fresh == live => Vec::new(),
        _ => vec![format!("{path} is {live}, and a fresh one has {fresh}")],
    }
}

fn items(text: &str) -> Vec<Value> {
    let documents =
        serde_json::Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap);
    documents.flat_map(|it| it["items"].as_array().cloned().unwrap_or_else(|| vec![it])).collect()
}

/// Returns the commands that `kubectl` ran.
fn run(site: &Site, seed: u64) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let mut objects: Vec<_> =
        (0..6).map(|position| random_object(site, &mut rng, position)).collect();
    let project = declaring(site, &objects);
    project.converge();
    let mut commands = Vec::new();
    for round in 0..ROUNDS {
        for position in some(&mut rng, &[0, 0, 1, 1, 2, 3, 4, 5], 3) {
            commands.push(disturb(site, &mut rng, position));
        }
        for position in some(&mut rng, &[0, 1, 2, 3, 4, 5], 0) {
            objects[position] = random_object(site, &mut rng, position);
        }
        declare(&project, "a", &objects);
        #[allow(clippy::print_stdout, reason = "the harness shows it if the test fails")]
        {
            println!("seed {seed}, round {round}, after {commands:?}");
        }
        project.converge();

        let text = |objects: &[Value]| objects.iter().map(Value::to_string).collect::<String>();
        let live = items(&site.kubectl(&format!(
            "get --output json --filename {}",
            site.file("live.json", &text(&objects))
        )));
        let renamed: Vec<_> =
            objects.iter().map(|it| with(it.clone(), "/metadata/name", json!("fresh"))).collect();
        let create = format!(
            "create --dry-run=server --output json --filename {}",
            site.file("fresh.json", &text(&renamed))
        );
        let fresh = items(&site.kubectl(&create));
        assert_eq!((live.len(), fresh.len()), (objects.len(), objects.len()));
        for ((declared, fresh), live) in objects.iter().zip(fresh).zip(live) {
            let fresh = with(fresh, "/metadata/name", declared["metadata"]["name"].clone());
            assert_eq!(
                faults(&name_of(site, declared), declared, &fresh, &live),
                Vec::<String>::new()
            );
        }
    }
    project.destroy();
    commands
}

#[test]
fn what_is_declared_holds_after_any_edits() {
    let site = Site::new();
    define_widgets(&site);
    let seeds = std::env::var("KYKU_EDIT_SEEDS").map_or(3, |count| count.parse().unwrap());
    let commands: Vec<_> = (0..seeds).flat_map(|seed| run(&site, seed)).collect();
    for verb in ["edit", "set", "scale", "patch", "apply", "rollout undo"] {
        let took =
            |it: &String| it.starts_with(&format!("kubectl {verb}")) && !it.ends_with("(refused)");
        assert!(commands.iter().any(took), "no `kubectl {verb}` took effect: {commands:?}");
    }
}

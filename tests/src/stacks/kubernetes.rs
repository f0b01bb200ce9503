//! Stacks on Kubernetes. Each keeps to the namespace in `TEST_NAMESPACE`, or to names made from it.

use kyku::prelude::*;
use kyku_kubernetes::*;

use super::{Entry, replaced, updated, variable};

pub const STACKS: &[Entry] = &[
    ("kubernetes/namespace", own_namespace),
    ("kubernetes/config_map", config_map),
    ("kubernetes/secret", secret),
    ("kubernetes/deployment", deployment),
    ("kubernetes/stateful_set", stateful_set),
    ("kubernetes/service", service),
    ("kubernetes/ingress", ingress),
    ("kubernetes/manifest", manifest),
    ("kubernetes/helm_release", helm_release),
    ("kubernetes/file", file),
    ("kubernetes/files", files),
    ("kubernetes/chart", chart),
    ("kubernetes/release", release),
    ("kubernetes/lookup", lookup),
    ("kubernetes/front", front),
    ("kubernetes/workload", workload),
    ("kubernetes/renamed", renamed),
    ("kubernetes/many", many),
    ("kubernetes/estate", estate),
    ("kubernetes/promoted", promoted),
    ("kubernetes/shared_word", shared_word),
    ("kubernetes/lookalikes", lookalikes),
];

fn cluster(stack: &Stack) -> Scope<Kubernetes> {
    stack.provider(Kubernetes::from_env())
}

fn namespace() -> String {
    variable("TEST_NAMESPACE")
}

fn name(stage: &str) -> &'static str {
    replaced(stage, "one", "other")
}

fn own_namespace(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sNamespace { id: "subject", name: format!("{}-{}", namespace(), name(stage)), tags: { "team": updated(stage, "web", "data") } };
    }
    Ok(())
}

fn config_map(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sConfigMap { id: "subject", name: name(stage), namespace: namespace(), data: { "colour": updated(stage, "red", "blue") } };
    }
    Ok(())
}

fn secret(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sSecret { id: "subject", name: name(stage), namespace: namespace(), data: { "word": updated(stage, "first canary", "second canary") } };
    }
    Ok(())
}

fn deployment(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sDeployment { id: "subject", name: name(stage), namespace: namespace(), image: updated(stage, "app:1", "app:2"), replicas: 1, wait: false };
    }
    Ok(())
}

fn stateful_set(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sStatefulSet {
            id: "subject",
            name: name(stage),
            namespace: namespace(),
            image: updated(stage, "app:1", "app:2"),
            replicas: 1,
            storage: [K8sStorage { path: "/data", size: "1024Mi" }],
            wait: false,
        };
    }
    Ok(())
}

fn service(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sService { id: "subject", name: name(stage), namespace: namespace(), selector: { "app": "web" }, ports: [K8sPort { port: updated(stage, 80, 8080) }] };
    }
    Ok(())
}

fn ingress(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sIngress {
            id: "subject",
            name: name(stage),
            namespace: namespace(),
            class: "plain",
            routes: [K8sRoute { host: updated(stage, "a.example.com", "b.example.com"), service: "web", port: 80 }],
            wait: false,
        };
    }
    Ok(())
}

/// A definition with its first object.
fn manifest(stack: &Stack, stage: &str) -> Result<()> {
    let (group, size) = (format!("{}.example.com", namespace()), updated(stage, 1, 2));
    let manifest = format!(
        "apiVersion: {group}/v1
kind: Widget
metadata: {{ name: first }}
spec: {{ size: {size} }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{ name: widgets.{group} }}
spec:
  group: {group}
  scope: Namespaced
  names: {{ kind: Widget, plural: widgets }}
  versions:
    - {{ name: v1, served: true, storage: true, schema: {{ openAPIV3Schema: {{ type: object, x-kubernetes-preserve-unknown-fields: true }} }} }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ name: one }}
data: {{ colour: red }}
"
    );
    infra! { cluster(stack) => resource K8sManifest { id: "subject", namespace: namespace(), manifest }; }
    Ok(())
}

fn helm_release(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        resource K8sHelmRelease {
            id: "subject",
            name: name(stage),
            namespace: namespace(),
            chart: concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/chart"),
            values: format!("greeting: {}", updated(stage, "hi", "ho")),
        };
    }
    Ok(())
}

fn file(stack: &Stack, _: &str) -> Result<()> {
    infra! { cluster(stack) => resource K8sManifest { id: "objects", namespace: namespace(), manifest: Yaml::file("objects.yaml") }; }
    Ok(())
}

/// A manifest for each of `a.yaml` and `b.yaml` that the project has. The stage `typed` adds a
/// ConfigMap, and `aliased` puts `b` under another provider of the same cluster.
fn files(stack: &Stack, stage: &str) -> Result<()> {
    let first = cluster(stack);
    let second = match stage {
        "aliased" => stack.provider_as("second", Kubernetes::from_env()),
        _ => first.clone(),
    };
    for (id, scope) in [("a", &first), ("b", &second)] {
        let file = format!("{id}.yaml");
        if std::path::Path::new(&file).exists() {
            infra! { scope => resource K8sManifest { id, namespace: namespace(), manifest: Yaml::file(file), wait: false, protect: stage == "protected" }; }
        }
    }
    if stage == "typed" {
        infra! { first => resource K8sConfigMap { id: "settings", namespace: namespace(), data: { "a": "b" } }; }
    }
    Ok(())
}

/// The project's chart, waited for only in the stage `awaited`, with a secret if there is one.
fn release(stack: &Stack, stage: &str) -> Result<()> {
    let mut values = Yaml::file("values.yaml");
    if !variable("HAS_SECRET").is_empty() {
        let word = Secret::from_env("CANARY");
        values = values.and(interpolate!("word: {word}"));
    }
    infra! { cluster(stack) =>
        resource K8sHelmRelease {
            id: "release",
            namespace: namespace(),
            chart: "./chart",
            values,
            wait: stage == "awaited",
            timeout: std::time::Duration::from_secs(variable("TIMEOUT").parse().unwrap_or(60)),
        };
    }
    Ok(())
}

/// Reads what the test has made, and hands it on. The stage `awaited` waits for a Deployment.
fn lookup(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        let login = resource K8sLookup { id: "login", kind: "Secret", name: "theirs", namespace: namespace() };
        let own = resource K8sService { id: "own", namespace: namespace(), ports: [K8sPort { port: 80 }] };
        let found = resource K8sLookup { id: "found", kind: "Service", name: &own.name, namespace: namespace() };
        let key = if stage == "misspelt" { "wrod" } else { "word" };
        resource K8sSecret { id: "copy", namespace: namespace(), data: { "word": login.key(key) } };
        stack.output("address", &found.address);
        stack.output("port", found.field("spec.ports[0].port"));
        stack.output("login", &login.object);
        if stage == "awaited" {
            let web = resource K8sLookup {
                id: "web",
                api_version: "apps/v1",
                kind: "Deployment",
                name: "web",
                namespace: namespace(),
                wait_for: K8sWait::condition("Available"),
            };
            stack.output("ready", web.field("status.readyReplicas"));
        }
    }
    Ok(())
}

/// Objects that name each other, in a namespace of their own, behind an Ingress that is waited for.
fn front(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        let space = resource K8sNamespace { id: "space", name: format!("{}-front", namespace()) };
        let service = resource K8sService { id: "web", namespace: &space, ports: [K8sPort { port: 80 }], protect: stage == "protected" };
        resource K8sIngress { id: "front", namespace: &space, routes: [K8sRoute { service: &service }] };
    }
    Ok(())
}

/// The chart in the project's directory, with the values of a file and a secret over them.
fn chart(stack: &Stack, _: &str) -> Result<()> {
    let password = Secret::from_env("CANARY");
    infra! { cluster(stack) =>
        resource K8sHelmRelease { id: "release", namespace: namespace(), chart: "./chart", values: Yaml::file("values.yaml").and(interpolate!("password: {password}")) };
    }
    Ok(())
}

fn workload(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        let login = resource K8sSecret { id: "login", namespace: namespace(), data: { "word": Secret::from_env("CANARY") } };
        resource K8sDeployment {
            id: "web",
            namespace: namespace(),
            image: "app:1",
            replicas: (stage == "counted").then_some(2),
            selector: { "app": if stage == "reselected" { "other" } else { "web" } },
            env: { "WORD": login.key("word"), "MODE": if stage == "edited" { "b" } else { "a" } },
            wait: stage == "awaited",
            timeout: std::time::Duration::from_secs(variable("TIMEOUT").parse().unwrap_or(60)),
        };
    }
    Ok(())
}

fn renamed(stack: &Stack, stage: &str) -> Result<()> {
    let id = if stage == "base" { "old" } else { "new" };
    let moved_from: Vec<&str> = (stage == "moved").then_some("old").into_iter().collect();
    infra! { cluster(stack) => resource K8sConfigMap { id, moved_from, name: "kept", namespace: namespace(), data: { "a": "b" } }; }
    Ok(())
}

fn many(stack: &Stack, _: &str) -> Result<()> {
    infra! { cluster(stack) =>
        for n in 0..variable("COUNT").parse::<usize>()? {
            resource K8sConfigMap { id: format!("map-{n}"), namespace: namespace(), data: { "number": n.to_string() } };
        }
    }
    Ok(())
}

/// Several kinds. The stage `bare` has ConfigMaps alone, as many as
/// `COUNT` says.
fn estate(stack: &Stack, stage: &str) -> Result<()> {
    let kubernetes = cluster(stack);
    infra! { kubernetes =>
        for n in 0..variable("COUNT").parse::<u8>()? {
            resource K8sConfigMap { id: format!("map-{n}"), namespace: namespace(), data: { "a": "b" } };
        }
        if stage != "bare" {
            resource K8sSecret { id: "login", namespace: namespace(), data: { "word": "a canary" } };
            resource K8sManifest { id: "account", namespace: namespace(), manifest: "{ apiVersion: v1, kind: ServiceAccount, metadata: { name: robot } }" };
            resource K8sHelmRelease { id: "release", namespace: namespace(), chart: concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/chart") };
        }
    }
    Ok(())
}

/// A plain value, which the stage `secret` makes a secret.
fn promoted(stack: &Stack, stage: &str) -> Result<()> {
    let upstream: Text =
        if stage == "secret" { Secret::from_env("CANARY").into() } else { "none".into() };
    infra! { cluster(stack) =>
        resource K8sConfigMap { id: "settings", namespace: namespace(), data: { "UPSTREAM": &upstream } };
        resource K8sDeployment { id: "web", namespace: namespace(), image: "app:1", env: { "UPSTREAM": &upstream }, wait: false };
    }
    Ok(())
}

/// A Secret's entry is also a word in a name and in an image. The stage is the image's tag.
fn shared_word(stack: &Stack, stage: &str) -> Result<()> {
    infra! { cluster(stack) =>
        let login = resource K8sSecret { id: "login", namespace: namespace(), data: { "POSTGRES_USER": "postgres" } };
        let db = resource K8sDeployment { id: "db", name: "shop-postgres", namespace: namespace(), image: format!("postgres:{stage}"), env_from: [&login], wait: false };
        stack.output("host", &db.name);
    }
    Ok(())
}

/// Values whose names look secret, marked plain in each place that takes one, and one that is not.
fn lookalikes(stack: &Stack, stage: &str) -> Result<()> {
    let text = |place: &str| plain(format!("{place}-{stage}"));
    let (bare, quoted) = (text("bare"), text("quoted"));
    let manifest = interpolate!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: listed\ndata:\n  CACHE_KEY: {bare}\n  SORT_KEY: '{quoted}'\n"
    );
    infra! { cluster(stack) =>
        resource K8sConfigMap { id: "settings", namespace: namespace(), data: { "CACHE_KEY": text("data"), "DB_PASS": format!("a canary of {stage}") } };
        resource K8sDeployment { id: "web", namespace: namespace(), image: "app:1", env: { "CACHE_KEY": text("env") }, wait: false };
        resource K8sManifest { id: "objects", namespace: namespace(), manifest };
        resource K8sHelmRelease {
            id: "release",
            namespace: namespace(),
            chart: concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/chart"),
            values: kyku::value!({ "auth": { "existingSecret": text("values") } }),
        };
    }
    Ok(())
}

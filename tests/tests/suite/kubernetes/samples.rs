//! Objects for tests to declare, and a project that declares them.

use std::fs;

use kyku_tests::project::Project;
use serde_json::{Value, json};

use super::site::Site;

/// A project whose manifest `a` has these objects.
pub fn declaring(site: &Site, objects: &[Value]) -> Project {
    let project = site.project("kubernetes/files");
    declare(&project, "a", objects);
    project
}

/// Writes a manifest, with object N on line 2N - 1. With no objects, there is no such manifest.
pub fn declare(project: &Project, id: &str, objects: &[Value]) {
    let path = project.path(format!("{id}.yaml"));
    let documents: Vec<_> = objects.iter().map(Value::to_string).collect();
    match objects {
        [] => fs::remove_file(path).unwrap(),
        _ => fs::write(path, documents.join("\n---\n")).unwrap(),
    }
}

/// Has `kubectl` make the `existing` objects, and imports each as the declared one of its name.
pub fn imported(site: &Site, existing: &[Value], declared: &[Value]) -> Project {
    site.send("apply", existing);
    let project = declaring(site, declared);
    for object in declared {
        let (kind, name) =
            (object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
        project.run(&format!("import a#{kind}/{name} {}/{name}", site.namespace)).success();
    }
    project
}

/// The object with `value` at a JSON Pointer, whose parent it has.
pub fn with(mut object: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    object.pointer_mut(parent).unwrap()[key] = value;
    object
}

pub const POD: &str = "/spec/template/spec";
pub const CONTAINER: &str = "/spec/template/spec/containers/0";

pub fn object(api_version: &str, kind: &str, name: &str, mut content: Value) -> Value {
    content["apiVersion"] = api_version.into();
    content["kind"] = kind.into();
    content["metadata"] = json!({ "name": name });
    content
}

pub fn config_map(name: &str) -> Value {
    object("v1", "ConfigMap", name, json!({ "data": { "a": "b" } }))
}

pub fn claim(name: &str) -> Value {
    let spec = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    object("v1", "PersistentVolumeClaim", name, json!({ "spec": spec }))
}

pub fn service(name: &str, port: u16) -> Value {
    let spec = json!({ "selector": { "app": "web" }, "ports": [{ "name": "http", "port": port }] });
    object("v1", "Service", name, json!({ "spec": spec }))
}

pub fn job(image: &str) -> Value {
    let pod =
        json!({ "restartPolicy": "Never", "containers": [{ "name": "app", "image": image }] });
    object("batch/v1", "Job", "migrate", json!({ "spec": { "template": { "spec": pod } } }))
}

/// A Deployment or a StatefulSet.
pub fn workload(kind: &str, name: &str) -> Value {
    let template = json!({
        "metadata": { "labels": { "app": name } },
        "spec": { "containers": [{ "name": "app", "image": "app:1" }] },
    });
    let spec = json!({ "selector": { "matchLabels": { "app": name } }, "template": template });
    object("apps/v1", kind, name, json!({ "spec": spec }))
}

fn group(site: &Site) -> String {
    format!("{}.example.com", site.namespace)
}

/// What `kubectl` calls the site's Widget of this name.
pub fn widget_name(site: &Site, name: &str) -> String {
    format!("widget.{}/{name}", group(site))
}

pub fn widget(site: &Site, name: &str, spec: Value) -> Value {
    object(&format!("{}/v1", group(site)), "Widget", name, json!({ "spec": spec }))
}

/// Widgets have a size of at most `maximum`, a map that is one value, and a list that is merged.
pub fn widget_definition(site: &Site, maximum: u32) -> Value {
    let text = json!({ "type": "string" });
    let properties = json!({
        "size": { "type": "integer", "maximum": maximum },
        "match": { "type": "object", "additionalProperties": text, "x-kubernetes-map-type": "atomic" },
        "steps": { "type": "array", "items": text },
        "parts": {
            "type": "array",
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["name"],
            "items": {
                "type": "object",
                "required": ["name"],
                "properties": { "name": text, "weight": { "type": "integer", "default": 1 } },
            },
        },
    });
    let schema = json!({ "type": "object", "properties": { "spec": { "type": "object", "properties": properties } } });
    let spec = json!({
        "group": group(site),
        "scope": "Namespaced",
        "names": { "kind": "Widget", "plural": "widgets" },
        "versions": [{ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } }],
    });
    let name = format!("widgets.{}", group(site));
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &name, json!({ "spec": spec }))
}

/// Installs the definition outside any stack.
pub fn define_widgets(site: &Site) {
    site.send("create", &[widget_definition(site, 10)]);
    site.kubectl(&format!("wait --for condition=Established crd/widgets.{}", group(site)));
}

//! Each reader, on a small description with its format's quirks.

use serde_json::{Value, json};

use crate::model::Objects;

/// Every object that the request reaches, as the ledger would record it.
#[track_caller]
fn check(spec: &Value, request: &str, branch: Option<&str>, expected: Value) {
    let mut objects = Objects::new();
    super::request(spec, request, branch, &mut objects).unwrap();
    assert_eq!(serde_json::to_value(objects).unwrap(), expected);
}

fn failure(spec: &Value, request: &str, branch: Option<&str>) -> String {
    super::request(spec, request, branch, &mut Objects::new()).unwrap_err()
}

fn openapi(title: &str, body: Value, schemas: Value) -> Value {
    let content = json!({ "content": { "application/json": { "schema": body } } });
    json!({
        "openapi": "3.0.0", "info": { "title": title }, "components": { "schemas": schemas },
        "paths": { "/things": { "post": { "operationId": "create", "requestBody": content } } },
    })
}

fn to(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

#[test]
fn inline_objects_are_named_by_their_path() {
    let body = json!({ "type": "object", "properties": {
        "ip": { "type": ["integer", "null"], "minimum": 0, "maximum": 9_007_199_254_740_991_u64 },
        "labels": { "type": "object", "additionalProperties": { "type": "string" } },
        "rules": { "type": "array", "maxItems": 5, "items": { "properties": {
            "iso": { "type": ["string", "null"], "enum": ["b", "a", null] },
            "pass": { "type": "string", "format": "password", "minLength": 0, "pattern": "^x" },
        } } },
    } });
    let expected = json!({
        "T/create": {
            "ip": { "is": "integer", "min": 0.0 },
            "labels": { "is": { "map": { "is": "text" } } },
            "rules": { "is": { "list": { "is": { "named": "T/create.rules.*" } } }, "max": 5.0 },
        },
        "T/create.rules.*": {
            "iso": { "is": { "choice": ["a", "b"] } },
            "pass": { "is": "text", "pattern": "^x", "sensitive": true },
        },
    });
    check(&openapi("T", body, json!({})), "create", None, expected);
}

#[test]
fn all_of_is_flattened_and_branches_are_united_or_chosen() {
    let schemas = json!({
        "base": { "properties": {
            "connection": { "allOf": [to("link"), { "readOnly": true }] },
            "image": { "oneOf": [{ "type": "string" }, { "type": "integer" }] },
            "size": { "anyOf": [{ "type": "string", "enum": ["s"] }, { "type": "string" }] },
        } },
        "link": { "properties": { "uri": { "type": "string" } } },
        "one": { "allOf": [to("base"), { "properties": { "mode": { "type": "string", "enum": ["one"] } } }] },
        "many": { "allOf": [to("base"), { "properties": {
            "mode": { "type": "string", "enum": ["many"] }, "count": { "type": "integer" },
        } }] },
    });
    let spec = openapi("T", json!({ "oneOf": [to("one"), to("many")] }), schemas);
    let (image, size) = (json!({ "is": "integer_or_text" }), json!({ "is": "text" }));
    let one = json!({ "image": image, "size": size, "mode": { "is": { "choice": ["one"] } } });
    check(&spec, "create", Some("one"), json!({ "T/create.one": one }));
    let united = json!({
        "image": image, "size": size, "count": { "is": "integer" },
        "mode": { "is": { "choice": ["many", "one"] } },
    });
    check(&spec, "create", None, json!({ "T/create": united }));
    assert_eq!(failure(&spec, "create", Some("few")), "`create` has no branch called `few`");
    assert!(failure(&spec, "destroy", None).ends_with("is called `destroy`"));
}

#[test]
fn kubernetes_wraps_references_and_marks_read_only_fields_in_prose() {
    let schemas = json!({
        "io.k8s.Pod": { "type": "object", "properties": {
            "uid": { "type": "string", "description": "Its id. Read-only." },
            "readOnly": { "type": "boolean", "description": "Mounts it read-only." },
            "cpu": { "allOf": [to("Quantity")] },
            "parent": { "allOf": [to("io.k8s.Pod")], "default": {} },
        } },
        "Quantity": { "oneOf": [{ "type": "string" }, { "type": "number" }] },
        "Loop": { "allOf": [to("Loop")] },
    });
    let spec = openapi("Kubernetes", json!({}), schemas);
    let expected = json!({ "Kubernetes/Pod": {
        "readOnly": { "is": "bool" }, "cpu": { "is": "number_or_text" },
        "parent": { "is": { "named": "Kubernetes/Pod" } },
    } });
    check(&spec, "io.k8s.Pod", None, expected);
    assert_eq!(failure(&spec, "Loop", None), "`Loop` includes itself");
}

#[test]
fn aws_marks_secrets_on_the_shape_and_tokens_on_the_member() {
    let spec = json!({
        "metadata": { "serviceId": "EC2" },
        "operations": { "Run": { "input": { "shape": "RunRequest" } } },
        "shapes": {
            "RunRequest": { "type": "structure", "members": {
                "DryRun": { "shape": "Text" }, "ClientToken": { "shape": "Text" },
                "Token": { "shape": "Text", "idempotencyToken": true },
                "UserData": { "shape": "Hidden" }, "Modes": { "shape": "Modes", "locationName": "Mode" },
                "Sizes": { "shape": "Sizes" },
            } },
            "Text": { "type": "string" },
            "Hidden": { "type": "blob", "sensitive": true, "max": 3 },
            "Modes": { "type": "list", "member": { "shape": "Mode" }, "min": 1 },
            "Mode": { "type": "string", "enum": ["on", "off"] },
            "Sizes": { "type": "map", "key": { "shape": "Text" }, "value": { "shape": "Size" } },
            "Size": { "type": "long", "min": 1, "max": 64 },
            "Unreached": { "type": "structure", "members": {} },
        },
    });
    let expected = json!({ "EC2/RunRequest": {
        "UserData": { "is": "text", "sensitive": true },
        "Modes": { "is": { "list": { "is": { "choice": ["off", "on"] } } }, "min": 1.0 },
        "Sizes": { "is": { "map": { "is": "integer", "min": 1.0, "max": 64.0 } } },
    } });
    check(&spec, "Run", None, expected);
}

#[test]
fn discovery_marks_outputs_in_three_ways_and_sends_long_integers_as_text() {
    let insert = json!({ "id": "compute.disks.insert", "request": { "$ref": "Disk" } });
    let spec = json!({
        "name": "compute",
        "resources": { "zones": { "resources": { "disks": { "methods": { "insert": insert } } } } },
        "schemas": { "Disk": { "type": "object", "properties": {
            "id": { "type": "string", "readOnly": true },
            "selfLink": { "type": "string", "description": "[Output Only] Its address." },
            "users": { "$ref": "Missing", "description": "Output only. Who has it." },
            "labelFingerprint": { "type": "string" },
            "IPProtocol": { "type": "string", "pattern": "tcp|udp" },
            "sizeGb": { "type": "string", "format": "int64", "minimum": "10" },
            "extra": { "type": "object", "additionalProperties": { "type": "any" } },
            "copies": { "type": "array", "items": { "$ref": "Disk" } },
        } } },
    });
    let expected = json!({ "compute/Disk": {
        "IPProtocol": { "is": "text", "pattern": "^(?:tcp|udp)$" },
        "sizeGb": { "is": "integer_as_text", "min": 10.0 },
        "extra": { "is": { "map": { "is": "any" } } },
        "copies": { "is": { "list": { "is": { "named": "compute/Disk" } } } },
    } });
    check(&spec, "compute.disks.insert", None, expected);
}

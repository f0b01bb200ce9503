//! Reads OpenAPI 3.0 and 3.1 documents.

use serde_json::{Map, Value, json};

use super::schema::Schema;
use super::{Contract, Operation};
use crate::fake::json::{Json, fields};

/// The keywords that constrain a value and hold no schema. All others are prose or annotation.
const CONSTRAINTS: &[&str] = &[
    "type",
    "enum",
    "const",
    "required",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

pub(super) fn operations(document: &'static Value) -> Vec<Operation> {
    let server = url::Url::parse(document["servers"][0]["url"].text()).expect("a server's URL");
    let base = server.path().trim_end_matches('/');
    let mut operations = Vec::new();
    for (path, item) in fields(&document["paths"]) {
        for (method, operation) in fields(item) {
            if let Some(id) = operation["operationId"].as_str() {
                let convert = move || contract(document, item, operation);
                operations.push(Operation::new(id, method, &format!("{base}{path}"), convert));
            }
        }
    }
    operations
}

fn contract(document: &Value, item: &Value, operation: &Value) -> Contract {
    let content = |holder: &Value| {
        let schema = resolve(document, holder)["content"]["application/json"].get("schema")?;
        Some(Schema::new(convert(document, schema, &[])))
    };
    let mut parameters = json!({ "properties": {}, "required": [] });
    for parameter in item["parameters"].items().iter().chain(operation["parameters"].items()) {
        let parameter = resolve(document, parameter);
        if parameter["in"] == "header" {
            continue;
        }
        parameters["properties"][parameter["name"].text()] =
            convert(document, &parameter["schema"], &[]);
        if parameter["required"] == true {
            parameters["required"].items_mut().push(parameter["name"].clone());
        }
    }
    let replies = fields(&operation["responses"]);
    Contract {
        parameters: Schema::new(parameters),
        body: content(&operation["requestBody"]),
        body_required: resolve(document, &operation["requestBody"])["required"] == true,
        replies: replies.map(|(status, reply)| (status.to_lowercase(), content(reply))).collect(),
    }
}

fn resolve<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    match value["$ref"].as_str() {
        Some(target) => {
            resolve(document, document.pointer(&target[1..]).expect("a reference resolves"))
        }
        None => value,
    }
}

/// Makes a self-contained JSON Schema. `within` holds the references being expanded: where one
/// recurs, anything is accepted.
fn convert(document: &Value, schema: &Value, within: &[&str]) -> Value {
    if let Some(target) = schema["$ref"].as_str() {
        if within.contains(&target) {
            return json!({});
        }
        return convert(document, resolve(document, schema), &[within, &[target]].concat());
    }
    let nested = |schema: &Value| convert(document, schema, within);
    let mut converted = Map::new();
    for (keyword, value) in fields(schema) {
        let value = match keyword.as_str() {
            "properties" => {
                fields(value).map(|(key, schema)| (key.clone(), nested(schema))).collect()
            }
            "anyOf" if schema["discriminator"]["mapping"].is_object() => {
                by_tag(&schema["discriminator"], nested)
            }
            "allOf" | "anyOf" | "oneOf" => value.items().iter().map(nested).collect(),
            // The search for unknown keys reports these, and lets a test allow one.
            "additionalProperties" if *value == false => continue,
            "items" | "additionalProperties" => nested(value),
            keyword if CONSTRAINTS.contains(&keyword) => value.clone(),
            _ => continue,
        };
        converted.insert(keyword.clone(), value);
    }
    if schema["nullable"] == true {
        return json!({ "anyOf": [converted, { "enum": [null] }] });
    }
    converted.into()
}

/// Ties each alternative to its tag, or a bad body would pass as some other alternative.
fn by_tag(discriminator: &Value, convert: impl Fn(&Value) -> Value) -> Value {
    let key = discriminator["propertyName"].text();
    let alternative = |(tag, target): (&String, &Value)| {
        let mut schema = convert(&json!({ "$ref": target }));
        // DigitalOcean maps and documents `change_backup_policy`, and leaves it out of the base's enum.
        if let Some(Value::Array(tags)) =
            schema.pointer_mut(&format!("/allOf/0/properties/{key}/enum"))
            && !tags.iter().any(|known| known == tag)
        {
            tags.push(tag.as_str().into());
        }
        json!({ "required": [key], "properties": { key: { "enum": [tag] } }, "allOf": [schema] })
    };
    fields(&discriminator["mapping"]).map(alternative).collect()
}

//! Reads Google's Discovery documents.
//!
//! One origin serves every API, so `https://<api>.googleapis.com/<path>` becomes `/<api>/<path>`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::schema::Schema;
use super::{Contract, Operation};
use crate::fake::json::{Json, fields};

pub(super) fn operations(document: &'static Value) -> Vec<Operation> {
    let host = document["rootUrl"].text().trim_start_matches("https://");
    let api = host.split('.').next().unwrap_or_default();
    let base = format!("/{api}/{}", document["servicePath"].text());
    let mut operations = Vec::new();
    let mut resources = vec![document];
    while let Some(resource) = resources.pop() {
        resources.extend(fields(&resource["resources"]).map(|(_, nested)| nested));
        for (_, method) in fields(&resource["methods"]) {
            let path = method.get("flatPath").unwrap_or(&method["path"]).text();
            let (id, verb) = (method["id"].text(), method["httpMethod"].text());
            let convert = move || contract(document, method);
            operations.push(Operation::new(id, verb, &format!("{base}{path}"), convert));
        }
    }
    operations
}

fn contract(document: &Value, method: &Value) -> Contract {
    let plain = Converter { document, request_of: None };
    let mut parameters = json!({ "properties": {}, "required": [] });
    for (name, parameter) in fields(&document["parameters"]).chain(fields(&method["parameters"])) {
        let mut schema = plain.convert(parameter, &[]);
        if parameter["repeated"] == true {
            schema = json!({ "type": "array", "items": schema });
        }
        parameters["properties"][name] = schema;
        if parameter["required"] == true && parameter["location"] == "query" {
            parameters["required"].items_mut().push(json!(name));
        }
    }
    let request = Converter { document, request_of: Some(&method["id"]) };
    let success = method.get("response").map(|schema| Schema::new(plain.convert(schema, &[])));
    Contract {
        parameters: Schema::new(parameters),
        body: method.get("request").map(|schema| Schema::new(request.convert(schema, &[]))),
        body_required: false,
        // Discovery does not describe errors.
        replies: BTreeMap::from([
            ("2xx".to_owned(), success),
            ("default".to_owned(), Some(Schema::new(json!({})))),
        ]),
    }
}

struct Converter<'a> {
    document: &'a Value,
    /// The method, if this is its request's body. Only there may null clear a field.
    request_of: Option<&'a Value>,
}

impl Converter<'_> {
    /// Makes a self-contained JSON Schema. `within` holds the schemas being expanded: where one
    /// recurs, anything is accepted.
    fn convert(&self, schema: &Value, within: &[&str]) -> Value {
        if let Some(name) = schema["$ref"].as_str() {
            if within.contains(&name) {
                return json!({});
            }
            return self.convert(&self.document["schemas"][name], &[within, &[name]].concat());
        }
        let mut converted = json!({});
        if schema["type"] == "any" {
            return converted;
        }
        converted.copy_from(schema, &["type", "enum"]);
        if let Some(pattern) = pattern(schema) {
            converted["pattern"] = json!(format!("^(?:{pattern})$"));
        }
        for keyword in ["items", "additionalProperties"] {
            if let Some(nested) = schema.get(keyword) {
                converted[keyword] = self.convert(nested, within);
            }
        }
        for (key, property) in fields(&schema["properties"]) {
            converted["properties"][key] = self.convert(property, within);
            // The mark also appears where a schema is embedded in another request, to which it
            // does not apply.
            let required_by = &property["annotations"]["required"];
            if within.len() == 1 && self.request_of.is_some_and(|method| required_by.has(method)) {
                converted["required"].items_mut().push(json!(key));
            }
        }
        if self.request_of.is_some() {
            converted["type"] = json!([schema["type"], "null"]);
            if let Some(values) = converted.get_mut("enum") {
                values.items_mut().push(Value::Null);
            }
        }
        converted
    }
}

fn pattern(schema: &Value) -> Option<&str> {
    match (schema["type"].text(), schema["format"].text()) {
        ("string", "int64") => Some("-?[0-9]+"),
        ("string", "uint64") => Some("[0-9]+"),
        ("string", "byte") => Some("[A-Za-z0-9+/_-]*={0,2}"),
        _ => schema["pattern"].as_str(),
    }
}

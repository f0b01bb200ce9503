//! One reader per format. Each reads only what a request reaches, and none of the prose.

mod aws;
mod discovery;
mod openapi;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Result;
use crate::model::{Kind, Object, Objects, Type};

/// The type of the operation's request, or of the schema, called `name`. The objects that it
/// reaches are added to `objects`.
pub fn request(
    spec: &Value,
    name: &str,
    branch: Option<&str>,
    objects: &mut Objects,
) -> Result<Type> {
    if spec.get("openapi").is_some() {
        openapi::request(spec, name, branch, objects)
    } else if branch.is_some() {
        Err("`branch` is for OpenAPI descriptions alone".to_owned())
    } else if spec.get("shapes").is_some() {
        aws::request(spec, name, objects)
    } else if spec.get("schemas").is_some() {
        discovery::request(spec, name, objects)
    } else {
        Err("this is not OpenAPI, an AWS service model or a Google Discovery document".to_owned())
    }
}

/// Whether the object still has to be read. It then gets a stand-in, which ends any recursion.
pub fn claim(objects: &mut Objects, name: &str) -> bool {
    !objects.contains_key(name) && objects.insert(name.to_owned(), Object::default()).is_none()
}

fn text<'a>(json: &'a Value, key: &str) -> Option<&'a str> {
    json.get(key)?.as_str()
}

fn flag(json: &Value, key: &str) -> bool {
    json.get(key) == Some(&Value::Bool(true))
}

fn entries<'a>(
    json: &'a Value,
    key: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    json.get(key).and_then(Value::as_object).into_iter().flatten()
}

fn items<'a>(json: &'a Value, key: &str) -> &'a [Value] {
    json.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn text_or_choice<'a>(values: impl IntoIterator<Item = &'a Value>) -> Kind {
    let values: BTreeSet<_> =
        values.into_iter().filter_map(Value::as_str).map(str::to_owned).collect();
    if values.is_empty() { Kind::Text } else { Kind::Choice(values) }
}

fn unknown(name: &str) -> String {
    format!("no operation with a request, and no schema, is called `{name}`")
}

//! An official API description, as operations that can check a request and a reply.

mod discovery;
mod openapi;
pub(super) mod routes;
mod schema;

use std::collections::BTreeMap;
use std::io;
use std::sync::{LazyLock, Mutex, PoisonError};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::cloud::{Call, Cloud, Reply};
use super::json::Json;
use crate::specs;
use schema::{Findings, Schema};

pub(super) struct Description {
    operations: Vec<Operation>,
}

pub(super) struct Operation {
    pub id: String,
    method: String,
    /// The path's segments, in which `{name}` stands for a parameter.
    template: Vec<String>,
    /// `None` where there is no description to check by.
    contract: Option<LazyContract>,
}

/// Converting schemas is slow, and a test uses few of the operations.
type LazyContract = LazyLock<Contract, Box<dyn FnOnce() -> Contract + Send>>;

/// An operation's schemas.
struct Contract {
    /// An object of the path and query parameters.
    parameters: Schema,
    body: Option<Schema>,
    body_required: bool,
    /// By status, status class (`4xx`) or `default`. `None` is a reply with no body.
    replies: BTreeMap<String, Option<Schema>>,
}

pub(super) fn is_at_hand(cloud: &dyn Cloud) -> bool {
    cloud.specs().iter().all(|name| specs::path(name).is_file())
}

impl Description {
    /// The cloud's descriptions, or else its fake's own routes.
    pub fn all_of(cloud: &dyn Cloud) -> io::Result<Vec<&'static Self>> {
        if is_at_hand(cloud) {
            return cloud.specs().iter().map(|name| Self::named(name)).collect();
        }
        Ok(vec![Box::leak(Box::new(Self { operations: routes::operations(cloud.routes()) }))])
    }

    /// The description called `name`, which is read once and kept for the life of the process.
    fn named(name: &'static str) -> io::Result<&'static Self> {
        static LOADED: Mutex<BTreeMap<&str, &Description>> = Mutex::new(BTreeMap::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(description) = loaded.get(name) {
            return Ok(description);
        }
        let document: &'static Value = Box::leak(Box::new(specs::load(name)?));
        let operations = match document.get("discoveryVersion") {
            Some(_) => discovery::operations(document),
            None => openapi::operations(document),
        };
        Ok(loaded.entry(name).or_insert(Box::leak(Box::new(Self { operations }))))
    }

    /// The operation at a path, with its parameters. A literal segment beats a parameter.
    pub fn find(&self, method: &str, path: &str) -> Option<(&Operation, BTreeMap<String, String>)> {
        let segments: Vec<_> =
            path.split('/').map(|s| percent_decode_str(s).decode_utf8_lossy()).collect();
        self.operations
            .iter()
            .filter(|operation| {
                operation.template.len() == segments.len() && operation.method == method
            })
            .filter_map(|operation| Some((operation, operation.bind(&segments)?)))
            .min_by_key(|(_, params)| params.values().map(String::len).sum::<usize>())
    }
}

impl Operation {
    fn new(
        id: &str,
        method: &str,
        path: &str,
        convert: impl FnOnce() -> Contract + Send + 'static,
    ) -> Self {
        let contract = LazyContract::new(Box::new(convert));
        Self { contract: Some(contract), ..Self::unchecked(id, method, path) }
    }

    fn unchecked(id: &str, method: &str, path: &str) -> Self {
        Self {
            id: id.to_owned(),
            method: method.to_uppercase(),
            template: path.split('/').map(str::to_owned).collect(),
            contract: None,
        }
    }

    pub fn check_request(&self, call: &Call, allowed_keys: &[String]) -> Findings {
        let Some(contract) = &self.contract else { return Findings::default() };
        let parameters = typed_parameters(contract.parameters.source(), call);
        let mut findings = contract.parameters.check("parameters", &parameters, &[]);
        match (&contract.body, &call.body) {
            (_, Value::Null) if contract.body_required => {
                findings.errors.push("the body is missing".to_owned())
            }
            (_, Value::Null) => {}
            (Some(schema), body) => findings.extend(schema.check("body", body, allowed_keys)),
            (None, body) if *body == json!({}) => {}
            (None, _) => findings.errors.push("the operation takes no body".to_owned()),
        }
        findings
    }

    pub fn check_reply(&self, reply: &Reply, allowed_keys: &[String]) -> Findings {
        let Some(contract) = &self.contract else { return Findings::default() };
        let status = reply.status;
        let mut keys = vec![status.to_string(), format!("{}xx", status / 100)];
        keys.extend((status >= 400).then(|| "default".to_owned()));
        match keys.iter().find_map(|key| contract.replies.get(key)) {
            Some(Some(schema)) => schema.check("reply", &reply.body, allowed_keys),
            Some(None) if reply.body.is_null() => Findings::default(),
            Some(None) => Findings::error(format!("a {status} reply has no body")),
            None => Findings::error(format!("the operation has no {status} reply")),
        }
    }

    fn bind(&self, segments: &[impl AsRef<str>]) -> Option<BTreeMap<String, String>> {
        let mut params = BTreeMap::new();
        for (pattern, segment) in self.template.iter().zip(segments) {
            let segment = segment.as_ref();
            // A parameter may have a verb after it: `{secretsId}:addVersion`.
            match pattern.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                Some((name, verb)) => {
                    let value = segment.strip_suffix(verb).filter(|value| !value.is_empty())?;
                    params.insert(name.to_owned(), value.to_owned());
                }
                None if pattern == segment => {}
                None => return None,
            }
        }
        Some(params)
    }
}

/// The path and query parameters as one object, each read as the type that its schema names.
fn typed_parameters(schema: &Value, call: &Call) -> Value {
    let typed = |schema: &Value, text: &str| match schema["type"].text() {
        "integer" | "number" | "boolean" => text.parse().unwrap_or_else(|_| json!(text)),
        _ => json!(text),
    };
    let schemas = &schema["properties"];
    let mut object = json!({});
    // Google's flat paths name segments that are no parameter of their own.
    for (name, text) in call.params.iter().filter(|(name, _)| schemas.get(name).is_some()) {
        object[name] = typed(&schemas[name], text);
    }
    for (name, text) in &call.query {
        if schemas[name]["type"] == "array" {
            object[name].items_mut().push(typed(&schemas[name]["items"], text));
        } else {
            object[name] = typed(&schemas[name], text);
        }
    }
    object
}

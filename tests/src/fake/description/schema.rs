//! Checks a value against a JSON Schema, and looks for keys that the schema does not name.

use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::Value;

use crate::fake::json::{Json, fields};

/// A schema with no references, compiled on first use.
pub(super) struct Schema {
    source: Value,
    validator: OnceLock<Validator>,
}

#[derive(Default)]
pub(in crate::fake) struct Findings {
    pub errors: Vec<String>,
    pub unknown_keys: Vec<String>,
}

impl Findings {
    pub fn error(message: String) -> Self {
        Self { errors: vec![message], unknown_keys: Vec::new() }
    }

    pub fn extend(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.unknown_keys.extend(other.unknown_keys);
    }
}

impl Schema {
    pub fn new(source: Value) -> Self {
        Self { source, validator: OnceLock::new() }
    }

    pub fn source(&self) -> &Value {
        &self.source
    }

    /// Checks `value`, which messages call `name`, ignoring whatever is under an allowed key.
    pub fn check(&self, name: &str, value: &Value, allowed_keys: &[String]) -> Findings {
        let validator = self.validator.get_or_init(|| {
            let options = jsonschema::options().with_draft(Draft::Draft202012);
            options.should_validate_formats(false).build(&self.source).expect("a valid schema")
        });
        let errors = validator.iter_errors(value);
        let mut findings = Findings {
            errors: errors.flat_map(|error| explain(name, &error, allowed_keys)).collect(),
            unknown_keys: Vec::new(),
        };
        let mut search = KeySearch {
            allowed_keys,
            path: vec![name.to_owned()],
            found: &mut findings.unknown_keys,
        };
        search.visit(value, &[&self.source]);
        findings
    }
}

/// The messages for an error. Where no alternative fits, they are those of the nearest.
fn explain(name: &str, error: &ValidationError<'_>, allowed_keys: &[String]) -> Vec<String> {
    let path = error.instance_path().to_string();
    if path.split('/').any(|key| allowed_keys.iter().any(|allowed| allowed == key)) {
        return Vec::new();
    }
    let explain_all = |errors: &Vec<ValidationError<'_>>| -> Vec<String> {
        errors.iter().flat_map(|error| explain(name, error, allowed_keys)).collect()
    };
    match error.kind() {
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            // An alternative whose enum rules the value out is the one least likely to be meant.
            let ruled_out = |errors: &[ValidationError<'_>]| {
                errors.iter().any(|error| matches!(error.kind(), ValidationErrorKind::Enum { .. }))
            };
            let branches = context.iter().map(|errors| (ruled_out(errors), explain_all(errors)));
            let nearest = branches.min_by_key(|(ruled_out, messages)| {
                (!messages.is_empty(), *ruled_out, messages.len())
            });
            nearest.map_or_else(|| vec![format!("{name}{path}: {error}")], |(_, messages)| messages)
        }
        _ => vec![format!("{name}{path}: {error}")],
    }
}

/// Most objects in a description are open, so validation alone accepts a misspelt key.
struct KeySearch<'a> {
    allowed_keys: &'a [String],
    path: Vec<String>,
    found: &'a mut Vec<String>,
}

impl KeySearch<'_> {
    fn visit(&mut self, value: &Value, schemas: &[&Value]) {
        let mut parts = Vec::new();
        schemas.iter().for_each(|schema| collect_parts(schema, value, &mut parts));
        let under = |keyword: &str| -> Vec<&Value> {
            parts.iter().filter_map(|part| part.get(keyword)).collect()
        };

        for (index, item) in value.items().iter().enumerate() {
            self.descend(&index.to_string(), item, &under("items"));
        }
        let (named, others) = (under("properties"), under("additionalProperties"));
        for (key, child) in fields(value).filter(|(key, _)| !self.allowed_keys.contains(key)) {
            let schemas: Vec<_> =
                named.iter().filter_map(|properties| properties.get(key)).collect();
            if !schemas.is_empty() {
                self.descend(key, child, &schemas);
            } else if !others.is_empty() {
                self.descend(key, child, &others);
            } else if !named.is_empty() {
                self.found.push(format!("{}/{key} is not in the description", self.path.join("/")));
            }
        }
    }

    fn descend(&mut self, step: &str, value: &Value, schemas: &[&Value]) {
        if value.is_object() || value.is_array() {
            self.path.push(step.to_owned());
            self.visit(value, schemas);
            self.path.pop();
        }
    }
}

/// Collects `schema`, all that it includes, and those of its alternatives that `value` may mean.
fn collect_parts<'a>(schema: &'a Value, value: &Value, parts: &mut Vec<&'a Value>) {
    parts.push(schema);
    for member in schema["allOf"].items() {
        collect_parts(member, value, parts);
    }
    let alternatives = schema["oneOf"].items().iter().chain(schema["anyOf"].items());
    let (meant, others): (Vec<_>, Vec<_>) = alternatives.partition(|other| may_mean(value, other));
    for alternative in if meant.is_empty() { others } else { meant } {
        collect_parts(alternative, value, parts);
    }
}

/// Whether `value` has the keys that an alternative requires, and agrees with its enums.
fn may_mean(value: &Value, alternative: &Value) -> bool {
    let agrees = |(key, schema): (&String, &Value)| {
        schema["enum"].is_null() || value.get(key).is_none_or(|given| schema["enum"].has(given))
    };
    alternative["required"].items().iter().all(|key| value.get(key.text()).is_some())
        && fields(&alternative["properties"]).all(agrees)
        && alternative["allOf"].items().iter().all(|member| may_mean(value, member))
}

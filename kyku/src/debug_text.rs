//! Text that `{:?}` made of an output, a secret or a handle.
//!
//! Such text describes the value, and a cloud would take it for the value itself. rustc suggests
//! `{:?}` wherever `{}` does not compile, and these types need `Debug`. So each starts its `Debug`
//! text with words that no other text has, and a stack that holds those words is refused.

use std::fmt;

use crate::blueprint::{Blueprint, Lowered};
use crate::path::KeyPath;
use crate::value::expr::Expr;
use crate::{Error, Json, Result, Value};

/// How each type's `Debug` text starts, in lower case, and what to call the type.
const OPENINGS: [(&str, &str); 8] = [
    ("kyku::handle(", "a handle"),
    ("kyku::ref(", "a handle"),
    ("kyku::instance(", "a module"),
    ("kyku::output(", "an `Output`"),
    ("kyku::secret(", "a `Secret`"),
    ("kyku::text(", "a `Text`"),
    ("kyku::value(", "a `Value`"),
    ("deferred(<", "a `Value`"),
];
const HELP: &str = "in place of `format!` with `{:?}`, write `interpolate!(\"..{name}..\")`; \
    a field that takes only plain text can hold no output or secret";

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner: &dyn fmt::Debug = match self {
            Self::Deferred(deferred) => return write!(f, "Deferred({deferred:?})"),
            Self::Null => &format_args!("null"),
            Self::Bool(flag) => flag,
            Self::Number(number) => number,
            Self::String(text) => text,
            Self::List(items) => items,
            Self::Map(entries) => entries,
        };
        f.debug_tuple("kyku::Value").field(inner).finish()
    }
}

/// Refuses such text. The error does not quote it, as the rest of it may be a secret.
pub(crate) fn check_text(text: &str) -> Result<()> {
    let text = text.to_ascii_lowercase();
    match OPENINGS.iter().find(|(opening, _)| text.contains(opening)) {
        Some((_, what)) => {
            Err(Error::new(format!("this is what `{{:?}}` prints for {what}, not its value"))
                .help(HELP))
        }
        None => Ok(()),
    }
}

/// Refuses such text in any key or string.
pub(crate) fn check_json(json: &Json) -> Result<()> {
    match json {
        Json::String(text) => check_text(text),
        Json::Array(items) => items.iter().try_for_each(check_json),
        Json::Object(entries) => {
            entries.iter().try_for_each(|(key, value)| check_text(key).and(check_json(value)))
        }
        _ => Ok(()),
    }
}

/// Adds an error for each resource, provider, output and setting of the stack that holds such text.
pub(crate) fn check_stack(stack: &mut Blueprint) {
    // A value that was refused for its form, such as a CIDR range, has this as its real cause.
    for error in &mut stack.problems.errors {
        let quoted = error.message().split_once('"').map_or("", |(_, quoted)| quoted);
        if check_text(quoted).is_err() {
            *error = error.clone().help(HELP);
        }
    }
    let errors = &mut stack.problems.errors;
    for (setting, text) in [("`stack.name`", &stack.name), ("`stack.state_dir`", &stack.state_dir)]
    {
        if let Err(error) = check_text(text.as_deref().unwrap_or_default()) {
            errors.push(error.context(setting));
        }
    }
    for provider in &stack.providers {
        if let Err(error) = check_text(&provider.key).and(check_entries(&provider.settings)) {
            errors.push(error.context("the provider's settings").at(provider.location));
        }
    }
    for resource in &stack.resources {
        if let Err(error) = check_resource(resource) {
            errors.push(error.on(&resource.id).at(resource.location));
        }
    }
    for (name, output) in &stack.outputs {
        if let Err(error) = check_text(name).and(check_value(&output.value)) {
            errors.push(error.context(format_args!("the output {name:?}")).at(output.location));
        }
    }
}

/// Only the first place is reported: one field can reach many parts.
fn check_resource(resource: &Lowered) -> Result<()> {
    for id in &resource.lifecycle.depends_on {
        check_text(id).map_err(|error| error.context("`depends_on`"))?;
    }
    resource.parts.iter().try_for_each(|(_, part)| check_entries(&part.body))
}

/// Like [`check_value`], and names the innermost key that holds the text.
fn check_entries(mut value: &Value) -> Result<()> {
    let Err(error) = check_value(value) else { return Ok(()) };
    let is_refused = |value: &Value| check_value(value).is_err();
    let mut path = KeyPath::default();
    loop {
        let inner = match value {
            Value::Map(entries) => {
                entries.iter().find(|(_, it)| is_refused(it)).map(|(key, it)| (path.key(key), it))
            }
            Value::List(items) => {
                let mut items = items.iter().enumerate();
                items.find(|(_, it)| is_refused(it)).map(|(index, it)| (path.index(index), it))
            }
            _ => None,
        };
        match inner {
            Some(inner) => (path, value) = inner,
            None if path.segments().is_empty() => return Err(error),
            None => return Err(error.context(format_args!("`{path}`"))),
        }
    }
}

fn check_value(value: &Value) -> Result<()> {
    let mut open = vec![value];
    while let Some(value) = open.pop() {
        match value {
            Value::String(text) => check_text(text)?,
            Value::List(items) => open.extend(items),
            Value::Map(entries) => {
                entries.keys().try_for_each(|key| check_text(key))?;
                open.extend(entries.values());
            }
            Value::Deferred(deferred) => match deferred.expr() {
                Expr::Env(text)
                | Expr::Stored(text)
                | Expr::Generated { key: text, .. }
                | Expr::Foreign { name: text, .. }
                | Expr::Pinned { declared: text, .. } => check_text(text)?,
                other => open.extend(other.inputs()),
            },
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    Ok(())
}

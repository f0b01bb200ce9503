//! What `validate` finds in native keys that rustc could not see: quoted keys and computed values.

use std::collections::BTreeMap;

use super::table::{Fields, Owner, Request, Shape, Typing};
use crate::error::Problems;
use crate::path::KeyPath;
use crate::suggest::closest;
use crate::value::expr::text_of;
use crate::{Error, Json, Value};

/// How deep objects and lists may nest. The macros have the same limit.
const MAX_DEPTH: usize = 32;

/// How many of an enum's values a warning lists.
const LISTED_CHOICES: usize = 12;

const SENT_AS_IS: &str = "it is sent as it is, and the cloud may refuse or ignore it";

/// Checks the keys that the user gave as `field`, and puts them in the form that is sent.
pub(super) fn request(field: &str, keys: &mut Value, request: &Request, problems: &mut Problems) {
    if let Some(refusal) = refusal(field, keys, request) {
        problems.errors.push(refusal);
        *keys = Value::Null;
        return;
    }
    let errors = problems.errors.len();
    Checker { problems }.value(keys, request.shape, &KeyPath::dotted(field), false);
    if let (Typing::Untyped(reason), true) = (request.typing, problems.errors.len() == errors) {
        let warning = Error::new(format!("`{field}` is not checked: {reason}"));
        problems.warnings.push(warning.help("its keys are sent as they are, so mind the spelling"));
    }
}

fn refusal(field: &str, keys: &Value, request: &Request) -> Option<Error> {
    if let Typing::Refused(message) = request.typing {
        Some(Error::new(message))
    } else if !matches!(keys, Value::Map(_)) {
        let error = Error::new(format!("`{field}` is not an object with known keys"));
        Some(error.help("write its keys in braces; their values can be outputs"))
    } else if nests_beyond(keys, MAX_DEPTH) {
        let error = Error::new(format!("`{field}` nests more than {MAX_DEPTH} levels deep"));
        Some(error.help("no request is that deep: look for a value that was wrapped repeatedly"))
    } else {
        None
    }
}

fn nests_beyond(value: &Value, levels: usize) -> bool {
    let deeper = |inner| nests_beyond(inner, levels - 1);
    match value {
        Value::List(items) => levels == 0 || items.iter().any(deeper),
        Value::Map(entries) => levels == 0 || entries.values().any(deeper),
        _ => false,
    }
}

struct Checker<'a> {
    problems: &'a mut Problems,
}

impl Checker<'_> {
    fn value(&mut self, value: &mut Value, shape: Shape, path: &KeyPath, hidden: bool) {
        let hidden = hidden || shape.is_sensitive();
        // A number's range says nothing of the length of a text.
        let is_number =
            matches!(shape.bare(), Shape::Integer | Shape::Number | Shape::IntegerAsText);
        let limits = shape.limits().filter(|_| !is_number || value.as_str().is_none());
        if let Some(rule) = limits.and_then(|limits| limits.broken_by(value)) {
            self.warn(format!("`{path}` should {rule}"), SENT_AS_IS);
        }
        match (shape.bare(), value) {
            (Shape::Owned(owner), _) => self.refuse(format!("`{path}` is"), owner),
            (Shape::Object(fields), Value::Map(entries)) => {
                self.object(entries, fields, path, hidden);
            }
            (Shape::List(item), Value::List(items)) => self.list(items, [item, item], path, hidden),
            (Shape::HeadedList(first, item), Value::List(items)) => {
                self.list(items, [first, item], path, hidden);
            }
            (shape, value) => self.leaf(value, shape, path, hidden),
        }
    }

    fn list(&mut self, items: &mut [Value], shapes: [&Shape; 2], path: &KeyPath, hidden: bool) {
        let [first, other] = shapes;
        for (index, item) in items.iter_mut().enumerate() {
            self.value(item, *if index == 0 { first } else { other }, &path.index(index), hidden);
        }
    }

    fn object(
        &mut self,
        entries: &mut BTreeMap<String, Value>,
        fields: &'static Fields,
        path: &KeyPath,
        hidden: bool,
    ) {
        for (key, value) in entries {
            let path = path.key(key);
            let shape = fields.get(key).or(fields.others).unwrap_or_else(|| {
                self.unknown_key(key, fields, &path);
                Shape::Any
            });
            self.value(value, shape, &path, hidden);
        }
    }

    fn unknown_key(&mut self, key: &str, fields: &'static Fields, path: &KeyPath) {
        if let Some(owner) = respelt_owned_path(key, fields) {
            return self.refuse(format!("`{path}` is another spelling of a key that is"), owner);
        }
        let help = match closest(key, fields.named.iter().map(|(name, _)| *name)) {
            Some(name) => format!("did you mean `{name}`? If not, {SENT_AS_IS}"),
            None => SENT_AS_IS.to_owned(),
        };
        self.warn(format!("`{path}` is not a key that Kyku knows"), help);
    }

    /// Checks a value that is not looked into: a scalar, an output, or one of the wrong shape.
    fn leaf(&mut self, value: &mut Value, shape: Shape, path: &KeyPath, hidden: bool) {
        let inside = shape.entries();
        for entry in &inside {
            if let Shape::Owned(owner) = entry.shape {
                let owned = entry.path.join(".");
                let error = format!("`{path}` would overwrite its `{owned}`, which is {owner}");
                let help = "write it out in braces or brackets; the values inside can be outputs";
                return self.problems.errors.push(Error::new(error).help(help));
            }
        }
        match (shape, &*value) {
            (Shape::Choice(choices), Value::String(text)) if !choices.contains(&text.as_str()) => {
                self.unknown_choice((!hidden).then_some(text), choices, path);
            }
            (Shape::Choice(choices), Value::Deferred(_)) => self.warn(
                format!("`{path}` is known only at apply, so it is not checked"),
                format!("it should be {}", one_of(choices)),
            ),
            (Shape::IntegerAsText, Value::Number(_) | Value::Deferred(_)) => {
                *value = value.map(|number: Json| text_of(&number));
            }
            _ if !fits(value, shape) => {
                self.warn(format!("`{path}` should be of type {}", shape.type_name()), SENT_AS_IS);
            }
            _ => {}
        }
        if hidden || inside.iter().any(|entry| entry.shape.is_sensitive()) {
            hide(value);
        }
    }

    fn unknown_choice(&mut self, text: Option<&String>, choices: &[&str], path: &KeyPath) {
        let shown = text.map_or_else(|| "the value".to_owned(), |text| format!("{text:?}"));
        let help = match text.and_then(|text| closest(text, choices.iter().copied())) {
            Some(choice) => format!("did you mean {choice:?}? If not, {SENT_AS_IS}"),
            None => SENT_AS_IS.to_owned(),
        };
        self.warn(format!("{shown} at `{path}` is not {}", one_of(choices)), help);
    }

    fn refuse(&mut self, subject: String, owner: Owner) {
        let help = match owner {
            Owner::Field(field) => format!("remove the key, and use `{field}`"),
            Owner::Kyku | Owner::Reason(_) => "remove the key".to_owned(),
        };
        self.problems.errors.push(Error::new(format!("{subject} {owner}")).help(help));
    }

    fn warn(&mut self, message: String, help: impl Into<String>) {
        self.problems.warnings.push(Error::new(message).help(help));
    }
}

fn one_of(choices: &[&str]) -> String {
    if choices.len() > LISTED_CHOICES {
        return format!("one of the {} values that `schema` lists", choices.len());
    }
    let quoted: Vec<_> = choices.iter().map(|choice| format!("{choice:?}")).collect();
    format!("one of {}", quoted.join(", "))
}

/// The owner of the path that a cloud could take `key` for. Many ignore letter case, Google takes
/// `snake_case` too, and in AWS's query protocols a dot nests.
fn respelt_owned_path(key: &str, fields: &'static Fields) -> Option<Owner> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let mut shape = Shape::Object(fields);
    for step in key.split('.') {
        let Shape::Object(fields) = shape else { return None };
        shape = fields.named.iter().find(|(name, _)| plain(name) == plain(step))?.1.bare();
        if let Shape::Owned(owner) = shape {
            return Some(owner);
        }
    }
    None
}

fn fits(value: &Value, shape: Shape) -> bool {
    match (shape, value) {
        (Shape::Any, _) | (_, Value::Null | Value::Deferred(_)) => true,
        (Shape::Bool, Value::Bool(_)) => true,
        (Shape::Number | Shape::NumberOrText, Value::Number(_)) => true,
        (Shape::Integer | Shape::IntegerOrText, Value::Number(number)) => !number.is_f64(),
        (Shape::IntegerAsText, Value::String(text)) => text.parse::<i128>().is_ok(),
        (
            Shape::Text | Shape::Choice(_) | Shape::IntegerOrText | Shape::NumberOrText,
            Value::String(_),
        ) => true,
        _ => false,
    }
}

/// Makes each leaf a secret. Objects stay objects, so that they still merge.
fn hide(value: &mut Value) {
    match value {
        Value::Null | Value::Bool(_) => {}
        Value::List(items) => items.iter_mut().for_each(hide),
        Value::Map(entries) => entries.values_mut().for_each(hide),
        Value::Deferred(deferred) if deferred.expr().is_secret() => {}
        _ => *value = std::mem::take(value).secret(),
    }
}

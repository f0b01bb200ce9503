//! Arguments in the provider's own shape, and the checks that rustc cannot make.
//!
//! One block where the provider has a list becomes a list of one, and `None` is left out. An untyped value
//! gets the checks here that a typed one got from rustc. An output gets them once it is known.

use std::collections::BTreeMap;
use std::sync::Arc;

use kyku::__private::closest;
use kyku::__private::field::Faults;
use kyku::provider::KeyPath;
use kyku::{Error, Json, ToValue, Value};

use super::fits::text_of;
use crate::schema::{Block, Content, Nesting, Type};

/// Where values come from, which decides what is asked of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Declaration,
    /// Variables may supply what is required.
    Settings,
    /// Another object's block, which has its computed attributes and its nulls.
    Output,
}

type Entries = BTreeMap<String, Value>;

pub(super) fn of(given: Entries, block: &Block, source: Source, faults: &mut Faults) -> Value {
    Shaper { source, faults }.block(given, block, &KeyPath::default())
}

struct Shaper<'a> {
    source: Source,
    faults: &'a mut Faults,
}

impl Shaper<'_> {
    fn refuse(&mut self, path: &KeyPath, fault: Error) {
        self.faults.push(fault.context(format_args!("`{path}`")));
    }

    fn mismatch(&mut self, path: &KeyPath, expected: &str, value: Value) -> Value {
        let found = match value {
            Value::List(_) => "a list",
            Value::Map(_) => "an object",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            _ => "text",
        };
        self.refuse(path, Error::new(format!("this takes {expected}, and is given {found}")));
        value
    }

    fn unknown_key<'k>(
        &mut self,
        path: &KeyPath,
        key: &str,
        known: impl Iterator<Item = &'k String>,
    ) {
        let help = match closest(key, known.map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`schema TYPE` lists the fields of each block".to_owned(),
        };
        self.refuse(&path.key(key), Error::new("there is no such field").help(help));
    }

    fn block(&mut self, mut given: Entries, block: &Block, path: &KeyPath) -> Value {
        given.retain(|_, value| !matches!(value, Value::Null));
        for (key, field) in &block.fields {
            if field.is_required && self.source != Source::Settings && !given.contains_key(key) {
                let fault = Error::new("this field is required, and has no value");
                self.refuse(&path.key(key), fault.help("give it one that is not `None`"));
            }
        }
        let mut body = Entries::new();
        for (key, value) in given {
            match block.fields.get(&key) {
                None => self.unknown_key(path, &key, block.fields.keys()),
                Some(field) if field.is_required || field.is_optional => {
                    let value = self.value(value, &field.content, &path.key(&key));
                    body.insert(key, value);
                }
                Some(_) if self.source == Source::Output => {}
                Some(_) => {
                    let fault = Error::new("this is computed by the provider, and cannot be set");
                    self.refuse(&path.key(&key), fault.help("remove it"));
                }
            }
        }
        Value::Map(body)
    }

    fn value(&mut self, value: Value, content: &Content, path: &KeyPath) -> Value {
        match (value, content) {
            (Value::Null, _) => Value::Null,
            (value @ Value::Deferred(_), _) => later(value, content, path),
            (value, Content::Typed(of)) => self.typed(value, of, path),
            (value, Content::Attributes(nesting, block)) => {
                self.nested(value, *nesting, block, path)
            }
            (value, Content::Blocks { nesting, block, min_items, max_items }) => {
                let value = self.nested(value, *nesting, block, path);
                if let Value::List(items) = &value {
                    self.count(items.len() as u64, *min_items, *max_items, path);
                }
                value
            }
        }
    }

    fn count(&mut self, count: u64, min_items: u64, max_items: u64, path: &KeyPath) {
        let (bound, limit) = if count < min_items && self.source != Source::Settings {
            ("at least", min_items)
        } else if count > max_items && max_items > 0 {
            ("at most", max_items)
        } else {
            return;
        };
        let noun = if limit == 1 { "block" } else { "blocks" };
        self.refuse(
            path,
            Error::new(format!("this takes {bound} {limit} {noun}, and has {count}")),
        );
    }

    fn nested(
        &mut self,
        value: Value,
        nesting: Nesting,
        block: &Arc<Block>,
        path: &KeyPath,
    ) -> Value {
        let one = Content::Attributes(Nesting::Single, Arc::clone(block));
        match (nesting, value) {
            (Nesting::Single | Nesting::Group, Value::Map(given)) => self.block(given, block, path),
            (Nesting::Single | Nesting::Group, other) => self.mismatch(path, "a block", other),
            (Nesting::List | Nesting::Set, value) => self.items(value, &one, path),
            (Nesting::Map, value) => self.entries(value, &one, path),
        }
    }

    fn items(&mut self, value: Value, item: &Content, path: &KeyPath) -> Value {
        let is_block = matches!(item, Content::Attributes(..) | Content::Typed(Type::Object(_)));
        let items = match value {
            Value::List(items) => items,
            one @ Value::Map(_) if is_block => vec![one],
            other => return self.mismatch(path, "a list", other),
        };
        let items = items.into_iter().filter(|value| !matches!(value, Value::Null)).enumerate();
        Value::List(items.map(|(at, value)| self.value(value, item, &path.index(at))).collect())
    }

    fn entries(&mut self, value: Value, entry: &Content, path: &KeyPath) -> Value {
        let Value::Map(mut entries) = value else { return self.mismatch(path, "a map", value) };
        entries.retain(|_, value| !matches!(value, Value::Null));
        for (key, value) in &mut entries {
            *value = self.value(std::mem::take(value), entry, &path.key(key));
        }
        Value::Map(entries)
    }

    fn typed(&mut self, value: Value, of: &Type, path: &KeyPath) -> Value {
        let typed = |of: &Type| Content::Typed(of.clone());
        match (of, value) {
            (Type::Dynamic, value)
            | (Type::String, value @ Value::String(_))
            | (Type::Number, value @ Value::Number(_))
            | (Type::Bool, value @ Value::Bool(_)) => value,
            // Terraform makes these conversions, and data from a file often needs them.
            (Type::String, Value::Number(number)) => Value::String(text_of(&number)),
            (Type::String, Value::Bool(flag)) => Value::String(flag.to_string()),
            (Type::Number, Value::String(text)) if is_decimal(&text) => Value::String(text),
            (Type::Bool, Value::String(text)) if text == "true" || text == "false" => {
                Value::Bool(text == "true")
            }
            (Type::String, other) => self.mismatch(path, "text", other),
            (Type::Number, other) => self.mismatch(path, "a number", other),
            (Type::Bool, other) => self.mismatch(path, "`true` or `false`", other),
            (Type::List(item) | Type::Set(item), value) => self.items(value, &typed(item), path),
            (Type::Map(entry), value) => self.entries(value, &typed(entry), path),
            (Type::Tuple(types), Value::List(items)) if items.len() == types.len() => {
                let items = items.into_iter().zip(types.iter()).enumerate();
                items.map(|(at, (it, of))| self.value(it, &typed(of), &path.index(at))).collect()
            }
            (Type::Tuple(types), other) => {
                self.refuse(
                    path,
                    Error::new(format!("this takes a list of exactly {}", types.len())),
                );
                other
            }
            (Type::Object(types), Value::Map(mut entries)) => {
                entries.retain(|_, value| !matches!(value, Value::Null));
                for (key, value) in &mut entries {
                    match types.get(key) {
                        Some(of) => {
                            *value = self.value(std::mem::take(value), &typed(of), &path.key(key))
                        }
                        None => self.unknown_key(path, key, types.keys()),
                    }
                }
                Value::Map(entries)
            }
            (Type::Object(_), other) => self.mismatch(path, "a block", other),
        }
    }
}

/// A number can have more digits than JSON's types hold, and is then sent as text.
fn is_decimal(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// An output that stands for blocks is shaped once it is known. Any other stays as it is, so that
/// each of its leaves is known, and plain, on its own account.
fn later(value: Value, content: &Content, path: &KeyPath) -> Value {
    if matches!(content, Content::Typed(of) if !has_object(of)) {
        return value;
    }
    let (content, path) = (content.clone(), path.clone());
    value.try_map(move |known: Json| {
        let mut faults = Faults::new();
        let mut shaper = Shaper { source: Source::Output, faults: &mut faults };
        let shaped = shaper.value(known.to_value(), &content, &path);
        faults.into_iter().next().map_or_else(|| Ok(shaped.known()), Err)
    })
}

fn has_object(of: &Type) -> bool {
    match of {
        Type::String | Type::Number | Type::Bool | Type::Dynamic => false,
        Type::List(inner) | Type::Set(inner) | Type::Map(inner) => has_object(inner),
        Type::Tuple(items) => items.iter().any(has_object),
        Type::Object(_) => true,
    }
}

//! Between the engine's `Data` and values.

use std::collections::BTreeMap;

use kyku::Json;
use kyku::data::{Content, Data};

use super::pointer::{self, DynamicTypes};
use super::{Layout, Mismatch, Number, Value};
use crate::schema::{Block, Type};

/// What is sent for secret text that cannot be read in this run.
pub const STAND_IN: &str = "kyku-unreadable-secret";

/// Reads a config, or any part of one. The types of its dynamic values are inferred.
pub fn read(layout: Layout<'_>, data: &Data) -> Result<Value, Mismatch> {
    read_at(layout, data, &DynamicTypes::new(), "")
}

/// Reads a whole config. One that sets nothing is an object all the same.
pub fn read_config(block: &Block, config: &Data) -> Result<Value, Mismatch> {
    match read(block.into(), config)? {
        Value::Null => read(block.into(), &Data::Map(BTreeMap::new())),
        value => Ok(value),
    }
}

/// Reads the part at `pointer` of an object whose dynamic values have these types.
pub fn read_at(
    layout: Layout<'_>,
    data: &Data,
    types: &DynamicTypes,
    pointer: &str,
) -> Result<Value, Mismatch> {
    Reader { types }.read(layout, data, pointer, 0)
}

struct Reader<'a> {
    types: &'a DynamicTypes,
}

impl Reader<'_> {
    fn read(
        &self,
        layout: Layout<'_>,
        data: &Data,
        pointer: &str,
        depth: usize,
    ) -> Result<Value, Mismatch> {
        if let Layout::Dynamic = layout {
            return match self.types.get(pointer) {
                Some(Some(of)) if *of != Type::Dynamic => {
                    Ok(Value::dynamic(of.clone(), self.read(of.into(), data, pointer, depth)?))
                }
                _ => untyped(data, depth).map(Value::inferred),
            };
        }
        // With no types to look up, no pointers are made.
        let has_types = !self.types.is_empty();
        match data {
            Data::Plain(json) if json.is_array() || json.is_object() => {
                self.read(layout, &json.clone().into(), pointer, depth)
            }
            Data::Plain(json) => primitive(json)?.converted(layout),
            Data::Unknown { .. } => Ok(Value::Unknown),
            Data::Secret(hidden) => match &hidden.content {
                Content::Clear(json) => self
                    .read(layout, &json.clone().into(), pointer, depth)
                    .map_err(Mismatch::in_secret),
                Content::Sealed(_) | Content::Missing(_) => Ok(stand_in(layout)),
            },
            Data::List(items) => {
                Mismatch::check_depth(depth)?;
                layout.read_items(items, |index, layout, item| {
                    let inner = has_types.then(|| pointer::item(pointer, index));
                    self.read(layout, item, inner.as_deref().unwrap_or(""), depth + 1)
                })
            }
            Data::Map(entries) => {
                Mismatch::check_depth(depth)?;
                let entries = entries.iter().map(|(key, entry)| (key.as_str(), entry));
                layout.read_entries(entries, |key, layout, entry| {
                    let inner = has_types.then(|| pointer::key(pointer, key));
                    self.read(layout, entry, inner.as_deref().unwrap_or(""), depth + 1)
                })
            }
        }
    }
}

/// A value as it is written, with no schema to go by. Its maps keep their nulls.
pub fn untyped(data: &Data, depth: usize) -> Result<Value, Mismatch> {
    match data {
        Data::Plain(json) if json.is_array() || json.is_object() => {
            untyped(&json.clone().into(), depth)
        }
        Data::Plain(json) => primitive(json),
        Data::Unknown { .. } => Ok(Value::Unknown),
        Data::Secret(hidden) => match &hidden.content {
            Content::Clear(json) => untyped(&json.clone().into(), depth),
            Content::Sealed(_) | Content::Missing(_) => Ok(stand_in(Layout::String)),
        },
        Data::List(items) => {
            Mismatch::check_depth(depth)?;
            let items = items.iter().map(|item| untyped(item, depth + 1));
            items.collect::<Result<_, _>>().map(Value::List)
        }
        Data::Map(entries) => {
            Mismatch::check_depth(depth)?;
            let entries = entries
                .iter()
                .map(|(key, entry)| Ok((super::normalized(key), untyped(entry, depth + 1)?)));
            entries.collect::<Result<_, _>>().map(Value::Map)
        }
    }
}

fn primitive(json: &Json) -> Result<Value, Mismatch> {
    match json {
        Json::Null => Ok(Value::Null),
        Json::Bool(flag) => Ok(Value::Bool(*flag)),
        Json::String(text) => Ok(Value::string(text)),
        Json::Number(number) => Number::from_json(number)
            .map(Value::Number)
            .ok_or_else(|| Mismatch::expected(Layout::Number)),
        Json::Array(_) | Json::Object(_) => Err(Mismatch::expected(Layout::String)),
    }
}

/// The same each time, so that a secret in a config and in state compare as equal.
pub fn stand_in(layout: Layout<'_>) -> Value {
    match layout {
        Layout::String => Value::string(STAND_IN),
        Layout::Number => Value::Number(Number::Integer(1)),
        Layout::Bool => Value::Bool(false),
        Layout::Dynamic => Value::inferred(stand_in(Layout::String)),
        Layout::List(_) => Value::List(Vec::new()),
        Layout::Set(_) => Value::Set(Vec::new()),
        Layout::Map(_) => Value::Map(BTreeMap::new()),
        Layout::Tuple(types) => Value::List(types.iter().map(|of| stand_in(of.into())).collect()),
        Layout::Object(members) => members.object(BTreeMap::new()),
    }
}

impl From<Value> for Data {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Plain(Json::Null),
            Value::Unknown => Self::Unknown { secret: false },
            Value::Bool(flag) => Self::Plain(Json::Bool(flag)),
            Value::Number(number) => Self::Plain(number.to_json()),
            Value::String(text) => Self::Plain(Json::String(text)),
            Value::List(items) | Value::Set(items) => {
                Self::List(items.into_iter().map(Self::from).collect())
            }
            Value::Map(entries) => {
                Self::Map(entries.into_iter().map(|(key, entry)| (key, entry.into())).collect())
            }
            Value::Dynamic(_, value) => (*value).into(),
        }
    }
}

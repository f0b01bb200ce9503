//! Values in JSON, as a `terraform.tfstate` holds them and as a provider may reply.
//!
//! A dynamic value is `{"value": .., "type": ..}`. Numbers are read from their own text, as a
//! parsed one would be rounded.

use std::collections::BTreeMap;

use kyku::Json;
use kyku::data::{Content, Data};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::pointer::{self, DynamicTypes};
use super::{Layout, Mismatch, Number, Value, data};
use crate::protocol::types::{parse_type, type_json};
use crate::schema::{Block, Type};

/// An object of `block`, or null. An attribute that is left out is null.
pub fn read(block: &Block, bytes: &[u8]) -> Result<Value, Mismatch> {
    read_value(block.into(), serde_json::from_slice(bytes).map_err(|_| invalid())?, 0)
}

fn read_value(layout: Layout<'_>, raw: &RawValue, depth: usize) -> Result<Value, Mismatch> {
    let text = raw.get();
    match (layout, text.as_bytes().first()) {
        (_, Some(b'n')) => Ok(Value::Null),
        (Layout::Dynamic, _) => read_dynamic(text, depth),
        (_, Some(b'[')) => {
            Mismatch::check_depth(depth)?;
            let items: Vec<&RawValue> = parse(text)?;
            layout.read_items(&items, |_, layout, item| read_value(layout, item, depth + 1))
        }
        (_, Some(b'{')) => {
            Mismatch::check_depth(depth)?;
            let entries: BTreeMap<String, &RawValue> = parse(text)?;
            let entries = entries.iter().map(|(key, entry)| (key.as_str(), *entry));
            layout.read_entries(entries, |_, layout, entry| read_value(layout, entry, depth + 1))
        }
        (_, Some(b'"')) => Value::string(&parse::<String>(text)?).converted(layout),
        (_, Some(b't' | b'f')) => Value::Bool(parse(text)?).converted(layout),
        _ => Value::Number(Number::parse(text).ok_or_else(invalid)?).converted(layout),
    }
}

fn read_dynamic(text: &str, depth: usize) -> Result<Value, Mismatch> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        #[serde(borrow)]
        value: &'a RawValue,
        r#type: Json,
    }
    let expected = || Mismatch::expected(Layout::Dynamic);
    let wrapped: Wrapped<'_> = parse(text).map_err(|_| expected())?;
    let of = parse_type(&wrapped.r#type).map_err(|_| expected())?;
    // A wrapper around a wrapper counts as a level, or there could be any number of them.
    Mismatch::check_depth(depth.saturating_sub(1))?;
    let value = read_value((&of).into(), wrapped.value, depth + usize::from(of == Type::Dynamic))?;
    Ok(Value::dynamic(of, value))
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Mismatch> {
    serde_json::from_str(text).map_err(|_| invalid())
}

fn invalid() -> Mismatch {
    Mismatch::new("it is not valid JSON")
}

/// A stored object as the `attributes` of a `terraform.tfstate`.
///
/// It may be of an older schema than `block`, which only suggests the type of a stand-in. So null
/// attributes stay left out, and a number that is held as text stays text. Providers accept both.
pub fn write(block: &Block, attributes: &Data, types: &DynamicTypes) -> Result<Json, Mismatch> {
    write_data(Some(block.into()), attributes, types, "")
}

fn write_data(
    hint: Option<Layout<'_>>,
    stored: &Data,
    types: &DynamicTypes,
    pointer: &str,
) -> Result<Json, Mismatch> {
    if types.contains_key(pointer) {
        let value = data::read_at(Layout::Dynamic, stored, types, pointer)?;
        return Ok(write_value(Layout::Dynamic, &value));
    }
    match stored {
        Data::Plain(json) => Ok(json.clone()),
        Data::Unknown { .. } => Ok(Json::Null),
        Data::Secret(hidden) => match &hidden.content {
            Content::Clear(json) => write_data(hint, &json.clone().into(), types, pointer),
            Content::Sealed(_) | Content::Missing(_) => {
                let layout = hint.unwrap_or(Layout::String);
                Ok(write_value(layout, &data::stand_in(layout)))
            }
        },
        Data::List(items) => {
            let write = |(index, item)| {
                let hint = hint.and_then(|hint| hint.item(index));
                write_data(hint, item, types, &pointer::item(pointer, index))
                    .map_err(|error| error.in_item(index))
            };
            items.iter().enumerate().map(write).collect()
        }
        Data::Map(entries) => {
            let mut written = serde_json::Map::new();
            for (key, entry) in entries {
                let hint = hint.and_then(|hint| hint.get(key));
                let json = write_data(hint, entry, types, &pointer::key(pointer, key));
                written.insert(key.clone(), json.map_err(|error| error.in_key(key))?);
            }
            Ok(Json::Object(written))
        }
    }
}

fn write_value(layout: Layout<'_>, value: &Value) -> Json {
    match (layout, value) {
        (_, Value::Null | Value::Unknown) => Json::Null,
        (_, Value::Bool(flag)) => Json::from(*flag),
        (_, Value::Number(number)) => number.to_json(),
        (_, Value::String(text)) => Json::from(text.as_str()),
        (_, Value::List(items) | Value::Set(items)) => {
            let write =
                |(index, item)| write_value(layout.item(index).unwrap_or(Layout::Dynamic), item);
            items.iter().enumerate().map(write).collect()
        }
        (Layout::Object(members), Value::Map(_)) => {
            let members = members.each().into_iter();
            members.map(|(name, inner)| (name, write_value(inner, value.get(name)))).collect()
        }
        (_, Value::Map(entries)) => {
            let inner = |key| layout.get(key).unwrap_or(Layout::Dynamic);
            entries.iter().map(|(key, entry)| (key, write_value(inner(key), entry))).collect()
        }
        (_, Value::Dynamic(of, inner)) => {
            json!({ "value": write_value(of.into(), inner), "type": type_json(of) })
        }
    }
}

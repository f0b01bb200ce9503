//! Values in msgpack, as the plugin protocol carries them.

use kyku::Json;
use rmpv::ValueRef;

use super::{Layout, Mismatch, Number, Value};
use crate::protocol::types::{MAX_DEPTH, parse_type, type_json};
use crate::schema::Block;

/// `rmpv` counts a level twice, and a dynamic value adds one to any level.
const MAX_PARSER_DEPTH: usize = 4 * MAX_DEPTH + 8;

/// An object of `block`, or null. Each object is sent with exactly its schema's keys.
pub fn write(block: &Block, value: &Value) -> Vec<u8> {
    write_as(block.into(), value)
}

/// A value that has no schema, as an identity has none here.
pub fn write_untyped(value: &Value) -> Vec<u8> {
    write_as(Layout::Dynamic, value)
}

fn write_as(layout: Layout<'_>, value: &Value) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1024);
    put_value(&mut bytes, layout, value);
    bytes
}

fn put_value(out: &mut Vec<u8>, layout: Layout<'_>, value: &Value) {
    match value {
        Value::Null => put(out, ValueRef::Nil),
        Value::Unknown => put(out, ValueRef::Ext(0, &[0])),
        Value::Bool(flag) => put(out, ValueRef::Boolean(*flag)),
        Value::Number(Number::Integer(integer)) => put(out, ValueRef::from(*integer)),
        // A float would be rounded. Text is exact, and every provider takes it.
        Value::Number(Number::Decimal(text)) | Value::String(text) => put_text(out, text),
        Value::List(items) | Value::Set(items) => {
            put_list_length(out, items.len());
            for (index, item) in items.iter().enumerate() {
                put_value(out, layout.item(index).unwrap_or(Layout::Dynamic), item);
            }
        }
        Value::Map(entries) => match layout {
            Layout::Object(members) => {
                put_map_length(out, members.count());
                for (name, inner) in members.each() {
                    put_text(out, name);
                    put_value(out, inner, value.get(name));
                }
            }
            _ => {
                put_map_length(out, entries.len());
                for (key, entry) in entries {
                    put_text(out, key);
                    put_value(out, layout.get(key).unwrap_or(Layout::Dynamic), entry);
                }
            }
        },
        Value::Dynamic(of, inner) => {
            put_list_length(out, 2);
            put(out, ValueRef::Binary(type_json(of).to_string().as_bytes()));
            put_value(out, of.into(), inner);
        }
    }
}

// Writing to a `Vec` cannot fail, and gRPC carries no message with 2^32 of anything.

fn put(out: &mut Vec<u8>, leaf: ValueRef<'_>) {
    let _ = rmpv::encode::write_value_ref(out, &leaf);
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    let _ = rmp::encode::write_str(out, text);
}

fn put_list_length(out: &mut Vec<u8>, length: usize) {
    let _ = rmp::encode::write_array_len(out, length as u32);
}

fn put_map_length(out: &mut Vec<u8>, length: usize) {
    let _ = rmp::encode::write_map_len(out, length as u32);
}

/// An object of `block`, or null.
pub fn read(block: &Block, bytes: &[u8]) -> Result<Value, Mismatch> {
    read_value(block.into(), &parse(bytes)?, 0)
}

/// A value that has no schema. Its maps keep their nulls.
pub fn read_untyped(bytes: &[u8]) -> Result<Value, Mismatch> {
    untyped(&parse(bytes)?, 0)
}

fn parse(mut bytes: &[u8]) -> Result<ValueRef<'_>, Mismatch> {
    match rmpv::decode::read_value_ref_with_max_depth(&mut bytes, MAX_PARSER_DEPTH) {
        Ok(parsed) if bytes.is_empty() => Ok(parsed),
        Err(rmpv::decode::Error::DepthLimitExceeded) => Err(Mismatch::too_deep()),
        Ok(_) | Err(_) => Err(Mismatch::new("it is not valid msgpack")),
    }
}

fn read_value(layout: Layout<'_>, parsed: &ValueRef<'_>, depth: usize) -> Result<Value, Mismatch> {
    match (layout, parsed) {
        (_, ValueRef::Nil) => Ok(Value::Null),
        // What an extension adds, such as "not null", is only a hint.
        (_, ValueRef::Ext(..)) => Ok(Value::Unknown),
        (Layout::Dynamic, ValueRef::Array(pair)) => read_dynamic(pair, depth),
        (_, ValueRef::Array(items)) => {
            Mismatch::check_depth(depth)?;
            layout.read_items(items, |_, layout, item| read_value(layout, item, depth + 1))
        }
        (_, ValueRef::Map(entries)) => read_entries(layout, entries, depth),
        (Layout::Number, ValueRef::String(_)) => primitive(parsed)?.converted(layout),
        _ => match (layout, primitive(parsed)?) {
            (Layout::String, value @ Value::String(_))
            | (Layout::Number, value @ Value::Number(_))
            | (Layout::Bool, value @ Value::Bool(_)) => Ok(value),
            _ => Err(Mismatch::expected(layout)),
        },
    }
}

fn read_entries(
    layout: Layout<'_>,
    entries: &[(ValueRef<'_>, ValueRef<'_>)],
    depth: usize,
) -> Result<Value, Mismatch> {
    Mismatch::check_depth(depth)?;
    let mut named = Vec::with_capacity(entries.len());
    for (key, entry) in entries {
        named.push((text(key)?, entry));
    }
    if let Layout::Object(members) = layout
        && named.len() < members.count()
    {
        let mut names = members.each().into_iter().map(|(name, _)| name);
        let missing = names.find(|name| named.iter().all(|(key, _)| key != name));
        return Err(Mismatch::new("it is missing").in_key(missing.unwrap_or_default()));
    }
    layout.read_entries(named.into_iter(), |_, layout, entry| read_value(layout, entry, depth + 1))
}

fn read_dynamic(pair: &[ValueRef<'_>], depth: usize) -> Result<Value, Mismatch> {
    let expected = || Mismatch::expected(Layout::Dynamic);
    let (spelt, inner) = match pair {
        [ValueRef::Binary(spelt), inner] => (*spelt, inner),
        [ValueRef::String(spelt), inner] => (spelt.as_bytes(), inner),
        _ => return Err(expected()),
    };
    let json: Json = serde_json::from_slice(spelt).map_err(|_| expected())?;
    let of = parse_type(&json).map_err(|_| expected())?;
    let value = read_value((&of).into(), inner, depth)?;
    Ok(Value::dynamic(of, value))
}

fn untyped(parsed: &ValueRef<'_>, depth: usize) -> Result<Value, Mismatch> {
    Mismatch::check_depth(depth)?;
    match parsed {
        ValueRef::Array(items) => {
            let items = items.iter().map(|item| untyped(item, depth + 1));
            items.collect::<Result<_, _>>().map(Value::List)
        }
        ValueRef::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(key, entry)| Ok((text(key)?.to_owned(), untyped(entry, depth + 1)?)));
            entries.collect::<Result<_, _>>().map(Value::Map)
        }
        leaf => primitive(leaf),
    }
}

fn primitive(parsed: &ValueRef<'_>) -> Result<Value, Mismatch> {
    let number = match parsed {
        ValueRef::Nil => return Ok(Value::Null),
        ValueRef::Ext(..) => return Ok(Value::Unknown),
        ValueRef::Boolean(flag) => return Ok(Value::Bool(*flag)),
        ValueRef::Integer(integer) => {
            integer.as_i64().map(Number::Integer).or_else(|| Number::parse(&integer.to_string()))
        }
        ValueRef::F32(float) => Number::from_float(f64::from(*float)),
        ValueRef::F64(float) => Number::from_float(*float),
        other => return text(other).map(Value::string),
    };
    number.map(Value::Number).ok_or_else(|| Mismatch::new("expected a finite number"))
}

fn text<'a>(parsed: &'a ValueRef<'_>) -> Result<&'a str, Mismatch> {
    let text = match parsed {
        ValueRef::String(text) => text.as_str(),
        ValueRef::Binary(bytes) => str::from_utf8(bytes).ok(),
        _ => None,
    };
    text.ok_or_else(|| Mismatch::new("expected text in UTF-8"))
}

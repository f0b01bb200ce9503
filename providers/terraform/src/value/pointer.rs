//! The types of an object's dynamic values, which `Data` has no room for.

use std::collections::BTreeMap;

use super::Value;
use crate::schema::Type;

/// The type of each dynamic value, by its JSON Pointer (RFC 6901). `None` is a type that cannot be
/// read in this run, and is inferred.
pub type DynamicTypes = BTreeMap<String, Option<Type>>;

pub fn key(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

pub fn item(pointer: &str, index: usize) -> String {
    format!("{pointer}/{index}")
}

pub fn dynamic_types(value: &Value) -> DynamicTypes {
    let mut types = DynamicTypes::new();
    collect(value, "", &mut types);
    types
}

fn collect(value: &Value, pointer: &str, types: &mut DynamicTypes) {
    match value {
        Value::Dynamic(of, inner) => {
            types.insert(pointer.to_owned(), Some(of.clone()));
            collect(inner, pointer, types);
        }
        Value::List(items) | Value::Set(items) => {
            for (index, inner) in items.iter().enumerate().filter(|(_, inner)| has_dynamic(inner)) {
                collect(inner, &item(pointer, index), types);
            }
        }
        Value::Map(entries) => {
            for (name, inner) in entries.iter().filter(|(_, inner)| has_dynamic(inner)) {
                collect(inner, &key(pointer, name), types);
            }
        }
        _ => {}
    }
}

/// Few objects have one, and the others need no pointers made.
fn has_dynamic(value: &Value) -> bool {
    match value {
        Value::Dynamic(..) => true,
        Value::List(items) | Value::Set(items) => items.iter().any(has_dynamic),
        Value::Map(entries) => entries.values().any(has_dynamic),
        _ => false,
    }
}

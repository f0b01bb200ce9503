//! A type for the unknown parts of a dynamic value. Terraform knows each one's type, and Kyku does not.

use std::sync::Arc;

use super::Value;
use crate::schema::Type;

impl Value {
    /// A copy in which each unknown inside a dynamic value is typed as text, if all beside it is text.
    pub fn with_unknowns_as_text(&self) -> Self {
        match self {
            Self::Dynamic(of, inner) => Self::Dynamic(guessed(of, inner), inner.clone()),
            Self::List(items) => {
                Self::List(items.iter().map(Self::with_unknowns_as_text).collect())
            }
            Self::Map(entries) => {
                let each =
                    entries.iter().map(|(key, it)| (key.clone(), it.with_unknowns_as_text()));
                Self::Map(each.collect())
            }
            other => other.clone(),
        }
    }
}

fn guessed(of: &Type, value: &Value) -> Type {
    let is_text = |of: &Type| matches!(of, Type::String | Type::Dynamic);
    let part = |of: &Type, value: &Value, is_among_text: bool| match (of, value) {
        (Type::Dynamic, Value::Unknown) if is_among_text => Type::String,
        _ => guessed(of, value),
    };
    match of {
        Type::Tuple(types) => {
            let (each, is_among_text) = (types.iter().enumerate(), types.iter().all(is_text));
            Type::Tuple(each.map(|(at, of)| part(of, value.item(at), is_among_text)).collect())
        }
        Type::Object(types) => {
            let is_among_text = types.values().all(is_text);
            let each = types
                .iter()
                .map(|(key, of)| (key.clone(), part(of, value.get(key), is_among_text)));
            Type::Object(Arc::new(each.collect()))
        }
        other => other.clone(),
    }
}

//! Rust values as [`Value`]s.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Json, Value};

/// Something that can be part of a request or an output.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sent to a cloud",
    note = "use text, a number, a boolean, an `Output`, a `Secret`, or a list or map of these"
)]
pub trait ToValue {
    /// The value tree for `self`.
    fn to_value(&self) -> Value;
}

macro_rules! convert {
    ($($(<$($generic:ident),*>)? [$type:ty] $this:ident => $value:expr;)*) => {$(
        impl $(<$($generic: ToValue),*>)? ToValue for $type {
            fn to_value(&self) -> Value {
                let $this = self;
                $value
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => { convert! { $([$type] number => Value::Number((*number).into());)* } };
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

convert! {
    [Value] value => value.clone();
    [bool] flag => Value::Bool(*flag);
    [f64] number => Json::from(*number).to_value();
    [f32] number => Json::from(*number).to_value();
    [str] text => Value::String(text.to_owned());
    [String] text => Value::String(text.clone());
    [Cow<'_, str>] text => Value::String(text.to_string());
    [Json] json => match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::Number(number.clone()),
        Json::String(text) => text.to_value(),
        Json::Array(items) => items.to_value(),
        Json::Object(entries) => map(entries),
    };
    <T> [Option<T>] option => option.as_ref().map_or(Value::Null, T::to_value);
    <T> [[T]] items => list(items);
    <T> [Vec<T>] items => list(items);
    <T> [BTreeSet<T>] items => list(items);
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl<T: ToValue, const N: usize> ToValue for [T; N] {
    fn to_value(&self) -> Value {
        list(self)
    }
}

impl<K: AsRef<str>, T: ToValue> ToValue for BTreeMap<K, T> {
    fn to_value(&self) -> Value {
        map(self)
    }
}

impl<K: AsRef<str>, T: ToValue, S> ToValue for HashMap<K, T, S> {
    fn to_value(&self) -> Value {
        map(self)
    }
}

impl<T: ToValue> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        list(items)
    }
}

fn list<T: ToValue>(items: impl IntoIterator<Item = T>) -> Value {
    Value::List(items.into_iter().map(|item| item.to_value()).collect())
}

fn map<K: AsRef<str>, T: ToValue>(entries: impl IntoIterator<Item = (K, T)>) -> Value {
    Value::Map(
        entries
            .into_iter()
            .map(|(key, value)| (key.as_ref().to_owned(), value.to_value()))
            .collect(),
    )
}

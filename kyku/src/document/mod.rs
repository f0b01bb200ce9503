//! What `json!` expands to: a tree of values, and its text.

mod conceal;
mod encode;

use std::borrow::Cow;

use crate::{Output, Secret, Text, ToValue, Value};

/// JSON in which keys, as well as values, may be known only later.
pub enum Document {
    /// Anything but a list or an object that is at hand.
    Leaf(Value),
    /// A list.
    List(Vec<Document>),
    /// Keys and their values. Of two equal keys, the later one counts.
    Object(Vec<(Value, Document)>),
}

impl Document {
    /// The JSON text.
    pub fn text(mut self) -> Output<String> {
        conceal::by_name(&mut self);
        Output::from_value(encode::text(self))
    }
}

impl From<Value> for Document {
    fn from(value: Value) -> Self {
        match value {
            Value::List(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Map(entries) => Self::Object(
                entries.into_iter().map(|(key, it)| (Value::String(key), it.into())).collect(),
            ),
            leaf => Self::Leaf(leaf),
        }
    }
}

/// [`ToValue`], with an error that speaks of JSON.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a value in `json!`",
    label = "not this",
    note = "use text, a number, a boolean, an `Output`, a `Secret`, or a list or map of these",
    note = "of a resource, name one output; pass a struct through `serde_json::to_value`"
)]
pub trait JsonValue {
    /// It, as a part of a document.
    fn document(&self) -> Document;
}

#[diagnostic::do_not_recommend]
impl<T: ToValue + ?Sized> JsonValue for T {
    fn document(&self) -> Document {
        self.to_value().into()
    }
}

/// Text in any of its forms.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key in `json!`",
    label = "not text",
    note = "use text, or an `Output` or a `Secret` of text"
)]
pub trait JsonKey {
    /// It, as a key.
    fn json_key(&self) -> Value;
}

macro_rules! json_keys {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl JsonKey for $type {
            fn json_key(&self) -> Value {
                self.to_value()
            }
        }
    )*};
}

json_keys!(str, String, Cow<'_, str>, Text, Output<String>, Secret<String>);

#[diagnostic::do_not_recommend]
impl<T: JsonKey + ?Sized> JsonKey for &T {
    fn json_key(&self) -> Value {
        T::json_key(self)
    }
}

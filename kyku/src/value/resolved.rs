//! Outputs and secrets once they are filled in, as a custom resource's handler gets them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::expr::Expr;
use crate::path::Segment;
use crate::{Error, Json, Output, Result, Secret, Text, ToValue, Value};

impl Value {
    /// The JSON with its secrets in the clear, if no leaf waits for the engine.
    pub(crate) fn revealed(&self) -> Option<Json> {
        match self {
            Self::List(items) => items.iter().map(Self::revealed).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, value)| Some((key.clone(), value.revealed()?))).collect()
            }
            Self::Deferred(deferred) => match deferred.expr() {
                Expr::Secret(inner) | Expr::Plain(inner) => inner.revealed(),
                Expr::Derived { input, function } => function(&input.revealed()?).ok(),
                Expr::Select { input, segment } => {
                    let mut whole = input.revealed()?;
                    let child = match segment {
                        Segment::Key(key) => whole.get_mut(key),
                        Segment::Index(index) => whole.get_mut(index),
                    };
                    Some(child.map(Json::take).unwrap_or_default())
                }
                Expr::Template(pieces) => {
                    let text = |piece: &Self| {
                        piece.revealed().filter(|it| !it.is_null()).map(|it| Expr::text_of(&it))
                    };
                    pieces.iter().map(text).collect::<Option<String>>().map(Json::String)
                }
                _ => None,
            },
            leaf => leaf.known(),
        }
    }

    /// The `T` that it holds. `what` names it in the error.
    pub(crate) fn read<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        let json = self.revealed().ok_or_else(|| Error::not_known_yet(what))?;
        // serde's own message quotes the value, which may be a secret.
        T::deserialize(&json).map_err(|_| match &json {
            Json::Null => Error::not_known_yet(what),
            Json::Array(items) if items.contains(&Json::Null) => Error::not_known_yet(what),
            _ => Error::new(format!("this {what} is not a `{}`", std::any::type_name::<T>())),
        })
    }
}

macro_rules! deserialize {
    ($([$($generic:ident)?] $type:ty, $wrap:expr;)*) => {$(
        /// `null` gives one that has no value.
        impl<'de, $($generic)?> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Json::deserialize(deserializer).map(|json| $wrap(json.to_value()))
            }
        }
    )*};
}

deserialize! {
    [T] Output<T>, Output::from_value;
    [T] Secret<T>, Secret::from_value;
    [] Text, |value| Output::<String>::from_value(value).into();
}

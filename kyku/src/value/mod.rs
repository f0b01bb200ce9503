//! The value tree: JSON whose leaves may be known only later.

mod convert;
pub(crate) mod expr;
mod literal;
mod resolved;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use convert::ToValue;
pub use expr::Deferred;
use expr::Expr;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::path::Segment;
use crate::{Error, ResourceId, Result, debug_text};

/// A value that is fully known.
pub type Json = serde_json::Value;

/// JSON whose leaves may be outputs or secrets. Providers build requests from it with
/// [`value!`](crate::value!), and the engine fills the leaves in.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Value {
    /// JSON's `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(serde_json::Number),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// An object.
    Map(BTreeMap<String, Value>),
    /// An output, a secret, or something derived from one.
    Deferred(Deferred),
}

impl Value {
    pub(crate) fn deferred(expr: Expr) -> Self {
        Self::Deferred(Deferred(Arc::new(expr)))
    }

    /// The same value, encrypted in state and hidden in every output.
    #[must_use]
    pub fn secret(self) -> Self {
        Self::deferred(Expr::Secret(self))
    }

    /// The pieces, joined as text once all are known. It is secret if any piece is.
    pub fn concat(pieces: Vec<Value>) -> Self {
        let known: Option<String> =
            pieces.iter().map(|piece| piece.known().map(|json| expr::text_of(&json))).collect();
        known.map_or_else(|| Self::deferred(Expr::Template(pieces)), Self::String)
    }

    /// What a pure function makes of this value, once all of it is known. It is secret if any
    /// leaf is. To combine several values, put them in a list and take a tuple.
    pub fn map<T: DeserializeOwned, U: Serialize>(
        &self,
        function: impl Fn(T) -> U + Send + Sync + 'static,
    ) -> Self {
        self.try_map(move |input| Ok(function(input)))
    }

    /// Like [`map`](Self::map), for a function that can fail.
    pub fn try_map<T: DeserializeOwned, U: Serialize>(
        &self,
        function: impl Fn(T) -> Result<U> + Send + Sync + 'static,
    ) -> Self {
        let function = move |input: &Json| -> Result<Json> {
            // serde's own message quotes the value, which may be a secret.
            let input = T::deserialize(input).map_err(|_| {
                Error::new(format!(
                    "a value is missing, or is not the `{}` that was expected",
                    std::any::type_name::<T>()
                ))
            })?;
            Ok(serde_json::to_value(function(input)?)?)
        };
        // What `{:?}` printed stays as it is, for `validate` to find.
        let known = self.known().filter(|json| debug_text::check_json(json).is_ok());
        if let Some(Ok(json)) = known.map(|json| function(&json)) {
            return json.to_value();
        }
        // A failure is met again when the engine evaluates it, and is reported there.
        let function = Box::new(move |input: &Json| {
            let output = function(input)?;
            debug_text::check_json(&output)?;
            Ok(output)
        });
        Self::deferred(Expr::Derived { input: self.clone(), function })
    }

    /// One entry or item of this value, or null if it has none. Unlike [`map`](Self::map), it is
    /// neither unknown nor secret on account of what stands beside it.
    #[doc(hidden)]
    #[must_use]
    pub fn select(&self, segment: Segment) -> Self {
        let child = match (self, &segment) {
            (Self::Deferred(_), _) => {
                return Self::deferred(Expr::Select { input: self.clone(), segment });
            }
            (Self::Map(entries), Segment::Key(key)) => entries.get(key),
            (Self::List(items), Segment::Index(index)) => items.get(*index),
            _ => None,
        };
        child.cloned().unwrap_or_default()
    }

    /// What a portable value stands for on one cloud: `"small"` for `"cpx12"`. State records the
    /// pair under `slot`, and an existing object keeps its `resolved` for as long as `declared`
    /// stays, so that a newer table never replaces it.
    pub fn pinned(
        slot: &'static str,
        declared: impl Into<String>,
        resolved: impl Into<String>,
    ) -> Self {
        Self::deferred(Expr::Pinned { slot, declared: declared.into(), resolved: resolved.into() })
    }

    /// A choice among what a lookup found, such as one subnet of a network, or a list of them.
    ///
    /// A new object gets `pick`. State records that under `slot`, and the part keeps it for as long
    /// as `declared` stays and all of it is still `among` what exists, so that what others add
    /// never replaces an object. `among` is a list of lists of text, each of things that would do
    /// equally well. An object whose record has no such slot keeps what it has, unless that is a
    /// single thing from another of those lists than `pick`.
    pub fn chosen(
        slot: &'static str,
        declared: impl Into<String>,
        pick: Value,
        among: Value,
    ) -> Self {
        Self::deferred(Expr::Chosen { slot, declared: declared.into(), pick, among })
    }

    /// The JSON, if no leaf is deferred.
    pub fn known(&self) -> Option<Json> {
        Some(match self {
            Self::Null => Json::Null,
            Self::Bool(value) => Json::Bool(*value),
            Self::Number(value) => Json::Number(value.clone()),
            Self::String(value) => Json::String(value.clone()),
            Self::List(items) => Json::Array(items.iter().map(Self::known).collect::<Option<_>>()?),
            Self::Map(entries) => Json::Object(
                entries
                    .iter()
                    .map(|(key, value)| Some((key.clone(), value.known()?)))
                    .collect::<Option<_>>()?,
            ),
            Self::Deferred(_) => return None,
        })
    }

    /// What [`concat`](Self::concat) or `interpolate!` joined, or else the value itself.
    pub fn pieces(&self) -> Vec<Value> {
        let Self::Deferred(deferred) = self else { return vec![self.clone()] };
        match deferred.expr() {
            Expr::Template(pieces) => pieces.clone(),
            // A template that has a secret among its pieces gains nothing by being hidden whole.
            Expr::Secret(inner) if inner.is_template_of_secret() => inner.pieces(),
            _ => vec![self.clone()],
        }
    }

    /// Whether it is a secret, whatever it is made from.
    pub(crate) fn is_marked_secret(&self) -> bool {
        matches!(self, Self::Deferred(it) if it.expr().is_secret())
    }

    fn is_template_of_secret(&self) -> bool {
        matches!(self, Self::Deferred(it) if matches!(it.expr(), Expr::Template(pieces) if pieces.iter().any(Self::is_marked_secret)))
    }

    /// The resources whose outputs it is made from.
    pub fn sources(&self) -> BTreeSet<ResourceId> {
        let (mut sources, mut open) = (BTreeSet::new(), vec![self]);
        while let Some(value) = open.pop() {
            match value {
                Self::List(items) => open.extend(items),
                Self::Map(entries) => open.extend(entries.values()),
                Self::Deferred(deferred) => match deferred.expr() {
                    Expr::Output { resource, .. } => {
                        sources.insert(resource.clone());
                    }
                    other => open.extend(other.inputs()),
                },
                _ => {}
            }
        }
        sources
    }

    /// The text, if this is known text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The entry of this object under `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Self::Map(entries) => entries.get(key),
            _ => None,
        }
    }

    /// Sets an entry, making this an object if it is not one. A null value sets nothing.
    pub fn insert(&mut self, key: impl Into<String>, value: impl ToValue) {
        self.put(key.into(), value.to_value());
    }

    #[doc(hidden)]
    pub fn put(&mut self, key: String, value: Value) {
        match (self, value) {
            (_, Self::Null) => {}
            (Self::Map(entries), value) => drop(entries.insert(key, value)),
            (other, value) => *other = Self::Map(BTreeMap::from([(key, value)])),
        }
    }
}

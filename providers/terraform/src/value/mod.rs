//! A Terraform value, and its three spellings: the engine's `Data`, msgpack and JSON.
//!
//! Every reader goes by the schema, and gives the one normal form that [`Value`] describes. So two
//! values that Terraform holds to be the same are equal here, however they were spelt.

pub mod data;
mod guess;
pub mod json;
mod layout;
mod mismatch;
pub mod msgpack;
mod number;
pub mod pointer;
#[cfg(any(test, fuzzing))]
#[cfg_attr(fuzzing, allow(dead_code))]
pub mod samples;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use kyku::provider::Segment;
use unicode_normalization::UnicodeNormalization;

pub use layout::{Layout, Members};
pub use mismatch::{Mismatch, written_path};
pub use number::Number;

use crate::schema::{Block, Field, Type};

/// A value in normal form. It may hold secrets in the clear, so only tests can print it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(Debug))]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    /// In Unicode's form NFC.
    String(String),
    /// A list or a tuple.
    List(Vec<Value>),
    /// In order, with no known element twice.
    Set(Vec<Value>),
    /// A map, or an object. An object leaves out its null attributes, but no empty list of blocks.
    Map(BTreeMap<String, Value>),
    /// A value that carries its own type. It is neither null nor unknown.
    Dynamic(Type, Box<Value>),
    Unknown,
}

impl Value {
    pub fn string(text: &str) -> Self {
        Self::String(normalized(text))
    }

    /// Two elements that are partly unknown may turn out to differ, so both are kept.
    pub fn set(mut items: Vec<Self>) -> Self {
        items.sort();
        items.dedup_by(|item, earlier| item == earlier && !item.has_unknown());
        Self::Set(items)
    }

    pub fn dynamic(of: Type, value: Self) -> Self {
        match value {
            Self::Null | Self::Unknown | Self::Dynamic(..) => value,
            value => Self::Dynamic(of, Box::new(value)),
        }
    }

    /// A dynamic value with the type that HCL gives a literal: tuples and objects.
    pub fn inferred(mut value: Self) -> Self {
        Self::dynamic(value.settle_type(), value)
    }

    /// Infers the type, and puts the value in that type's normal form.
    fn settle_type(&mut self) -> Type {
        match self {
            Self::Null | Self::Unknown | Self::Dynamic(..) => Type::Dynamic,
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::List(items) => Type::Tuple(items.iter_mut().map(Self::settle_type).collect()),
            Self::Set(items) => {
                *self = Self::List(std::mem::take(items));
                self.settle_type()
            }
            Self::Map(entries) => {
                let types = entries.iter_mut().map(|(key, item)| (key.clone(), item.settle_type()));
                let of = Type::Object(Arc::new(types.collect()));
                entries.retain(|_, item| !item.is_null());
                of
            }
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn has_unknown(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::List(items) | Self::Set(items) => items.iter().any(Self::has_unknown),
            Self::Map(entries) => entries.values().any(Self::has_unknown),
            Self::Dynamic(_, value) => value.has_unknown(),
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::String(_) => false,
        }
    }

    /// An attribute or a map's entry. What is not there is null, and a part of an unknown is unknown.
    pub fn get(&self, key: &str) -> &Self {
        match self {
            Self::Map(entries) => entries.get(key).unwrap_or(&Self::Null),
            Self::Dynamic(_, value) => value.get(key),
            Self::Unknown => self,
            _ => &Self::Null,
        }
    }

    /// An element, by the rules of [`get`](Self::get).
    pub fn item(&self, index: usize) -> &Self {
        match self {
            Self::List(items) | Self::Set(items) => items.get(index).unwrap_or(&Self::Null),
            Self::Dynamic(_, value) => value.item(index),
            Self::Unknown => self,
            _ => &Self::Null,
        }
    }

    pub fn at(&self, path: &[Segment]) -> &Self {
        path.iter().fold(self, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.item(*index),
        })
    }

    /// Makes each such attribute null, at every depth, in one or many objects of `block`.
    pub fn clear_fields(&mut self, layout: Layout<'_>, is_cleared: fn(&Field) -> bool) {
        let Some(block) = layout.block() else {
            return;
        };
        match (layout, &mut *self) {
            (Layout::Object(_), Self::Map(entries)) => clear_object(block, entries, is_cleared),
            (_, Self::Map(entries)) => {
                for item in entries.values_mut() {
                    item.clear_fields(block.into(), is_cleared);
                }
            }
            (_, Self::List(items) | Self::Set(items)) => {
                for item in items {
                    item.clear_fields(block.into(), is_cleared);
                }
            }
            _ => {}
        }
        if let Self::Set(items) = self {
            *self = Self::set(std::mem::take(items));
        }
    }

    pub fn clear_write_only(&mut self, block: &Block) {
        self.clear_fields(block.into(), |field| field.is_write_only);
    }

    /// The object with null in place of each unknown.
    pub fn without_unknowns(mut self, block: &Block) -> Result<Self, Mismatch> {
        if !self.has_unknown() {
            return Ok(self);
        }
        self.null_unknowns();
        // Reading it again restores the normal form: blocks are empty, and sets are in order.
        msgpack::read(block, &msgpack::write(block, &self))
    }

    fn null_unknowns(&mut self) {
        match self {
            Self::Unknown => *self = Self::Null,
            Self::List(items) | Self::Set(items) => items.iter_mut().for_each(Self::null_unknowns),
            Self::Map(entries) => entries.values_mut().for_each(Self::null_unknowns),
            Self::Dynamic(_, value) => value.null_unknowns(),
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::String(_) => {}
        }
    }

    /// A primitive as one of another type, where Terraform would convert it.
    fn converted(self, layout: Layout<'_>) -> Result<Self, Mismatch> {
        let converted = match (layout, self) {
            (_, Self::Null) => Some(Self::Null),
            (Layout::String, same @ Self::String(_))
            | (Layout::Number, same @ Self::Number(_))
            | (Layout::Bool, same @ Self::Bool(_)) => Some(same),
            (Layout::String, Self::Number(number)) => Some(Self::String(number.to_string())),
            (Layout::String, Self::Bool(flag)) => Some(Self::String(flag.to_string())),
            (Layout::Number, Self::String(text)) => Number::parse(&text).map(Self::Number),
            (Layout::Bool, Self::String(text)) => match text.as_str() {
                "true" | "1" => Some(Self::Bool(true)),
                "false" | "0" => Some(Self::Bool(false)),
                _ => None,
            },
            _ => None,
        };
        converted.ok_or_else(|| Mismatch::expected(layout))
    }
}

fn clear_object(
    block: &Block,
    entries: &mut BTreeMap<String, Value>,
    is_cleared: fn(&Field) -> bool,
) {
    for (name, field) in &block.fields {
        let layout = Layout::from(field);
        if is_cleared(field) {
            entries.remove(name);
        } else if layout.block().is_some()
            && let Some(value) = entries.get_mut(name)
        {
            value.clear_fields(layout, is_cleared);
        }
    }
}

fn normalized(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

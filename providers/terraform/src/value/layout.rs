//! One view of types, nested attributes and blocks, so that a value is walked in one way.
//!
//! It borrows from the schema. The type that a block implies is never built, as some have tens of
//! thousands of parts.

use std::collections::BTreeMap;

use kyku::provider::Segment;

use super::{Mismatch, Value};
use crate::schema::{Block, Content, Field, Nesting, Type};

/// What a value at some place must look like.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    String,
    Number,
    Bool,
    Dynamic,
    List(Element<'a>),
    Set(Element<'a>),
    Map(Element<'a>),
    Tuple(&'a [Type]),
    Object(Members<'a>),
}

/// What a collection holds.
#[derive(Clone, Copy)]
pub enum Element<'a> {
    Typed(&'a Type),
    Block(&'a Block),
}

/// What an object holds.
#[derive(Clone, Copy)]
pub enum Members<'a> {
    Typed(&'a BTreeMap<String, Type>),
    Block(&'a Block),
}

impl<'a> From<&'a Type> for Layout<'a> {
    fn from(of: &'a Type) -> Self {
        match of {
            Type::String => Self::String,
            Type::Number => Self::Number,
            Type::Bool => Self::Bool,
            Type::Dynamic => Self::Dynamic,
            Type::List(element) => Self::List(Element::Typed(element)),
            Type::Set(element) => Self::Set(Element::Typed(element)),
            Type::Map(element) => Self::Map(Element::Typed(element)),
            Type::Tuple(types) => Self::Tuple(types),
            Type::Object(types) => Self::Object(Members::Typed(types)),
        }
    }
}

impl<'a> From<&'a Block> for Layout<'a> {
    fn from(block: &'a Block) -> Self {
        Self::Object(Members::Block(block))
    }
}

impl<'a> From<&'a Field> for Layout<'a> {
    fn from(field: &'a Field) -> Self {
        match &field.content {
            Content::Typed(of) => of.into(),
            Content::Attributes(nesting, block) | Content::Blocks { nesting, block, .. } => {
                match nesting {
                    Nesting::Single | Nesting::Group => Self::Object(Members::Block(block)),
                    Nesting::List => Self::List(Element::Block(block)),
                    Nesting::Set => Self::Set(Element::Block(block)),
                    Nesting::Map => Self::Map(Element::Block(block)),
                }
            }
        }
    }
}

impl<'a> From<Element<'a>> for Layout<'a> {
    fn from(element: Element<'a>) -> Self {
        match element {
            Element::Typed(of) => of.into(),
            Element::Block(block) => block.into(),
        }
    }
}

impl<'a> Layout<'a> {
    /// The block of which this is one object, or a collection.
    pub fn block(self) -> Option<&'a Block> {
        match self {
            Self::Object(Members::Block(block))
            | Self::List(Element::Block(block))
            | Self::Set(Element::Block(block))
            | Self::Map(Element::Block(block)) => Some(block),
            _ => None,
        }
    }

    /// The field of this name, if this is an object of a block.
    pub fn field(self, name: &str) -> Option<&'a Field> {
        match self {
            Self::Object(Members::Block(block)) => block.fields.get(name),
            _ => None,
        }
    }

    /// The layout under a key. All that lies in a dynamic value is dynamic.
    pub fn get(self, key: &str) -> Option<Self> {
        match self {
            Self::Object(Members::Block(block)) => block.fields.get(key).map(Self::from),
            Self::Object(Members::Typed(types)) => types.get(key).map(Self::from),
            Self::Map(element) => Some(element.into()),
            Self::Dynamic => Some(self),
            _ => None,
        }
    }

    pub fn item(self, index: usize) -> Option<Self> {
        match self {
            Self::List(element) | Self::Set(element) => Some(element.into()),
            Self::Tuple(types) => types.get(index).map(Self::from),
            Self::Dynamic => Some(self),
            _ => None,
        }
    }

    pub fn child(self, segment: &Segment) -> Option<Self> {
        match segment {
            Segment::Key(key) => self.get(key),
            Segment::Index(index) => self.item(*index),
        }
    }

    /// Reads a list, a set or a tuple, whatever it is spelt in.
    pub(super) fn read_items<T>(
        self,
        items: &[T],
        mut read: impl FnMut(usize, Self, &T) -> Result<Value, Mismatch>,
    ) -> Result<Value, Mismatch> {
        match self {
            Self::List(_) | Self::Set(_) => {}
            Self::Tuple(types) if types.len() == items.len() => {}
            _ => return Err(Mismatch::expected(self)),
        }
        let mut values = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let layout = self.item(index).ok_or_else(|| Mismatch::expected(self))?;
            values.push(read(index, layout, item).map_err(|error| error.in_item(index))?);
        }
        Ok(if matches!(self, Self::Set(_)) { Value::set(values) } else { Value::List(values) })
    }

    /// Reads a map or an object, whatever it is spelt in.
    pub(super) fn read_entries<'k, T>(
        self,
        entries: impl Iterator<Item = (&'k str, T)>,
        mut read: impl FnMut(&str, Self, T) -> Result<Value, Mismatch>,
    ) -> Result<Value, Mismatch> {
        if !matches!(self, Self::Map(_) | Self::Object(_)) {
            return Err(Mismatch::expected(self));
        }
        let mut values = BTreeMap::new();
        for (key, entry) in entries {
            let layout = self.get(key).ok_or_else(|| Mismatch::no_such_name().in_key(key))?;
            let value = read(key, layout, entry).map_err(|error| error.in_key(key))?;
            if !value.is_null() || matches!(self, Self::Map(_)) {
                values.insert(super::normalized(key), value);
            }
        }
        Ok(match self {
            Self::Object(members) => members.object(values),
            _ => Value::Map(values),
        })
    }
}

impl<'a> Members<'a> {
    pub fn count(self) -> usize {
        match self {
            Self::Typed(types) => types.len(),
            Self::Block(block) => block.fields.len(),
        }
    }

    /// Each name, with its layout.
    pub fn each(self) -> Vec<(&'a str, Layout<'a>)> {
        match self {
            Self::Typed(types) => types.iter().map(|(name, of)| (&**name, of.into())).collect(),
            Self::Block(block) => {
                block.fields.iter().map(|(name, field)| (&**name, field.into())).collect()
            }
        }
    }

    /// The object with these attributes, and with the empty value of each block that they lack.
    pub fn object(self, mut entries: BTreeMap<String, Value>) -> Value {
        if let Self::Block(block) = self {
            for (name, field) in &block.fields {
                let absent = field.absent();
                if !absent.is_null() && !entries.contains_key(name) {
                    entries.insert(name.clone(), absent);
                }
            }
        }
        Value::Map(entries)
    }
}

impl Field {
    /// Its value where none is given.
    pub(crate) fn absent(&self) -> Value {
        let Content::Blocks { nesting, block, .. } = &self.content else {
            return Value::Null;
        };
        match nesting {
            Nesting::Single => Value::Null,
            Nesting::Group => Members::Block(block).object(BTreeMap::new()),
            Nesting::List => Value::List(Vec::new()),
            Nesting::Set => Value::Set(Vec::new()),
            Nesting::Map => Value::Map(BTreeMap::new()),
        }
    }

    /// Whether only the provider sets it.
    pub(crate) fn is_set_by_provider_only(&self) -> bool {
        self.is_computed && !self.is_optional && !self.is_required
    }

    /// Whether it is a list of at most one block, which users write with no brackets.
    pub(crate) fn is_list_of_one(&self) -> bool {
        matches!(
            self.content,
            Content::Blocks { nesting: Nesting::List | Nesting::Set, max_items: 1, .. }
        )
    }
}

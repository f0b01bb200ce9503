//! The native keys of a pair as static data, for `validate` and `schema`.

use std::fmt;

use super::limits::Limits;

/// The keys of one pair.
pub struct ConfigTable {
    /// The name of its generated type.
    pub alias: Option<&'static str>,
    /// `custom_config`.
    pub main: Request,
    /// `part_config`, by slot.
    pub slots: &'static [(&'static str, Request)],
}

impl ConfigTable {
    /// The keys of `part_config.<name>`.
    pub fn slot(&self, name: &str) -> Option<&'static Request> {
        self.slots.iter().find(|(slot, _)| *slot == name).map(|(_, request)| request)
    }
}

// Shapes can be recursive, so they are not printed.
impl fmt::Debug for ConfigTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConfigTable").field("alias", &self.alias).finish_non_exhaustive()
    }
}

/// The keys of one cloud object.
pub struct Request {
    /// How far they are checked.
    pub typing: Typing,
    /// What they are.
    pub shape: Shape,
}

impl Request {
    pub(super) const UNTYPED: Self = Self {
        typing: Typing::Untyped("the provider has no description of this request"),
        shape: Shape::Any,
    };
}

/// How far a request's keys are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// Against this operation or schema of the cloud's description.
    Typed(&'static str),
    /// Not at all, for this reason. Owned paths still hold.
    Untyped(&'static str),
    /// It takes none, and this says what to use.
    Refused(&'static str),
}

/// What one key takes.
#[derive(Clone, Copy)]
pub enum Shape {
    /// Anything.
    Any,
    /// `true` or `false`.
    Bool,
    /// Text.
    Text,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// A whole number that the cloud takes, and returns, as text.
    IntegerAsText,
    /// A whole number or text.
    IntegerOrText,
    /// A number or text.
    NumberOrText,
    /// One of these texts.
    Choice(&'static [&'static str]),
    /// A list of these.
    List(&'static Shape),
    /// A list whose first item differs from the others.
    HeadedList(&'static Shape, &'static Shape),
    /// An object or a map.
    Object(&'static Fields),
    /// Nothing: it is not the user's to set.
    Owned(Owner),
    /// The inner shape, within limits.
    Limited(&'static Shape, &'static Limits),
    /// The inner shape, which the description marks as secret.
    Sensitive(&'static Shape),
    /// The inner shape, which the description no longer has.
    Deprecated(&'static Shape),
}

/// Why a path is not the user's to set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// This portable field sets it.
    Field(&'static str),
    /// Kyku sets it.
    Kyku,
    /// Nothing may set it, for this reason.
    Reason(&'static str),
}

/// Completes "this key is ..".
impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => write!(f, "set by the portable field `{field}`"),
            Self::Kyku => f.write_str("managed by Kyku"),
            Self::Reason(reason) => write!(f, "not allowed: {reason}"),
        }
    }
}

/// The inside of an object or a map.
pub struct Fields {
    /// The keys that have names, sorted.
    pub named: &'static [(&'static str, Shape)],
    /// What any other key takes, if it is a map.
    pub others: Option<Shape>,
}

impl Fields {
    pub(super) fn get(&self, key: &str) -> Option<Shape> {
        self.named.iter().find(|(name, _)| *name == key).map(|(_, shape)| *shape)
    }
}

/// One key at any depth, from [`Shape::entries`].
#[derive(Clone)]
pub struct Entry {
    /// The steps to it. `*` is any item of a list or key of a map, and `0` a list's first item.
    pub path: Vec<&'static str>,
    /// What it takes.
    pub shape: Shape,
}

impl Shape {
    /// The shape, then what each wrapper holds.
    fn layers(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |shape| match shape {
            Self::Limited(inner, _) | Self::Sensitive(inner) | Self::Deprecated(inner) => {
                Some(**inner)
            }
            _ => None,
        })
    }

    /// The shape without its limits and marks.
    pub fn bare(self) -> Self {
        self.layers().last().unwrap_or(self)
    }

    /// Whether the description marks it as secret.
    pub fn is_sensitive(self) -> bool {
        self.layers().any(|layer| matches!(layer, Self::Sensitive(_)))
    }

    /// Whether the description has dropped it.
    pub fn is_deprecated(self) -> bool {
        self.layers().any(|layer| matches!(layer, Self::Deprecated(_)))
    }

    /// Its range, length or pattern.
    pub fn limits(self) -> Option<&'static Limits> {
        self.layers().find_map(|layer| match layer {
            Self::Limited(_, limits) => Some(limits),
            _ => None,
        })
    }

    /// The texts that it, or each of its items, is chosen from.
    pub fn choices(self) -> &'static [&'static str] {
        match self.bare() {
            Self::Choice(values) => values,
            Self::List(item) => item.choices(),
            _ => &[],
        }
    }

    /// Its type in a few words: `text`, `list of integer`.
    pub fn type_name(self) -> String {
        let name = match self.bare() {
            Self::Bool => "bool",
            Self::Text | Self::Choice(_) => "text",
            Self::Integer | Self::IntegerAsText => "integer",
            Self::Number => "number",
            Self::IntegerOrText => "integer or text",
            Self::NumberOrText => "number or text",
            Self::List(item) | Self::HeadedList(_, item) => {
                return format!("list of {}", item.type_name());
            }
            Self::Object(Fields { others: Some(value), .. }) => {
                return format!("map of {}", value.type_name());
            }
            Self::Object(_) => "object",
            _ => "any",
        };
        name.to_owned()
    }

    /// Every named key inside it, parents first. A recursive object is entered once.
    pub fn entries(self) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.collect(&[], &mut Vec::new(), &mut entries);
        entries
    }

    fn collect(self, path: &[&'static str], open: &mut Vec<&'static Fields>, out: &mut Vec<Entry>) {
        let below = |step| [path, &[step]].concat();
        match self.bare() {
            Self::List(item) => item.collect(&below("*"), open, out),
            Self::HeadedList(first, item) => {
                first.collect(&below("0"), open, out);
                item.collect(&below("*"), open, out);
            }
            Self::Object(fields) if !open.iter().any(|outer| std::ptr::eq(*outer, fields)) => {
                open.push(fields);
                for &(name, shape) in fields.named {
                    out.push(Entry { path: below(name), shape });
                    shape.collect(&below(name), open, out);
                }
                if let Some(value) = fields.others {
                    value.collect(&below("*"), open, out);
                }
                open.pop();
            }
            _ => {}
        }
    }
}

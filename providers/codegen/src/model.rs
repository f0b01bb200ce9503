//! The schema model that every format is read into.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The objects that have names, by `<description>/<name>`.
pub type Objects = BTreeMap<String, Object>;

/// What a key takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Type {
    #[serde(rename = "is")]
    pub kind: Kind,
    /// Bounds on a number, or on a length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// A regular expression to be found anywhere in a text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
    /// Only an earlier description had it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Any,
    Bool,
    Text,
    Integer,
    Number,
    /// Google's 64-bit integers.
    IntegerAsText,
    IntegerOrText,
    NumberOrText,
    Choice(BTreeSet<String>),
    List(Box<Type>),
    Map(Box<Type>),
    /// One of the [`Objects`].
    Named(String),
    /// One request's own copy of an object. This and the rest come from `owned.toml` alone.
    #[serde(skip)]
    Tailored(Box<Object>),
    /// A list whose first item differs from the others.
    #[serde(skip)]
    HeadedList(Box<Type>, Box<Type>),
    #[serde(skip)]
    Owned(Owner),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Object {
    pub fields: BTreeMap<String, Type>,
    /// Keys that the description has and a request cannot use.
    #[serde(skip)]
    pub omitted: BTreeSet<String>,
    /// What any other key takes, in a map that has owned keys.
    #[serde(skip)]
    pub others: Option<Type>,
}

/// Why a path is not the user's to set.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Owner {
    Field(String),
    Kyku,
    Reason(String),
}

impl From<String> for Owner {
    fn from(text: String) -> Self {
        if text.eq_ignore_ascii_case("managed by Kyku") {
            Self::Kyku
        } else if text.contains(' ') {
            Self::Reason(text)
        } else {
            Self::Field(text)
        }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Type {
    /// Sets the bounds, less those that say nothing: a length of at least 0, a machine integer's range.
    pub fn bounded(mut self, min: Option<f64>, max: Option<f64>) -> Self {
        let is_number = matches!(self.kind, Kind::Integer | Kind::Number | Kind::IntegerAsText);
        let tells = |bound: &f64| bound.abs() < f64::from(i32::MAX);
        self.min = min.filter(tells).filter(|min| is_number || *min > 0.0);
        self.max = max.filter(tells);
        self
    }

    /// The named object that it is, or is a list or map of.
    pub fn named(&self) -> Option<&str> {
        match &self.kind {
            Kind::Named(name) => Some(name),
            Kind::List(inner) | Kind::Map(inner) => inner.named(),
            _ => None,
        }
    }
}

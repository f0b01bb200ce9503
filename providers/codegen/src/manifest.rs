//! `owned.toml`. The crate's README describes it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::Result;
use crate::model::{Kind, Owner, Type};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub provider: String,
    pub prefix: String,
    pub spec: Option<String>,
    pub types: Option<String>,
    pub resource: BTreeMap<String, Entry>,
}

/// A resource, or one of its parts.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub spec: Option<String>,
    pub request: Option<String>,
    pub branch: Option<String>,
    pub root: String,
    pub untyped: Option<String>,
    pub owned: BTreeMap<String, Owner>,
    pub drop: Vec<String>,
    pub read_only: Vec<String>,
    pub add: Vec<Addition>,
    pub own: BTreeMap<String, OwnType>,
    pub refuse: BTreeMap<String, Vec<String>>,
    pub feature: Option<String>,
    #[serde(rename = "type")]
    pub rust_type: Option<String>,
    pub parts: BTreeMap<String, Entry>,
}

/// Keys taken from another request.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Addition {
    pub spec: Option<String>,
    pub request: String,
    pub branch: Option<String>,
    #[serde(default)]
    pub root: String,
    pub keys: Vec<String>,
    #[serde(default)]
    pub at: String,
}

/// The type of a key that no description has.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum OwnType {
    Words(String),
    Choice(Vec<String>),
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        toml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))
    }
}

impl OwnType {
    pub fn to_type(&self) -> Result<Type> {
        match self {
            Self::Words(words) => type_in_words(words),
            Self::Choice(values) => Ok(Kind::Choice(values.iter().cloned().collect()).into()),
        }
    }
}

fn type_in_words(words: &str) -> Result<Type> {
    let kind = match (words, words.split_once(" of ")) {
        ("any", _) => Kind::Any,
        ("bool", _) => Kind::Bool,
        ("text", _) => Kind::Text,
        ("integer", _) => Kind::Integer,
        ("number", _) => Kind::Number,
        (_, Some(("list", item))) => Kind::List(type_in_words(item)?.into()),
        (_, Some(("map", value))) => Kind::Map(type_in_words(value)?.into()),
        _ => {
            return Err(format!(
                "{words:?} is not a type: use bool, integer, number, text, any, or a list or map of one"
            ));
        }
    };
    Ok(kind.into())
}

/// The steps of a dotted path, in which brackets hold a key that has dots.
pub fn steps(mut path: &str) -> Vec<&str> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        let (step, rest) = path
            .strip_prefix('[')
            .and_then(|inner| inner.split_once(']'))
            .or_else(|| path.split_once('.'))
            .unwrap_or((path, ""));
        steps.push(step);
        path = rest.trim_start_matches('.');
    }
    steps
}

//! Terraform's addresses, and the ids that stand for them.
//!
//! `module.net["eu"].aws_subnet.private[0]` has the id `net[eu]/aws_subnet.private[0]`. The way back
//! reads the address from the id, so that it holds through any replace.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Instance, Mode, Resource};
use crate::{Error, Result};

/// What `count` or `for_each` gave an instance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    Index(u64),
    Name(String),
}

/// One instance of a resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub modules: Vec<(String, Option<Key>)>,
    pub mode: Mode,
    pub type_name: String,
    pub name: String,
    pub key: Option<Key>,
}

/// The configuration of a provider that an object was last applied with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProviderRef {
    /// The module that has its `provider` block.
    pub modules: Vec<String>,
    /// `HOST/NAMESPACE/TYPE`.
    pub source: String,
    pub alias: Option<String>,
    pub key: Option<Key>,
}

impl Key {
    /// As an id has it. Quotes tell a name of digits from a position.
    pub fn in_id(&self) -> String {
        let name = match self {
            Self::Index(index) => return index.to_string(),
            Self::Name(name) if name.bytes().all(|it| it.is_ascii_digit()) => {
                return format!("'{name}'");
            }
            Self::Name(name) => name,
        };
        let mut escaped = String::new();
        for mark in name.chars() {
            if mark.is_control() || mark.is_whitespace() || "#/%[]'".contains(mark) {
                escaped.extend(mark.to_string().bytes().map(|byte| format!("%{byte:02X}")));
            } else {
                escaped.push(mark);
            }
        }
        escaped
    }

    fn from_id(text: &str) -> Option<Self> {
        if let Some(index) = text.parse().ok().map(Self::Index).filter(|it| it.in_id() == text) {
            return Some(index);
        }
        let mut pieces = text.trim_matches('\'').split('%');
        let mut bytes = pieces.next()?.as_bytes().to_vec();
        for piece in pieces {
            let (code, rest) = piece.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(code, 16).ok()?);
            bytes.extend(rest.as_bytes());
        }
        String::from_utf8(bytes).ok().map(Self::Name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => {
                let quoted = crate::Json::from(name.as_str()).to_string();
                write!(f, "[{}]", quoted.replace("${", "$${").replace("%{", "%%{"))
            }
        }
    }
}

impl Address {
    pub fn of(resource: &Resource, instance: &Instance) -> Result<Self> {
        let (modules, rest) = modules(&resource.module);
        if !rest.is_empty() || !is_name(&resource.type_name) || !is_name(&resource.name) {
            let Resource { module, type_name, name, .. } = resource;
            return Err(Error::new(format!(
                "{:?} is no address",
                format!("{module} {type_name}.{name}").trim()
            ))
            .help("take the state from `terraform state pull` again"));
        }
        Ok(Self {
            modules,
            mode: resource.mode,
            type_name: resource.type_name.clone(),
            name: resource.name.clone(),
            key: instance.index_key.clone(),
        })
    }

    /// The address of a managed resource with this id. Any id has one, but two may have the same.
    pub fn from_id(id: &str, type_name: &str) -> Self {
        let (outer, last) = id.rsplit_once('/').unwrap_or(("", id));
        let last = last.strip_prefix(type_name).and_then(|it| it.strip_prefix('.')).unwrap_or(last);
        let (name, key) = segment(last);
        let modules = outer.split('/').filter(|it| !it.is_empty()).map(segment).collect();
        Self { modules, mode: Mode::Managed, type_name: type_name.to_owned(), name, key }
    }

    pub fn id(&self) -> String {
        let keyed = |name: &str, key: &Option<Key>| match key {
            Some(key) => format!("{name}[{}]", key.in_id()),
            None => name.to_owned(),
        };
        let outer = self.modules.iter().map(|(name, key)| keyed(name, key));
        outer.chain([keyed(&self.local(), &self.key)]).collect::<Vec<_>>().join("/")
    }

    /// How its own module refers to its block.
    pub fn local(&self) -> String {
        let data = if self.mode == Mode::Data { "data." } else { "" };
        format!("{data}{}.{}", self.type_name, self.name)
    }

    /// The address of its block, with no keys, as `dependencies` has it.
    pub fn block(&self) -> String {
        let outer: String =
            self.modules.iter().map(|(name, _)| format!("module.{name}.")).collect();
        outer + &self.local()
    }

    /// The `module` of its resource in state.
    pub fn module(&self) -> String {
        let each = self.modules.iter().map(|(name, key)| match key {
            Some(key) => format!("module.{name}{key}"),
            None => format!("module.{name}"),
        });
        each.collect::<Vec<_>>().join(".")
    }

    /// Whether `typed` names it, its block or a module around it.
    pub fn is_within(&self, typed: &str) -> bool {
        [self.to_string(), self.block()].iter().any(|own| {
            own.strip_prefix(typed)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.modules.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.module(), self.local())?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

impl ProviderRef {
    pub fn of(resource: &Resource, instance: &Instance) -> Result<Self> {
        let text =
            if instance.provider.is_empty() { &resource.provider } else { &instance.provider };
        Self::parse(text).ok_or_else(|| {
            Error::new(format!("{text:?} does not name a provider as Terraform 0.13 and later do"))
                .help("upgrade the state with `terraform state replace-provider`")
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let (modules, rest) = modules(text);
        let (Some(Key::Name(source)), rest) = key(rest.strip_prefix("provider")?) else {
            return None;
        };
        let (alias, rest) = name(rest.strip_prefix('.').unwrap_or(rest));
        let (key, rest) = key(rest);
        rest.is_empty().then(|| Self {
            modules: modules.into_iter().map(|(name, _)| name).collect(),
            source,
            alias: Some(alias.to_owned()).filter(|alias| !alias.is_empty()),
            key,
        })
    }

    /// What `stack.provider_as` calls it, unless it is the root's own.
    pub fn kyku_alias(&self) -> Option<String> {
        let key = self.key.as_ref().map(|key| legal(&key.in_id()));
        let words: Vec<_> = self.modules.iter().chain(&self.alias).chain(&key).cloned().collect();
        Some(words.join("-")).filter(|alias| !alias.is_empty())
    }

    /// How state names the provider at `source`, which Kyku has under this alias.
    pub fn written(source: &str, alias: Option<&str>) -> String {
        let alias = alias.map(|alias| format!(".{}", legal(alias))).unwrap_or_default();
        format!("provider{}{alias}", Key::Name(source.to_owned()))
    }
}

/// The `module.NAME[KEY]` that `text` starts with, and what follows them.
fn modules(mut text: &str) -> (Vec<(String, Option<Key>)>, &str) {
    let mut modules = Vec::new();
    while let Some((module, rest)) =
        text.strip_prefix("module.").map(name).filter(|it| is_name(it.0))
    {
        let (key, rest) = key(rest);
        modules.push((module.to_owned(), key));
        text = rest.strip_prefix('.').unwrap_or(rest);
    }
    (modules, text)
}

fn name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|mark| !is_in_name(mark)).unwrap_or(text.len()))
}

fn key(text: &str) -> (Option<Key>, &str) {
    let read = || {
        let inner = text.strip_prefix('[')?;
        let mut keys = serde_json::Deserializer::from_str(inner).into_iter::<Key>();
        let key = match keys.next()?.ok()? {
            Key::Name(name) => Key::Name(name.replace("$${", "${").replace("%%{", "%{")),
            index => index,
        };
        Some((key, inner.get(keys.byte_offset()..)?.strip_prefix(']')?))
    };
    read().map_or((None, text), |(key, rest)| (Some(key), rest))
}

/// One piece of an id, as a name and a key.
fn segment(text: &str) -> (String, Option<Key>) {
    let keyed = text.strip_suffix(']').and_then(|text| text.split_once('['));
    match keyed.and_then(|(name, key)| Some((name, Key::from_id(key)?))) {
        Some((name, key)) => (legal(name), Some(key)),
        None => (legal(text), None),
    }
}

fn starts_name(mark: char) -> bool {
    mark.is_alphabetic() || mark == '_'
}

fn is_in_name(mark: char) -> bool {
    mark.is_alphanumeric() || "_-".contains(mark)
}

fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(is_in_name)
}

fn legal(text: &str) -> String {
    let name = text.replace(|mark| !is_in_name(mark), "_");
    if name.starts_with(starts_name) { name } else { format!("_{name}") }
}

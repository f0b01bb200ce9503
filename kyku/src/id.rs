//! Names that are parsed once and then trusted.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use crate::{Error, Result};

const MAX_ID_CHARS: usize = 255;
const MAX_ENV_CHARS: usize = 32;

/// A resource's key in state. Inside a module it has the module's id in front: `web/vm-0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(Arc<str>);

impl ResourceId {
    /// Checks that `text` can be an id: up to 255 characters, with no space, `#` or empty segment.
    pub fn parse(text: &str) -> Result<Self> {
        let fault = if text.split('/').any(str::is_empty) {
            "is empty, or has a `/` with nothing beside it"
        } else if text.chars().count() > MAX_ID_CHARS {
            "is longer than 255 characters"
        } else if text.chars().any(|c| c.is_control() || c.is_whitespace() || c == '#') {
            "has a space, a `#` or a control character"
        } else {
            return Ok(Self(text.into()));
        };
        Err(Error::new(format!("the id {text:?} {fault}"))
            .help("use a short name, such as \"vm-web-0\""))
    }

    /// Stands in for an id that was refused, so that the rest of the stack is still checked.
    pub(crate) fn invalid() -> Self {
        Self("(invalid id)".into())
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is `outer`, or lies inside the module of that id.
    pub fn is_within(&self, outer: &str) -> bool {
        self.0.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl Borrow<str> for ResourceId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One part of a resource. It prints as `id` for the main part, and `id#part` for the others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// The resource.
    pub resource: ResourceId,
    /// The part's name; `None` for the main one.
    pub part: Option<Arc<str>>,
}

impl Address {
    /// The main part of `resource`.
    pub fn main(resource: &ResourceId) -> Self {
        Self { resource: resource.clone(), part: None }
    }

    /// A named part of `resource`.
    pub fn part(resource: &ResourceId, name: &str) -> Self {
        Self { resource: resource.clone(), part: Some(name.into()) }
    }

    /// Reads the printed form.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(match text.split_once('#') {
            Some((resource, part)) => Self::part(&ResourceId::parse(resource)?, part),
            None => Self::main(&ResourceId::parse(text)?),
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.part {
            Some(part) => write!(f, "{}#{part}", self.resource),
            None => write!(f, "{}", self.resource),
        }
    }
}

/// The name of an environment, safe to put in a file name and in a cloud's names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnvName(String);

impl EnvName {
    /// Accepts lower-case letters, digits, `-` and `_`. Capitals are refused because `Prod` and
    /// `prod` would share one state file on some file systems and not on others.
    pub fn parse(text: &str) -> Result<Self> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if text.starts_with(plain)
            && text.len() <= MAX_ENV_CHARS
            && text.chars().all(|c| plain(c) || c == '-' || c == '_')
        {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::new(format!("the environment {text:?} is not a plain name"))
            .help("use up to 32 lower-case letters, digits, `-` and `_`, such as `--env prod`"))
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is the environment used without `--env`.
    pub fn is_default(&self) -> bool {
        self.0 == "default"
    }
}

impl Default for EnvName {
    fn default() -> Self {
        Self("default".to_owned())
    }
}

impl fmt::Display for EnvName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

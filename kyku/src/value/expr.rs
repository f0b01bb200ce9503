//! The leaves that the engine fills in.

use std::fmt;
use std::sync::Arc;

use crate::id::Address;
use crate::path::Segment;
use crate::{Json, ResourceId, Result, Value};

/// A leaf of a [`Value`] that is known only when planning or applying.
#[derive(Clone)]
pub struct Deferred(pub(crate) Arc<Expr>);

impl Deferred {
    #[doc(hidden)]
    pub fn expr(&self) -> &Expr {
        &self.0
    }
}

impl fmt::Debug for Deferred {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.expr() {
            Expr::Output { resource, name } => write!(f, "<{resource}.{name}>"),
            Expr::Attribute { part, name } => write!(f, "<{part}.{name}>"),
            Expr::Foreign { source, name } => write!(f, "<{name} of {}>", source.state_dir),
            Expr::Env(_) | Expr::Stored(_) | Expr::Generated { .. } | Expr::Secret(_) => {
                f.write_str("<secret>")
            }
            Expr::Derived { .. }
            | Expr::Select { .. }
            | Expr::Template(_)
            | Expr::Chosen { .. } => f.write_str("<derived>"),
            Expr::Plain(inner) | Expr::Cluster(inner) => inner.fmt(f),
            Expr::Pinned { resolved, .. } => write!(f, "<pinned {resolved:?}>"),
            Expr::Name(name) => write!(f, "<name {:?}>", name.plain),
        }
    }
}

type Function = Box<dyn Fn(&Json) -> Result<Json> + Send + Sync>;

/// How a deferred leaf is computed.
#[allow(missing_docs)]
pub enum Expr {
    /// An output of a resource, which its provider defines when lowering it.
    Output { resource: ResourceId, name: String },
    /// What the cloud said about one part.
    Attribute { part: Address, name: &'static str },
    /// An output of another stack.
    Foreign { source: Source, name: String },
    /// A secret from an environment variable.
    Env(String),
    /// A secret that `secret set` put in state.
    Stored(String),
    /// A secret that is made once and kept in state.
    Generated { key: String, version: u32 },
    /// A value that must stay hidden.
    Secret(Value),
    /// A pure function of a value.
    Derived { input: Value, function: Function },
    /// One entry or item of a value, which is known and plain as soon as that part of it is.
    Select { input: Value, segment: Segment },
    /// Pieces joined as text.
    Template(Vec<Value>),
    /// See [`Value::pinned`].
    Pinned { slot: &'static str, declared: String, resolved: String },
    /// See [`Value::chosen`].
    Chosen { slot: &'static str, declared: String, pick: Value, among: Value },
    /// A value that its name does not make a secret.
    Plain(Value),
    /// A [`ClusterConnection`](crate::provider::ClusterConnection).
    Cluster(Value),
    /// A name that the user left to Kyku.
    Name(DefaultName),
}

impl Expr {
    /// The values that it is made from, other than the outputs of resources.
    pub fn inputs(&self) -> Vec<&Value> {
        match self {
            Self::Secret(inner)
            | Self::Plain(inner)
            | Self::Cluster(inner)
            | Self::Select { input: inner, .. }
            | Self::Derived { input: inner, .. } => vec![inner],
            Self::Template(pieces) => pieces.iter().collect(),
            Self::Chosen { pick, among, .. } => vec![pick, among],
            Self::Output { .. }
            | Self::Attribute { .. }
            | Self::Foreign { .. }
            | Self::Env(_)
            | Self::Stored(_)
            | Self::Generated { .. }
            | Self::Pinned { .. }
            | Self::Name(_) => Vec::new(),
        }
    }

    /// Whether its value is a secret, whatever it is made from.
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Secret(_) | Self::Env(_) | Self::Stored(_) | Self::Generated { .. })
    }

    /// How a known value reads inside a template.
    pub fn text_of(json: &Json) -> String {
        text_of(json)
    }
}

/// Where another stack's state is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// Its directory or bucket.
    pub state_dir: String,
    /// Its environment.
    pub env: String,
    /// The variable that holds its passphrase, if that is not ours.
    pub passphrase_variable: Option<String>,
    /// Whether `state_dir` is the file of a Terraform state instead.
    pub is_terraform: bool,
}

/// A default name. It is chosen when the part is created, and then kept.
pub struct DefaultName {
    /// The name without a random suffix.
    pub plain: String,
    /// What goes in front of a random suffix of [`Self::SUFFIX_CHARS`] characters.
    pub stem: String,
    /// Whether it always takes the suffix, as names shared with other customers must.
    pub always_random: bool,
}

impl DefaultName {
    /// The length of a random suffix.
    pub const SUFFIX_CHARS: usize = 6;
}

pub(crate) fn text_of(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

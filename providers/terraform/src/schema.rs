//! What a provider says of its types. The generator reads it from the binary, and a stack from the
//! generated code.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

/// All that a provider offers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProviderSchema {
    pub settings: Schema,
    pub resources: BTreeMap<String, Schema>,
    pub data_sources: BTreeMap<String, Schema>,
    pub capabilities: Capabilities,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// It wants to plan a delete before it makes one.
    pub plans_deletes: bool,
    /// It works without having been asked for its schema.
    pub is_schema_call_optional: bool,
}

/// One resource, one data source, or the provider's settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// Terraform's name for it, with no `data.` in front.
    pub name: String,
    pub is_data_source: bool,
    pub version: i64,
    /// The version of its identity's schema, if its objects have an identity.
    pub identity_version: Option<i64>,
    pub block: Arc<Block>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    /// Attributes and nested blocks alike.
    pub fields: BTreeMap<String, Field>,
    pub prose: Prose,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub content: Content,
    /// A nested block is required if it needs an item, and optional otherwise.
    pub is_required: bool,
    pub is_optional: bool,
    pub is_computed: bool,
    pub is_sensitive: bool,
    pub is_write_only: bool,
    pub prose: Prose,
}

/// What is said to people. Only the generator needs it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prose {
    pub description: String,
    /// Why it is deprecated, if it is. The reason may be empty.
    pub deprecation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// An attribute of this type.
    Typed(Type),
    /// An attribute with attributes of its own, which protocol 6 added. It can be null.
    Attributes(Nesting, Arc<Block>),
    /// Nested blocks. Where there are none, the list, set or map is empty and not null. A
    /// `max_items` of zero is no limit.
    Blocks { nesting: Nesting, block: Arc<Block>, min_items: u64, max_items: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nesting {
    Single,
    /// Like `Single`, but an absent one is an object of nulls.
    Group,
    List,
    Set,
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    String,
    Number,
    Bool,
    /// Each value carries its own type.
    Dynamic,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Object(Arc<BTreeMap<String, Type>>),
    Tuple(Arc<[Type]>),
}

/// A schema in generated code, which is built when it is first used. Each `Kind` points to one.
#[derive(Debug)]
pub struct Table(LazyLock<Schema>);

impl Table {
    pub const fn new(build: fn() -> Schema) -> Self {
        Self(LazyLock::new(build))
    }

    pub fn schema(&self) -> &Schema {
        &self.0
    }
}

/// The provider that some code was generated from.
#[derive(Debug)]
pub struct Origin {
    /// `HOST/NAMESPACE/TYPE`, as `kyku.lock` has it.
    pub address: &'static str,
    pub version: &'static str,
    pub capabilities: Capabilities,
    pub settings: &'static Table,
    /// The text of the crate's `kyku.lock` when it was built.
    pub lock: &'static str,
}

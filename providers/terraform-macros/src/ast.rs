//! What a generated file declares.

use std::collections::BTreeMap;

use proc_macro2::Ident;
use syn::Expr;

pub(crate) struct File {
    pub address: String,
    pub version: String,
    pub plans_deletes: bool,
    pub is_schema_call_optional: bool,
    /// The text of `kyku.lock`.
    pub lock: Expr,
    pub provider: Type,
    pub types: Vec<Type>,
}

/// The provider's settings, a resource or a data source.
pub(crate) struct Type {
    pub role: Role,
    /// Terraform's name for it.
    pub name: String,
    /// The module that holds its blocks.
    pub module: Ident,
    pub version: i64,
    pub identity_version: Option<i64>,
    /// Itself, and then each distinct shape inside it.
    pub blocks: Vec<Block>,
    /// Where in `blocks` each inner one is, by its name.
    pub positions: BTreeMap<String, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Provider,
    Resource,
    DataSource,
}

pub(crate) struct Block {
    pub ident: Ident,
    pub prose: Prose,
    pub fields: Vec<Field>,
}

pub(crate) struct Field {
    /// Terraform's name for it.
    pub name: String,
    pub ident: Ident,
    pub form: Form,
    pub flags: Flags,
    pub prose: Prose,
}

#[derive(Default)]
pub(crate) struct Flags {
    pub is_required: bool,
    pub is_optional: bool,
    pub is_computed: bool,
    pub is_sensitive: bool,
    pub is_write_only: bool,
}

/// A stranger's text, as it was written.
#[derive(Default)]
pub(crate) struct Prose {
    pub description: String,
    pub deprecation: Option<String>,
}

pub(crate) enum Form {
    String,
    Number,
    Bool,
    Dynamic,
    List(Box<Form>),
    Set(Box<Form>),
    Map(Box<Form>),
    Tuple(Vec<Form>),
    Object(Ident),
    Attributes(Nesting, Ident),
    Blocks { nesting: Nesting, block: Ident, min_items: u64, max_items: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nesting {
    Single,
    Group,
    List,
    Set,
    Map,
}

/// A value as users write and read it, which tells fewer things apart than its [`Form`].
pub(crate) enum View<'a> {
    Text,
    Number,
    Bool,
    Any,
    List(Box<View<'a>>),
    Map(Box<View<'a>>),
    Block(&'a Ident),
}

impl Type {
    pub fn root(&self) -> &Block {
        &self.blocks[0]
    }

    /// The position of an inner block. Each name that a field uses was checked to have one.
    pub fn position(&self, block: &Ident) -> usize {
        self.positions[&block.to_string()]
    }

    /// For each block, whether users reach it through fields that pass `test`.
    pub fn reached(&self, test: impl Fn(&Field) -> bool) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(position) = open.pop() {
            if !std::mem::replace(&mut reached[position], true) {
                let fields = self.blocks[position].fields.iter().filter(|field| test(field));
                let inner = fields.filter_map(|field| field.form.view().block());
                open.extend(inner.map(|block| self.position(block)));
            }
        }
        reached
    }
}

impl Field {
    pub fn is_argument(&self) -> bool {
        self.flags.is_required || self.flags.is_optional
    }

    /// A write-only argument is never stored, so nothing can read it.
    pub fn is_output(&self) -> bool {
        !self.flags.is_write_only
    }
}

impl Form {
    /// Whether it is a list of at most one block, which users see with no list around it.
    pub fn is_single(&self) -> bool {
        matches!(self, Self::Blocks { nesting: Nesting::List | Nesting::Set, max_items: 1, .. })
    }

    pub fn view(&self) -> View<'_> {
        match self {
            Self::String => View::Text,
            Self::Number => View::Number,
            Self::Bool => View::Bool,
            Self::Dynamic => View::Any,
            Self::Tuple(_) => View::List(Box::new(View::Any)),
            Self::List(item) | Self::Set(item) => View::List(Box::new(item.view())),
            Self::Map(entry) => View::Map(Box::new(entry.view())),
            Self::Object(block) => View::Block(block),
            Self::Blocks { block, .. } if self.is_single() => View::Block(block),
            Self::Attributes(nesting, block) | Self::Blocks { nesting, block, .. } => match nesting
            {
                Nesting::Single | Nesting::Group => View::Block(block),
                Nesting::List | Nesting::Set => View::List(Box::new(View::Block(block))),
                Nesting::Map => View::Map(Box::new(View::Block(block))),
            },
        }
    }

    /// The blocks that it names.
    pub fn blocks(&self) -> Vec<&Ident> {
        match self {
            Self::String | Self::Number | Self::Bool | Self::Dynamic => Vec::new(),
            Self::List(inner) | Self::Set(inner) | Self::Map(inner) => inner.blocks(),
            Self::Tuple(items) => items.iter().flat_map(Self::blocks).collect(),
            Self::Object(block) | Self::Attributes(_, block) | Self::Blocks { block, .. } => {
                vec![block]
            }
        }
    }
}

impl<'a> View<'a> {
    /// The block at the bottom of its lists and maps, if that is one.
    pub fn block(&self) -> Option<&'a Ident> {
        match self {
            Self::List(inner) | Self::Map(inner) => inner.block(),
            Self::Block(block) => Some(block),
            Self::Text | Self::Number | Self::Bool | Self::Any => None,
        }
    }
}

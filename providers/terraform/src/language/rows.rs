//! A schema as constants, which cost rustc little and a stack nothing until it is used.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::schema::{Block, Content, Field, Nesting, Prose, Schema, Type};

/// A field's name and form, and whether it is required, optional, computed, sensitive and write-only.
type Row = (&'static str, Form, [bool; 5]);

pub struct Rows {
    pub name: &'static str,
    pub is_data_source: bool,
    pub version: i64,
    pub identity_version: Option<i64>,
    /// The outermost first. A form names a block by its position, which is always a later one.
    pub blocks: &'static [&'static [Row]],
}

pub enum Form {
    String,
    Number,
    Bool,
    Dynamic,
    List(&'static Form),
    Set(&'static Form),
    Map(&'static Form),
    Tuple(&'static [Form]),
    Object(usize),
    Attributes(Nesting, usize),
    /// With its least and its greatest number of items.
    Blocks(Nesting, usize, u64, u64),
}

impl Rows {
    /// Each block is built once, and shared by all that hold it.
    pub fn schema(&self) -> Schema {
        let mut built = Built::default();
        for (position, rows) in self.blocks.iter().enumerate().rev() {
            let fields = rows.iter().map(|row| (row.0.to_owned(), built.field(row))).collect();
            built.0.insert(position, Arc::new(Block { fields, prose: Prose::default() }));
        }
        Schema {
            name: self.name.to_owned(),
            is_data_source: self.is_data_source,
            version: self.version,
            identity_version: self.identity_version,
            block: built.block(0),
        }
    }
}

#[derive(Default)]
struct Built(BTreeMap<usize, Arc<Block>>);

impl Built {
    fn block(&self, position: usize) -> Arc<Block> {
        self.0.get(&position).cloned().unwrap_or_default()
    }

    fn field(&self, (_, form, flags): &Row) -> Field {
        let [is_required, is_optional, is_computed, is_sensitive, is_write_only] = *flags;
        let content = match *form {
            Form::Attributes(nesting, block) => Content::Attributes(nesting, self.block(block)),
            Form::Blocks(nesting, block, min_items, max_items) => {
                Content::Blocks { nesting, block: self.block(block), min_items, max_items }
            }
            _ => Content::Typed(self.type_of(form)),
        };
        let prose = Prose::default();
        Field { content, is_required, is_optional, is_computed, is_sensitive, is_write_only, prose }
    }

    fn type_of(&self, form: &Form) -> Type {
        match form {
            Form::String => Type::String,
            Form::Number => Type::Number,
            Form::Bool => Type::Bool,
            Form::List(item) => Type::List(Arc::new(self.type_of(item))),
            Form::Set(item) => Type::Set(Arc::new(self.type_of(item))),
            Form::Map(entry) => Type::Map(Arc::new(self.type_of(entry))),
            Form::Tuple(items) => Type::Tuple(items.iter().map(|it| self.type_of(it)).collect()),
            Form::Object(position) => {
                let block = self.block(*position);
                let types = block.fields.iter().filter_map(|(name, field)| match &field.content {
                    Content::Typed(of) => Some((name.clone(), of.clone())),
                    Content::Attributes(..) | Content::Blocks { .. } => None,
                });
                Type::Object(Arc::new(types.collect()))
            }
            // No type holds nested attributes or blocks: only a field does.
            Form::Dynamic | Form::Attributes(..) | Form::Blocks(..) => Type::Dynamic,
        }
    }
}

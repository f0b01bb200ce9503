//! What a generated table tells the engine with no process to ask.

mod fill;
#[cfg(test)]
mod tests;

use std::any::Any;

use kyku::data::Data;
use kyku::provider::plugin::{Shape, Slot};
use kyku::provider::{KeyPath, Kind, Segment};
use kyku::{Error, Result};

use crate::schema::{Block, Schema, Table};
use crate::value::Layout;

impl Shape for Table {
    fn slot(&self, path: &KeyPath) -> Slot {
        slot(&self.schema().block, path.segments())
    }

    fn names(&self) -> Vec<&str> {
        self.schema().block.fields.keys().map(String::as_str).collect()
    }

    fn expected(&self, config: &Data) -> Data {
        fill::expected(&self.schema().block, config)
    }

    fn simulated(&self, config: &Data, seed: &str) -> Data {
        fill::simulated(&self.schema().block, config, seed)
    }
}

/// The schema that a generated kind points to.
pub fn schema_of(kind: &'static Kind) -> Result<&'static Schema> {
    let table = kind.shape.and_then(|shape| (shape as &dyn Any).downcast_ref::<Table>());
    table
        .map(Table::schema)
        .ok_or_else(|| Error::new(format!("`{}` is no type of a Terraform provider", kind.name)))
}

/// What the schema says of a place. One that it lacks is like one in a dynamic value.
pub fn slot(block: &Block, path: &[Segment]) -> Slot {
    let mut slot = Slot::default();
    let mut layout = Layout::from(block);
    for segment in path {
        let inner = match segment {
            Segment::Key(key) => {
                let field = layout.field(key);
                slot.is_single = field.is_some_and(|field| field.is_list_of_one());
                if let Some(field) = field {
                    slot.is_sensitive |= field.is_sensitive;
                    slot.is_write_only |= field.is_write_only;
                    slot.is_computed_only |= field.is_set_by_provider_only();
                }
                let inner = field.map(Layout::from).or_else(|| layout.get(key));
                slot.is_named_by_schema = inner.is_some() && matches!(layout, Layout::Object(_));
                inner
            }
            Segment::Index(index) => {
                slot.is_single = false;
                layout.item(*index)
            }
        };
        layout = inner.unwrap_or(Layout::Dynamic);
    }
    slot.is_set = matches!(layout, Layout::Set(_));
    slot
}

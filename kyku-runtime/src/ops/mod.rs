//! The commands, without their printing.

pub mod apply;
pub mod edit;
pub mod import;
mod load;
pub mod plan;
pub mod saved;
pub mod schema;

pub use load::{Key, Loaded, load, locked};

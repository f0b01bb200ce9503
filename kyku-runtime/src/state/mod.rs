//! What Kyku remembers between runs, and where.

pub mod format;
pub mod journal;
pub mod lock;
mod model;
pub mod store;

pub use model::{
    AccountRecord, Generated, LostCreate, Pin, Pins, Record, Retained, State, Status, current_of,
    is_superseded,
};

//! What Kyku remembers between runs, and where.

pub mod format;
pub mod journal;
mod ledger;
pub mod lock;
mod model;
mod record;
pub mod store;

pub use ledger::Ledger;
pub use model::{AccountRecord, Generated, LostCreate, Retained, State, Stored};
pub use record::{Outlines, Pin, Pins, Record, SecretPaths, Status, Triggers};

//! The commands, without their printing.

pub mod apply;
mod check;
mod conclude;
pub mod edit;
pub mod import;
pub mod keys;
mod load;
mod locked;
#[cfg(test)]
mod model;
mod moves;
pub mod output;
mod owner;
pub mod plan;
pub mod refresh;
pub mod schema;
mod secrets;
pub mod stored;
mod takeovers;
pub mod terraform;
#[cfg(test)]
mod tests;

pub use load::{Loaded, Unlock, conceal_stored, load};
pub use locked::locked;

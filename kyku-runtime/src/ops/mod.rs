//! The commands, without their printing.

pub mod apply;
mod check;
mod conclude;
pub mod edit;
pub mod import;
mod load;
#[cfg(test)]
mod model;
mod moves;
mod owner;
pub mod plan;
pub mod refresh;
pub mod schema;
mod secrets;
#[cfg(test)]
mod tests;

pub use load::{Loaded, Unlock, conceal_stored, load, locked};

//! All that is printed. Nothing else in the crate writes to a terminal.

pub mod applied;
pub mod graph;
pub mod import;
pub mod log;
pub mod markdown;
pub mod plan;
pub mod progress;
pub mod schema;
mod shell;
mod text;

pub use shell::Shell;
pub use text::{Text, count, value};

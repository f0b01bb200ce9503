//! Kyku's planner, executor, encrypted state and command line.
//!
//! An infra crate's `main` hands [`main`] a closure that declares the stack, and so becomes the
//! command line for it. [`testing`] plans and applies such a closure under `cargo test`, and an
//! [`Engine`] does so for real, from any program.
//!
//! ```no_run
//! use kyku::prelude::*;
//!
//! fn main() -> std::process::ExitCode {
//!     kyku_runtime::main(|stack| stack.output("password", Secret::generate("password")))
//! }
//! ```

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used))]

mod attributes;
mod cli;
mod clock;
mod cloud;
mod concurrent;
mod context;
mod crypto;
mod diff;
mod driver;
pub mod engine;
mod errors;
mod eval;
mod event;
mod execute;
#[cfg(test)]
mod fixture;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod holders;
mod keys;
#[cfg(test)]
mod layers;
mod log;
mod observed;
mod ops;
mod plan;
mod program;
mod record_key;
mod refresh;
mod report;
mod runner;
mod saved;
mod shaped;
mod state;
mod stop;
pub mod testing;
mod ui;
mod validate;
mod variables;

use std::process::ExitCode;

pub use engine::Engine;
use kyku::{Stack, data};

/// Runs the command line of the stack that `declare` declares.
///
/// The closure only declares: it calls no cloud. It returns `()` or `kyku::Result<()>`.
pub fn main<R: Declared>(declare: impl FnOnce(&Stack) -> R) -> ExitCode {
    cli::main(Box::new(|stack| declare(stack).into_result()))
}

/// What a stack's closure may return: `()` or `kyku::Result<()>`.
#[diagnostic::on_unimplemented(
    message = "a stack's closure returns `()` or `kyku::Result<()>`, not `{Self}`",
    note = "put a `;` after its last declaration"
)]
pub trait Declared {
    #[doc(hidden)]
    fn into_result(self) -> kyku::Result<()>;
}

impl Declared for () {
    fn into_result(self) -> kyku::Result<()> {
        Ok(())
    }
}

impl Declared for kyku::Result<()> {
    fn into_result(self) -> Self {
        self
    }
}

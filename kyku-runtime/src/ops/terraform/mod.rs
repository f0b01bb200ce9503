//! Moving objects out of Terraform's state, and back. Neither way starts a provider or asks a cloud.

mod export;
mod import;

pub use export::export;
pub use import::{Taken, import};
use kyku::provider::plugin::Tfstate;

use crate::program::Program;

/// The provider with this key, if it is one of Terraform's.
fn tfstate_of<'a>(program: &'a Program, provider: &str) -> Option<&'a dyn Tfstate> {
    program.provider(provider)?.provider.plugin()?.tfstate()
}

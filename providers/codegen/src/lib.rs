//! Turns the clouds' API descriptions into Kyku's typed `custom_config` structs.
//!
//! A reader per format fills one neutral model. The ledger adds the keys that earlier descriptions
//! had, each provider's `owned.toml` tailors the result, and one emitter writes the Rust.

mod emit;
mod ledger;
mod manifest;
mod model;
mod output;
mod read;
mod specs;
mod tailor;
mod wire;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ledger::Ledger;
use manifest::Manifest;
pub use output::{Stale, stale, write};
pub use specs::Specs;

/// A result whose error is a message for the person who runs the generator.
pub type Result<T> = std::result::Result<T, String>;

/// File contents, by path inside a provider's crate.
pub type Files = BTreeMap<PathBuf, String>;

/// The file that says what to generate for a provider.
pub const MANIFEST: &str = "owned.toml";

/// Everything that is generated for the provider whose crate is at `dir`.
pub fn generate(specs: &Specs, dir: &Path) -> Result<Files> {
    let manifest = Manifest::read(&dir.join(MANIFEST))?;
    let mut ledger = Ledger::open(specs, &dir.join(ledger::FILE))?;
    let resources = tailor::resources(&manifest, &mut ledger)
        .map_err(|error| format!("{}: {error}", dir.join(MANIFEST).display()))?;
    let mut files = emit::files(&manifest, &resources, ledger.objects())?;
    files.insert(ledger::FILE.into(), ledger.to_text()?);
    if dir.join(wire::OPERATIONS).is_file() {
        files.extend(wire::files(specs, dir)?);
    }
    Ok(files)
}

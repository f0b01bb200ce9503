//! The environment variables that a stack takes secrets from. They are read here alone.

use std::collections::BTreeMap;

use crate::crypto::mask;
use crate::program::Program;

/// Those that are set, and not empty.
pub fn read(program: &Program) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for name in program.all_needs().flat_map(|needs| &needs.variables) {
        if let Some(text) = std::env::var(name).ok().filter(|text| !text.is_empty()) {
            mask::remember_strong(&text);
            variables.insert(name.clone(), text);
        }
    }
    variables
}

//! Stacks of Terraform providers.

mod language;
mod providers;

use super::Entry;

pub const STACKS: &[Entry] = &[
    ("terraform/declared-database", language::database),
    ("terraform/declared-blocks", language::blocks),
];

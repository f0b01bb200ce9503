//! Stacks of Terraform providers.

mod language;
mod manual;
mod providers;

use super::Entry;

pub const STACKS: &[Entry] = &[
    ("terraform/declared-database", language::database),
    ("terraform/declared-blocks", language::blocks),
    ("terraform/readme", manual::readme),
    ("terraform/manual-policy", manual::policy),
];

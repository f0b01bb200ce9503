//! Stacks of Terraform providers.

mod crashes;
pub mod everyday;
mod language;
mod manual;
pub mod oracle;
mod providers;
mod roles;
mod secrets;

use super::Entry;

pub const STACKS: &[Entry] = &[
    ("terraform/crash-network", crashes::network),
    ("terraform/crash-queue", crashes::queue),
    ("terraform/crash-sleep", crashes::sleep),
    ("terraform/crash-timeout", crashes::timeout),
    ("terraform/roles-many", roles::many),
    ("terraform/roles-one", roles::one),
    ("terraform/roles-tenant", roles::tenant),
    ("terraform/secret-parameters", secrets::parameters),
    ("terraform/secret-routes", secrets::routes),
    ("terraform/declared-database", language::database),
    ("terraform/declared-blocks", language::blocks),
    ("terraform/readme", manual::readme),
    ("terraform/manual-policy", manual::policy),
];

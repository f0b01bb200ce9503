//! What the user asks of a plan.

use serde::{Deserialize, Serialize};

use crate::program::{Node, Program};
use crate::record_key::RecordKey;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub destroy: bool,
    pub targets: Vec<String>,
    pub excludes: Vec<String>,
    pub replace: Vec<String>,
}

impl Options {
    pub fn is_partial(&self) -> bool {
        !self.targets.is_empty() || !self.excludes.is_empty()
    }

    pub(super) fn asks_to_replace(&self, program: &Program, node: &Node) -> bool {
        self.replace.iter().any(|name| {
            covers(name, &RecordKey::current(&node.address))
                && (name.contains('#') || program.stands_for_resource(node))
        })
    }
}

/// Whether `name` is the object, its part, its resource, or a module around it.
pub(super) fn covers(name: &str, key: &RecordKey) -> bool {
    key.address.resource.is_within(name)
        || (name.contains('#') && (key.to_string() == name || key.address.to_string() == name))
}

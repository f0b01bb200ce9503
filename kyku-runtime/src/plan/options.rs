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

    /// A resource is replaced through its main part, and its other parts follow as they need to.
    pub(super) fn asks_to_replace(&self, program: &Program, node: &Node) -> bool {
        self.replace.iter().any(|name| {
            let stands_for_resource = node.address.part.is_none()
                || program.owner(node).parts.iter().all(|(address, _)| address.part.is_some());
            covers(name, &RecordKey::current(&node.address))
                && (name.contains('#') || stands_for_resource)
        })
    }
}

/// Whether `name` is the object, its part, its resource, or a module around it.
pub(super) fn covers(name: &str, key: &RecordKey) -> bool {
    key.address.resource.is_within(name)
        || (name.contains('#') && (key.to_string() == name || key.address.to_string() == name))
}

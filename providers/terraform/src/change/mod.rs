//! The client's share of a plan: what is proposed to the provider, and what its answer comes to.
//!
//! These are OpenTofu's rules, since providers are written and tested against them. No I/O.

mod ignored;
mod proposed;
#[cfg(test)]
mod tests;

use kyku::provider::KeyPath;

pub use ignored::{ignore_in_config, ignore_in_plan};
pub use proposed::propose;

use crate::schema::Block;
use crate::shape;
use crate::value::Value;

/// Those of the paths that a provider says take a new object, which do so in this change.
///
/// Providers also name paths that did not change, and name them on a create. A write-only value is
/// null on both sides, so there the provider's word is taken.
pub fn replacing(
    block: &Block,
    prior: &Value,
    planned: &Value,
    mut named: Vec<KeyPath>,
) -> Vec<KeyPath> {
    if prior.is_null() {
        return Vec::new();
    }
    named.retain(|path| {
        let path = path.segments();
        // A prior object holds no unknown, so an unknown always differs from it.
        prior.at(path) != planned.at(path) || shape::slot(block, path).is_write_only
    });
    named.sort();
    named.dedup();
    named
}

//! Compute Engine. One mechanism serves every collection, and a [`Kind`] holds what is peculiar.

mod balancing;
mod catalog;
mod collection;
mod disks;
mod instances;
mod links;
mod networks;
mod operations;

use serde_json::Value;

use crate::fake::cloud::{Answer, Handler};
use crate::fake::world::World;
pub(super) use catalog::{is_down, is_machine_type, seed, zones_of};
pub(super) use instances::{power_off, release};
use links::Place;
pub(super) use links::{key_of, link_to, mark_uses, resolve};

/// What sets one collection apart.
struct Kind {
    collection: &'static str,
    /// As in `compute#network`.
    singular: &'static str,
    /// The fields that no patch or update can change.
    fixed: &'static [&'static str],
    /// Whether it has a `fingerprint`, which a patch or update must carry.
    fingerprinted: bool,
    labels: Labels,
    /// Checks a new or changed object, whose links are already resolved, and fills in defaults.
    complete: fn(&mut World, &Place, &mut Value) -> Answer<()>,
}

#[derive(PartialEq)]
enum Labels {
    None,
    FromCreate,
    /// Those in a create request are dropped.
    OnlyAfterCreate,
}

impl Kind {
    const fn new(collection: &'static str, singular: &'static str) -> Self {
        Self {
            collection,
            singular,
            fixed: &[],
            fingerprinted: false,
            labels: Labels::None,
            complete: |_, _, _| Ok(()),
        }
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        [networks::KINDS, balancing::KINDS, instances::KINDS, disks::KINDS].into_iter().flatten()
    }

    /// The kind of a collection, or of a resource in the description such as `regionUrlMaps`.
    fn named(name: &str) -> Option<&'static Self> {
        let name = name.strip_prefix("region").or(name.strip_prefix("global")).unwrap_or(name);
        Self::all().find(|kind| kind.collection.eq_ignore_ascii_case(name))
    }
}

pub(super) fn route(operation: &str) -> Option<Handler> {
    let operation = operation.strip_prefix("compute.")?;
    let (resource, method) = operation.split_once('.')?;
    let peculiar = [
        balancing::route,
        catalog::route,
        disks::route,
        instances::route,
        networks::route,
        operations::route,
    ];
    let handler = peculiar.iter().find_map(|route| route(operation));
    handler.or_else(|| Kind::named(resource).and_then(|_| collection::route(method)))
}

pub(super) fn derive(world: &World, collection: &str, object: &mut Value) {
    match collection {
        "addresses" => balancing::derive_address(world, object),
        "disks" => object["users"] = links::users(world, object, "instances"),
        "instanceGroups" => balancing::derive_group(world, object),
        "instances" => instances::derive(world, object),
        "networks" => object["subnetworks"] = links::users(world, object, "subnetworks"),
        _ => {}
    }
}

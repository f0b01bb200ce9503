//! Service networking: the one private connection of a network, stored under the network's name.

use serde_json::{Value, json};

use super::GCP_PROJECT_NUMBER;
use super::common::{self, Operation, error, fetch, require, short_name};
use super::compute::{key_of, mark_uses, resolve};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::world::World;

const CONNECTIONS: &str = "connections";
const OPERATIONS: &str = "connectionOperations";

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("servicenetworking.")? {
        "operations.get" => |world, call| {
            common::poll(world, OPERATIONS, &format!("operations/{}", call.param("operationsId")))
        },
        "services.connections.list" => list,
        "services.connections.create" => create,
        "services.connections.patch" => patch,
        "services.connections.deleteConnection" => delete,
        _ => return None,
    })
}

/// Whether a network's connection is ready for use.
pub(super) fn is_connected(world: &World, network: &str) -> bool {
    world.get(CONNECTIONS, network).is_some() && !world.is_busy(CONNECTIONS, network)
}

/// The name of a network, which must be given under the project's number.
fn network_name<'a>(world: &World, link: &'a str) -> Answer<&'a str> {
    require(
        link.starts_with(&format!("projects/{GCP_PROJECT_NUMBER}/global/networks/")),
        "The network must be named by project number",
    )?;
    resolve(world, link)?;
    Ok(short_name(link))
}

fn operation(world: &mut World) -> Operation {
    Operation {
        collection: OPERATIONS,
        record: json!({ "name": format!("operations/pssn.{}", world.next_id()) }),
        ended: json!({ "done": true }),
        failure: json!({ "error": { "code": 13, "message": "An internal error occurred: the operation failed" } }),
    }
}

fn list(world: &mut World, call: &Call) -> Answer {
    let name = network_name(world, call.query("network").unwrap_or_default())?;
    world.poll(CONNECTIONS, name);
    reply(
        200,
        json!({}).merged(
            &json!({ CONNECTIONS: world.get(CONNECTIONS, name).map(|connection| [connection]) }),
        ),
    )
}

fn check_ranges(world: &World, request: &Value) -> Answer<()> {
    let ranges = request["reservedPeeringRanges"].items();
    let is_reserved = |name: &Value| {
        let address = world.get("addresses", key_of(&format!("global/addresses/{}", name.text())));
        address.is_some_and(|it| {
            it["purpose"] == "VPC_PEERING"
                && key_of(it["network"].text()) == key_of(request["network"].text())
        })
    };
    require(
        !ranges.is_empty() && ranges.iter().all(is_reserved),
        "Allocated IP range not found in the network",
    )
}

/// Repeating a create succeeds, but it cannot change the ranges.
fn create(world: &mut World, call: &Call) -> Answer {
    let name = network_name(world, call.body["network"].text())?;
    check_ranges(world, &call.body)?;
    if let Some(existing) = world.get(CONNECTIONS, name) {
        ensure(existing["reservedPeeringRanges"] == call.body["reservedPeeringRanges"], || {
            error(
                400,
                "failedPrecondition",
                "Cannot modify allocated ranges in CreateConnection. Please use UpdateConnection.",
            )
        })?;
    } else {
        let own = json!({ "peering": "servicenetworking-googleapis-com", "service": "services/servicenetworking.googleapis.com" });
        world.insert(CONNECTIONS, name, call.body.clone().merged(&own));
        mark_uses(world, CONNECTIONS, name, json!({ "network": call.body["network"] }));
    }
    operation(world).start(world, subject(CONNECTIONS, name), |_| {})
}

fn patch(world: &mut World, call: &Call) -> Answer {
    let name = network_name(world, call.body["network"].text())?;
    check_ranges(world, &call.body)?;
    let old = fetch(world, CONNECTIONS, name)?;
    let keeps_all = old["reservedPeeringRanges"]
        .items()
        .iter()
        .all(|range| call.body["reservedPeeringRanges"].has(range));
    require(keeps_all || call.query("force") == Some("true"), "Removing a range needs force")?;
    world.edit(CONNECTIONS, name, |connection| {
        connection.copy_from(&call.body, &["reservedPeeringRanges"])
    });
    operation(world).start(world, subject(CONNECTIONS, name), |_| {})
}

/// A connection in use is refused by its operation, not by the call.
fn delete(world: &mut World, call: &Call) -> Answer {
    let name = network_name(world, call.body["consumerNetwork"].text())?.to_owned();
    fetch(world, CONNECTIONS, &name)?;
    let is_inside = |instance: &Value| {
        short_name(instance["settings"]["ipConfiguration"]["privateNetwork"].text()) == name
    };
    let haunted =
        world.database_remains && *world.note(CONNECTIONS, &name, "had a database") == true;
    let in_use = haunted || world.all("sqlInstances").any(is_inside);
    let mut operation = operation(world);
    if in_use {
        let message = "Failed to delete connection; Producer services (e.g. CloudSQL, Cloud Memstore, etc.) are still using this connection.";
        operation.ended["error"] = json!({ "code": 9, "message": message });
    }
    operation.start(world, subject(CONNECTIONS, &name), move |world| {
        if !in_use {
            world.remove(CONNECTIONS, name);
        }
    })
}

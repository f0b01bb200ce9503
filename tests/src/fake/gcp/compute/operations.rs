//! Compute's operations, and the request ids that make its calls idempotent.

use serde_json::{Value, json};

use super::collection;
use super::links::{Place, link_to};
use crate::fake::cloud::{Answer, Call, Handler, reply};
use crate::fake::gcp::common::{self, Operation, not_found, require};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::now;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    let (resource, method) = operation.split_once('.')?;
    Some(match (resource, method) {
        ("globalOperations" | "regionOperations" | "zoneOperations", "get" | "wait") => get,
        ("globalOperations" | "regionOperations" | "zoneOperations", "list") => list,
        _ => return None,
    })
}

/// The operation of an earlier request with the same `requestId`, if there was one.
pub(super) fn replay(world: &World, call: &Call) -> Option<Answer> {
    let id = call.query("requestId")?;
    let is_uuid = id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    if let Err(refusal) = require(
        is_uuid && id.contains(|c| c != '0' && c != '-'),
        "requestId must be a non-zero UUID",
    ) {
        return Some(Err(refusal));
    }
    world
        .find("operations", "clientOperationId", &json!(id))
        .map(|earlier| reply(200, earlier.clone()))
}

/// Starts the operation of a request about the object at `place`.
pub(super) fn start(
    world: &mut World,
    call: &Call,
    place: &Place,
    done: impl FnOnce(&mut World) + Send + 'static,
) -> Answer {
    let id = world.next_id();
    let name = format!("operation-{id}");
    let record = json!({
        "kind": "compute#operation",
        "id": id.to_string(),
        "name": name,
        "selfLink": link_to(&place.beside("operations", &name).key()),
        "operationType": call.operation.rsplit('.').next(),
        "targetLink": link_to(&place.key()),
        "status": "RUNNING",
        "progress": 0,
        "insertTime": now(),
        "startTime": now(),
    });
    let target_id = world.get(&place.collection, place.key()).map(|target| &target["id"]);
    let record = record
        .merged(&json!({ "clientOperationId": call.query("requestId"), "targetId": target_id }))
        .merged(&place.scope_field(world)?);
    let operation = Operation {
        collection: "operations",
        record,
        ended: json!({ "status": "DONE", "progress": 100, "endTime": now() }),
        failure: json!({
            "httpErrorStatusCode": 403,
            "httpErrorMessage": "FORBIDDEN",
            "error": { "errors": [{ "code": "QUOTA_EXCEEDED", "message": "Quota exceeded: the operation failed" }] },
        }),
    };
    operation.start(world, subject(&place.collection, place.key()), done)
}

/// An operation is found only in its own scope. A wait may return early, so it is one more poll.
fn get(world: &mut World, call: &Call) -> Answer {
    let place = Place::of(call);
    let here = world
        .get("operations", &place.name)
        .is_some_and(|operation| place.holds(&operation["selfLink"]));
    if here { common::poll(world, "operations", &place.name) } else { Err(not_found(&place.key())) }
}

fn list(world: &mut World, call: &Call) -> Answer {
    let place = Place::of(call);
    let here: Vec<Value> = world
        .all("operations")
        .filter(|operation| place.holds(&operation["selfLink"]))
        .cloned()
        .collect();
    common::page(world, call, "items", here, collection::PAGE)
}

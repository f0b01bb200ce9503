//! Actions, which report on asynchronous work on Droplets and volumes.

use serde_json::{Value, json};

use super::common::{self, addressed, show, target};
use crate::fake::cloud::{Answer, Call, Handler};
use crate::fake::jobs::{Subject, subject};
use crate::fake::json::{Id, Json};
use crate::fake::values::now;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "actions_list" => common::list,
        "actions_get" | "dropletActions_get" | "volumeActions_get" => get,
        "dropletActions_list" | "volumeActions_list" => list_of_object,
        _ => return None,
    })
}

/// Starts an action on a Droplet or a volume, which also locks `others`, and returns its id.
/// `done` is called if it succeeds.
pub(super) fn start(
    world: &mut World,
    kind: &str,
    (collection, object): (&str, &Value),
    mut others: Vec<Subject>,
    done: impl FnOnce(&mut World) + Send + 'static,
) -> u64 {
    let id = world.next_id();
    let action = json!({
        "id": id,
        "type": kind,
        "status": "in-progress",
        "started_at": now(),
        "completed_at": null,
        "resource_id": object["id"].as_u64(),
        "resource_type": collection.trim_end_matches('s'),
        "region": object["region"],
        "region_slug": object["region"]["slug"],
    });
    world.record("actions", id, action);
    others.extend([subject("actions", id), subject(collection, &object["id"])]);
    let owner = json!(object["id"].key());
    world.set_note("actions", id, "owner", owner);
    world.start(others, move |world, succeeded| {
        if succeeded {
            done(world);
        }
        let status = if succeeded { "completed" } else { "errored" };
        world.edit("actions", id, |action| {
            action.merge(&json!({ "status": status, "completed_at": now() }))
        });
    });
    id
}

fn get(world: &mut World, call: &Call) -> Answer {
    world.poll("actions", call.param("action_id"));
    show(world, 200, "actions", call.param("action_id"))
}

fn list_of_object(world: &mut World, call: &Call) -> Answer {
    addressed(world, call)?;
    let (collection, owner) = target(call);
    world.poll(collection, &owner);
    common::page(world, call, "actions", |id, _| *world.note("actions", id, "owner") == owner)
}

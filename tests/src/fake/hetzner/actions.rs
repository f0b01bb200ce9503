//! Actions, which report on asynchronous work.

use serde_json::{Value, json};

use super::common::{self, addressed, collection, singular, wrapped};
use crate::fake::cloud::{Answer, Call, Handler, reply};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::now;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "get_actions" => get_many,
        "get_action"
        | "get_certificates_action"
        | "get_firewalls_action"
        | "get_load_balancers_action"
        | "get_networks_action"
        | "get_servers_action"
        | "get_volumes_action"
        | "get_zones_action" => get,
        "list_certificate_actions"
        | "list_firewall_actions"
        | "list_load_balancer_actions"
        | "list_network_actions"
        | "list_server_actions"
        | "list_volume_actions"
        | "list_zone_actions" => list_of_object,
        _ => return None,
    })
}

/// Starts an action, which locks `resources` while it runs, and calls `done` if it succeeds.
pub(super) fn start(
    world: &mut World,
    command: &str,
    resources: &[(&str, &Value)],
    done: impl FnOnce(&mut World) + Send + 'static,
) -> Value {
    start_fallible(world, command, resources, |world| {
        done(world);
        None
    })
}

/// As [`start`], for an action whose last step may return an error for it to end in.
pub(super) fn start_fallible(
    world: &mut World,
    command: &str,
    resources: &[(&str, &Value)],
    last_step: impl FnOnce(&mut World) -> Option<Value> + Send + 'static,
) -> Value {
    let id = world.next_id();
    let named = resources.iter().map(|(kind, id)| json!({ "id": id, "type": singular(kind) }));
    let action = json!({
        "id": id,
        "command": command,
        "status": "running",
        "progress": 0,
        "started": now(),
        "finished": null,
        "resources": named.collect::<Value>(),
        "error": null,
    });
    world.record("actions", id, action.clone());
    let subjects = resources.iter().map(|(kind, id)| subject(kind, id));
    world.start(subjects.chain([subject("actions", id)]).collect(), move |world, succeeded| {
        let error = match succeeded {
            true => last_step(world),
            false => Some(json!({ "code": "action_failed", "message": "Action failed" })),
        };
        let mut end = json!({ "status": "success", "progress": 100, "finished": now() });
        if let Some(error) = error {
            end.merge(&json!({ "status": "error", "error": error }));
        }
        world.edit("actions", id, |action| action.merge(&end));
    });
    action
}

fn get(world: &mut World, call: &Call) -> Answer {
    world.poll("actions", call.param("id"));
    reply(200, wrapped(world, "actions", call.param("id"))?)
}

fn get_many(world: &mut World, call: &Call) -> Answer {
    let ids = call.query_all("id");
    ids.iter().for_each(|id| world.poll("actions", id));
    let actions: Vec<_> = ids.iter().filter_map(|id| world.get("actions", id)).collect();
    reply(200, json!({ "actions": actions }))
}

fn list_of_object(world: &mut World, call: &Call) -> Answer {
    let object = addressed(world, call)?;
    world.poll(collection(call), &object["id"]);
    let resource = json!({ "id": object["id"], "type": singular(collection(call)) });
    common::page(world, call, "actions", |action| action["resources"].has(&resource))
}

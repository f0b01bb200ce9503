//! Placement groups. A server's `placement_group` is the one record of its membership.

use serde_json::{Value, json};

use super::common::{self, act, invalid, new_object, refusal, wrapped};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_placement_groups" => common::list,
        "get_placement_group" => common::get,
        "create_placement_group" => create,
        "update_placement_group" => common::update,
        "delete_placement_group" => common::delete,
        "add_server_to_placement_group" => |world, call| {
            act(world, call, |world, server| {
                ensure(server["status"] == "off", || refusal("server_not_stopped"))?;
                ensure(server["placement_group"].is_null(), || {
                    refusal("already_in_placement_group")
                })?;
                server["placement_group"] = named_by(world, &call.body)?;
                Ok(())
            })
        },
        "remove_server_from_placement_group" => |world, call| {
            act(world, call, |_, server| {
                server["placement_group"] = Value::Null;
                Ok(())
            })
        },
        _ => return None,
    })
}

pub(super) fn derive(world: &World, group: &mut Value) {
    let members =
        world.all("servers").filter(|server| server["placement_group"]["id"] == group["id"]);
    group["servers"] = members.map(|server| server["id"].clone()).collect();
}

/// The group that a request names, or null if it names none.
pub(super) fn named_by(world: &World, request: &Value) -> Answer<Value> {
    let Some(id) = request.get("placement_group") else { return Ok(Value::Null) };
    world
        .get("placement_groups", id)
        .cloned()
        .ok_or_else(|| invalid("placement_group", "unknown placement group"))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let group =
        new_object(world, call)?.merged(&json!({ "type": call.body["type"], "servers": [] }));
    world.insert("placement_groups", &group["id"], group.clone());
    reply(201, wrapped(world, "placement_groups", &group["id"])?)
}

//! Primary IPs that were made by themselves. A server's own are kept in the server.

use serde_json::{Value, json};

use super::common::{self, error, invalid, named, new_object, refusal, wrapped};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{public_ipv4, public_ipv6_prefix};
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_primary_ips" => common::list,
        "get_primary_ip" => common::get,
        "create_primary_ip" => create,
        "update_primary_ip" => common::update,
        "delete_primary_ip" => delete,
        _ => return None,
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (common, body) = (new_object(world, call)?, &call.body);
    let id = common["id"].number();
    let ip = if body["type"] == "ipv4" {
        public_ipv4(id)
    } else {
        format!("{}::/64", public_ipv6_prefix(id))
    };
    let address = json!({
        "type": body["type"],
        "ip": ip,
        "location": named(world, "locations", "location", &body["location"])?,
        "auto_delete": body["auto_delete"].or(false),
        "blocked": false,
        "dns_ptr": [],
        "protection": { "delete": false },
        "assignee_type": "server",
        "assignee_id": null,
    });
    world.insert("primary_ips", id, address.merged(&common));
    reply(201, wrapped(world, "primary_ips", id)?)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let address = common::deletable(world, call)?;
    ensure(address["assignee_id"].is_null(), || {
        error(412, "must_be_unassigned", "the Primary IP is assigned")
    })?;
    common::delete(world, call)
}

/// Gives a new server the address with this id, as its `public_net` shows it.
pub(super) fn assign(world: &mut World, id: &Value, server: &Value) -> Answer<Value> {
    let mut address = world
        .get("primary_ips", id)
        .cloned()
        .ok_or_else(|| invalid("public_net", "unknown primary IP"))?;
    ensure(address["assignee_id"].is_null(), || refusal("primary_ip_assigned"))?;
    ensure(address["location"] == server["location"], || {
        refusal("primary_ip_datacenter_mismatch")
    })?;
    address["assignee_id"] = server["id"].clone();
    world.save("primary_ips", id, &address);
    Ok(
        json!({ "id": id, "ip": address["ip"], "blocked": false, "dns_ptr": format!("static-{id}.example") }),
    )
}

pub(super) fn release(world: &mut World, server: &Value) {
    let is_its = |address: &Value| address["assignee_id"] == *server;
    world.remove_where("primary_ips", |address| is_its(address) && address["auto_delete"] == true);
    world.edit_where("primary_ips", is_its, |address| address["assignee_id"] = Value::Null);
}

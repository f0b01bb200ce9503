//! Firewalls.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::common::{
    self, add_all, addressed, check_name, invalid, remove_all, require, settle, show,
};
use super::tags;
use crate::fake::cloud::{Answer, Call, Handler};
use crate::fake::json::Json;
use crate::fake::values::{is_port_range, now};
use crate::fake::world::World;

/// Each list of rules, and the key of a rule's other end.
const DIRECTIONS: [(&str, &str); 2] =
    [("inbound_rules", "sources"), ("outbound_rules", "destinations")];
const LISTS: [&str; 4] = ["droplet_ids", "tags", "inbound_rules", "outbound_rules"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "firewalls_list" => common::list,
        "firewalls_get" => common::get,
        "firewalls_create" => create,
        "firewalls_update" => update,
        "firewalls_delete" => common::delete,
        "firewalls_assign_droplets" | "firewalls_add_tags" | "firewalls_add_rules" => {
            |w, call| amend(w, call, add_all)
        }
        "firewalls_delete_droplets" | "firewalls_delete_tags" | "firewalls_delete_rules" => {
            |w, call| amend(w, call, remove_all)
        }
        "droplets_list_firewalls" => list_of_droplet,
        _ => return None,
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let id = json!(world.next_uuid());
    world.insert("firewalls", &id, json!({ "id": id, "created_at": now(), "pending_changes": [] }));
    configure(world, &id, &call.body)?;
    show(world, 202, "firewalls", id)
}

fn update(world: &mut World, call: &Call) -> Answer {
    let id = addressed(world, call)?["id"].take();
    configure(world, &id, &call.body)?;
    show(world, 200, "firewalls", id)
}

/// Replaces every setting: what the request omits is reset.
fn configure(world: &mut World, id: &Value, request: &Value) -> Answer<()> {
    check_name(&request["name"])?;
    let settings =
        canonical(world, request)?.merged(&json!({ "name": request["name"], "status": "waiting" }));
    check_limits(&settings)?;
    world.edit("firewalls", id, |firewall| firewall.merge(&settings));
    settle(world, "firewalls", id, json!({ "status": "succeeded" }), json!({ "status": "failed" }));
    Ok(())
}

fn amend(world: &mut World, call: &Call, change: fn(&mut Value, &Value)) -> Answer {
    common::change(world, call, |world, firewall| {
        let given = canonical(world, &call.body)?;
        for list in LISTS {
            change(&mut firewall[list], &given[list]);
        }
        check_limits(firewall)
    })
}

fn check_limits(firewall: &Value) -> Answer<()> {
    require(firewall["tags"].items().len() <= 5, "a firewall can have at most 5 tags")?;
    require(
        firewall["droplet_ids"].items().len() <= 10,
        "a firewall can have at most 10 Droplets",
    )?;
    let rules: usize = DIRECTIONS.iter().map(|(list, _)| firewall[list].items().len()).sum();
    require((1..=50).contains(&rules), "a firewall must have at least one rule, and at most 50")
}

/// The lists of a request, checked, and as they read back.
fn canonical(world: &World, request: &Value) -> Answer<Value> {
    check_references(world, request)?;
    let mut lists =
        json!({ "droplet_ids": request["droplet_ids"].items(), "tags": request["tags"].items() });
    for (list, end) in DIRECTIONS {
        lists[list] = request[list]
            .items()
            .iter()
            .map(|given| rule(world, given, end))
            .collect::<Answer<_>>()?;
    }
    Ok(lists)
}

fn rule(world: &World, given: &Value, end: &str) -> Answer<Value> {
    check_references(world, &given[end])?;
    let is_address = |text: &str| text.parse::<IpNet>().is_ok() || text.parse::<IpAddr>().is_ok();
    require(
        given[end]["addresses"].items().iter().all(|address| is_address(address.text())),
        "invalid address",
    )?;
    let ports = match given["ports"].text() {
        _ if given["protocol"] == "icmp" => "0",
        "0" | "all" | "1-65535" => "0",
        ports if is_port_range(ports) => ports,
        _ => return Err(invalid("invalid port range")),
    };
    Ok(json!({ "protocol": given["protocol"], "ports": ports, end: given[end] }))
}

fn check_references(world: &World, holder: &Value) -> Answer<()> {
    for tag in holder["tags"].items().iter().map(Json::text) {
        require(tags::spelling(world, tag).is_some(), &format!("tag {tag} does not exist"))?;
    }
    let kinds = [
        ("droplet_ids", "droplets"),
        ("load_balancer_uids", "load_balancers"),
        ("kubernetes_ids", "kubernetes_clusters"),
    ];
    for (list, collection) in kinds {
        require(
            holder[list].items().iter().all(|id| world.get(collection, id).is_some()),
            &format!("invalid {list}"),
        )?;
    }
    Ok(())
}

fn list_of_droplet(world: &mut World, call: &Call) -> Answer {
    let droplet = addressed(world, call)?;
    common::page(world, call, "firewalls", |_, firewall| {
        firewall["droplet_ids"].has(&droplet["id"])
            || firewall["tags"].items().iter().any(|tag| droplet["tags"].has(tag))
    })
}

//! Firewalls. A firewall's `applied_to` is the one record of which servers it covers.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::actions;
use super::common::{self, addressed, error, idle, invalid, new_object, refusal, wrapped};
use super::labels::Selector;
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::is_port_range;
use crate::fake::world::World;

const MOST_RULES: usize = 50;
const MOST_PER_SERVER: usize = 5;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_firewalls" => common::list,
        "get_firewall" => common::get,
        "create_firewall" => create,
        "update_firewall" => common::update,
        "delete_firewall" => delete,
        "set_firewall_rules" => set_rules,
        "apply_firewall_to_resources" => apply_to_resources,
        "remove_firewall_from_resources" => remove_from_resources,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, firewall: &mut Value) {
    for target in firewall["applied_to"].items_mut() {
        if target["type"] == "label_selector" {
            let servers = world.all("servers").filter(|server| selects(target, server));
            target["applied_to_resources"] =
                servers.map(|server| server_target(&server["id"])).collect();
        }
    }
}

/// The firewalls that cover a server.
pub(super) fn covering<'a>(world: &'a World, server: &'a Value) -> impl Iterator<Item = &'a Value> {
    let covers = move |firewall: &&Value| {
        firewall["applied_to"].items().iter().any(|target| selects(target, server))
    };
    world.all("firewalls").filter(covers)
}

/// Whether a firewall's or a balancer's target stands for this server.
pub(super) fn selects(target: &Value, server: &Value) -> bool {
    match target["label_selector"]["selector"].as_str() {
        Some(selector) => Selector::parse(selector).is_ok_and(|selector| selector.matches(server)),
        None => target["server"]["id"] == server["id"],
    }
}

pub(super) fn server_target(id: &Value) -> Value {
    json!({ "type": "server", "server": { "id": id } })
}

pub(super) fn apply(world: &mut World, firewall: &Value, target: &Value) -> Answer<()> {
    let applied = common::fetch(world, "firewalls", firewall)?["applied_to"].take();
    ensure(!applied.has(target), || refusal("firewall_already_applied"))?;
    if target["type"] == "server" {
        let server = world.get("servers", &target["server"]["id"]).ok_or_else(not_found)?;
        let public = &server["public_net"];
        ensure(!public["ipv4"].is_null() || !public["ipv6"].is_null(), || {
            refusal("private_net_only_server")
        })?;
        ensure(covering(world, server).count() < MOST_PER_SERVER, || {
            error(403, "resource_limit_exceeded", "too many firewalls on the server")
        })?;
    } else {
        let selector = target["label_selector"]["selector"].as_str();
        Selector::parse(selector.ok_or_else(|| invalid("label_selector", "is required"))?)?;
    }
    world.edit("firewalls", firewall, |firewall| {
        firewall["applied_to"].items_mut().push(target.clone())
    });
    Ok(())
}

/// Takes a target off every firewall, each of which stays in use for a while.
pub(super) fn release(world: &mut World, target: &Value) {
    let holders = world.all("firewalls").filter(|firewall| firewall["applied_to"].has(target));
    for id in holders.map(|firewall| firewall["id"].clone()).collect::<Vec<_>>() {
        withdraw(world, &id, target);
        world.linger("firewalls", &id);
    }
}

fn withdraw(world: &mut World, firewall: &Value, target: &Value) {
    world.edit("firewalls", firewall, |firewall| {
        firewall["applied_to"].items_mut().retain(|other| other != target)
    });
}

fn not_found() -> crate::fake::Reply {
    error(404, "firewall_resource_not_found", "the resource was not found")
}

fn create(world: &mut World, call: &Call) -> Answer {
    let firewall =
        new_object(world, call)?.merged(&json!({ "rules": rules(&call.body)?, "applied_to": [] }));
    let id = &firewall["id"];
    world.insert("firewalls", id, firewall.clone());
    let mut started =
        vec![actions::start(world, "set_firewall_rules", &[("firewalls", id)], |_| {})];
    started.extend(apply_all(world, id, &call.body["apply_to"])?);
    reply(201, wrapped(world, "firewalls", id)?.merged(&json!({ "actions": started })))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let firewall = addressed(world, call)?;
    let in_use =
        !firewall["applied_to"].items().is_empty() || world.lingers("firewalls", &firewall["id"]);
    ensure(!in_use, || error(422, "resource_in_use", "firewall is still in use"))?;
    common::delete(world, call)
}

fn set_rules(world: &mut World, call: &Call) -> Answer {
    let mut firewall = idle(world, call)?;
    firewall["rules"] = rules(&call.body)?;
    world.save("firewalls", &firewall["id"], &firewall);
    let action =
        actions::start(world, "set_firewall_rules", &[("firewalls", &firewall["id"])], |_| {});
    reply(201, json!({ "actions": [action] }))
}

fn apply_to_resources(world: &mut World, call: &Call) -> Answer {
    let firewall = idle(world, call)?;
    reply(201, json!({ "actions": apply_all(world, &firewall["id"], &call.body["apply_to"])? }))
}

fn apply_all(world: &mut World, id: &Value, targets: &Value) -> Answer<Vec<Value>> {
    let mut started = Vec::new();
    for target in targets.items() {
        apply(world, id, target)?;
        started.push(actions::start(world, "apply_firewall", &[("firewalls", id)], |_| {}));
    }
    Ok(started)
}

fn remove_from_resources(world: &mut World, call: &Call) -> Answer {
    let firewall = idle(world, call)?;
    let mut started = Vec::new();
    for target in call.body["remove_from"].items() {
        ensure(firewall["applied_to"].has(target), not_found)?;
        withdraw(world, &firewall["id"], target);
        let id = firewall["id"].clone();
        let linger = move |world: &mut World| world.linger("firewalls", id);
        started.push(actions::start(
            world,
            "remove_firewall",
            &[("firewalls", &firewall["id"])],
            linger,
        ));
    }
    reply(201, json!({ "actions": started }))
}

fn rules(request: &Value) -> Answer<Value> {
    let rules = request["rules"].items();
    ensure(rules.len() <= MOST_RULES, || invalid("rules", "a firewall holds at most 50 rules"))?;
    rules.iter().map(rule).collect()
}

/// A rule as it reads back: every key present, and ranges in canonical form.
fn rule(given: &Value) -> Answer<Value> {
    let (peers, unused) = match given["direction"].text() {
        "in" => ("source_ips", "destination_ips"),
        _ => ("destination_ips", "source_ips"),
    };
    ensure(!given[peers].items().is_empty(), || invalid(peers, "is required for this direction"))?;
    ensure(given[unused].items().is_empty(), || {
        invalid(unused, "is not allowed for this direction")
    })?;
    let port = &given["port"];
    let port_fits = match given["protocol"].text() {
        "tcp" | "udp" => *port == "any" || is_port_range(port.text()),
        _ => port.is_null(),
    };
    ensure(port_fits, || {
        invalid("port", "tcp and udp need a port or a range, and other protocols none")
    })?;
    let canonical = |peer: &Value| {
        let range = peer.text().parse::<IpNet>().ok().filter(|range| range.trunc() == *range);
        range
            .map(|range| json!(range.to_string()))
            .ok_or_else(|| invalid(peers, "must be CIDRs with no host bits"))
    };
    Ok(json!({
        "description": given["description"],
        "direction": given["direction"],
        "protocol": given["protocol"],
        "port": port,
        peers: given[peers].items().iter().map(canonical).collect::<Answer<Value>>()?,
        unused: [],
    }))
}

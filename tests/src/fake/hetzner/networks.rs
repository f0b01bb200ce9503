//! Networks, with their subnets, routes and members.

use std::collections::HashSet;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::common::{self, act, ensure_idle, error, fetch, invalid, new_object, refusal, wrapped};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{free_address, gateway, is_private, overlap, range};
use crate::fake::world::World;

/// The collections whose objects join a network, through their `private_net`.
const MEMBERS: [&str; 2] = ["servers", "load_balancers"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_networks" => common::list,
        "get_network" => common::get,
        "create_network" => create,
        "update_network" => common::update,
        "delete_network" => common::delete,
        "change_network_protection" => common::change_protection,
        "add_network_subnet" => {
            |w, call| act(w, call, |w, network| add_subnet(w, network, &call.body))
        }
        "delete_network_subnet" => {
            |w, call| act(w, call, |w, network| delete_subnet(w, network, &call.body))
        }
        "add_network_route" => |w, call| act(w, call, |_, network| add_route(network, &call.body)),
        "delete_network_route" => {
            |w, call| act(w, call, |_, network| delete_route(network, &call.body))
        }
        "change_network_ip_range" => |w, call| act(w, call, |_, network| grow(network, &call.body)),
        _ => return None,
    })
}

pub(super) fn derive(world: &World, network: &mut Value) {
    for collection in MEMBERS {
        let members =
            world.all(collection).filter(|member| membership(member, &network["id"]).is_some());
        network[collection] = members.map(|member| member["id"].clone()).collect();
    }
}

/// The entry of a server or balancer for one network.
pub(super) fn membership<'a>(member: &'a Value, network: &Value) -> Option<&'a Value> {
    member["private_net"].items().iter().find(|entry| entry["network"] == *network)
}

/// Gives a server or balancer an address in the `network` of `request`, at its `ip` or in its
/// `ip_range` if it has one.
pub(super) fn join(world: &World, member: &mut Value, request: &Value) -> Answer<()> {
    let network = fetch(world, "networks", &request["network"])?;
    ensure_idle(world, "networks", &network["id"])?;
    let subnets = network["subnets"].items().iter().filter(|subnet| {
        subnet["type"] != "vswitch"
            && subnet["network_zone"] == member["location"]["network_zone"]
            && request.get("ip_range").is_none_or(|wanted| *wanted == subnet["ip_range"])
    });
    let ranges: Vec<_> = subnets.filter_map(|subnet| range(subnet["ip_range"].text())).collect();
    ensure(!ranges.is_empty(), || refusal("no_subnet_available"))?;
    let taken = addresses(world, &network["id"]);
    let ip = match request["ip"].as_str() {
        Some(ip) => {
            let usable = |range: &Ipv4Net| holds(*range, ip) && ip != gateway(*range);
            (ranges.iter().any(usable) && !taken.contains(ip)).then(|| ip.to_owned())
        }
        None => ranges.iter().find_map(|range| free_address(*range, &taken)),
    };
    let ip = ip.ok_or_else(|| refusal("ip_not_available"))?;
    member["private_net"].items_mut().push(json!({ "network": network["id"], "ip": ip }));
    Ok(())
}

pub(super) fn leave(member: &mut Value, network: &Value) {
    member["private_net"].items_mut().retain(|entry| entry["network"] != *network);
}

/// Deleting a network in use succeeds, and cuts its members off.
pub(super) fn detach_all(world: &mut World, network: &Value) {
    for collection in MEMBERS {
        world.edit_where(
            collection,
            |member| membership(member, network).is_some(),
            |member| leave(member, network),
        );
    }
}

fn addresses<'a>(world: &'a World, network: &Value) -> HashSet<&'a str> {
    let members = MEMBERS.into_iter().flat_map(|collection| world.all(collection));
    members
        .filter_map(|member| membership(member, network))
        .map(|entry| entry["ip"].text())
        .collect()
}

fn holds(range: Ipv4Net, address: &str) -> bool {
    address.parse::<Ipv4Addr>().is_ok_and(|address| range.contains(&address))
}

fn network_range(holder: &Value) -> Answer<Ipv4Net> {
    range(holder["ip_range"].text())
        .filter(|range| is_private(*range) && range.prefix_len() <= 24)
        .ok_or_else(|| invalid("ip_range", "must be a private range of /24 or larger"))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let mut network = new_object(world, call)?.merged(&json!({
        "ip_range": network_range(&call.body)?.to_string(),
        "subnets": [],
        "routes": [],
        "protection": { "delete": false },
        "expose_routes_to_vswitch": call.body["expose_routes_to_vswitch"].or(false),
    }));
    for subnet in call.body["subnets"].items() {
        add_subnet(world, &mut network, subnet)?;
    }
    for route in call.body["routes"].items() {
        add_route(&mut network, route)?;
    }
    world.insert("networks", &network["id"], network.clone());
    reply(201, wrapped(world, "networks", &network["id"])?)
}

fn add_subnet(world: &World, network: &mut Value, subnet: &Value) -> Answer<()> {
    let zone = &subnet["network_zone"];
    let others = network["subnets"].items();
    ensure(world.find("locations", "network_zone", zone).is_some(), || {
        invalid("network_zone", "unknown network zone")
    })?;
    ensure(others.iter().all(|other| other["network_zone"] == *zone), || {
        invalid("network_zone", "all subnets must be in one network zone")
    })?;
    let whole = network_range(network)?;
    let used: Vec<_> = others.iter().filter_map(|other| range(other["ip_range"].text())).collect();
    let fits = |part: &Ipv4Net| {
        whole.contains(part)
            && part.prefix_len() <= 30
            && !used.iter().any(|other| overlap(*other, *part))
    };
    let part = match subnet["ip_range"].as_str() {
        Some(wanted) => range(wanted).filter(fits),
        None => whole.subnets(24).into_iter().flatten().find(fits),
    };
    let part =
        part.ok_or_else(|| invalid("ip_range", "must be a free range within the network"))?;
    network["subnets"].items_mut().push(json!({
        "type": subnet["type"],
        "ip_range": part.to_string(),
        "network_zone": zone,
        "gateway": gateway(whole),
        "vswitch_id": subnet["vswitch_id"],
    }));
    Ok(())
}

fn delete_subnet(world: &World, network: &mut Value, request: &Value) -> Answer<()> {
    let wanted = &request["ip_range"];
    let exists = network["subnets"].items().iter().any(|subnet| subnet["ip_range"] == *wanted);
    let part = range(wanted.text())
        .filter(|_| exists)
        .ok_or_else(|| error(404, "not_found", "subnet not found"))?;
    let in_use = addresses(world, &network["id"]).into_iter().any(|address| holds(part, address));
    ensure(!in_use, || error(422, "service_error", "the subnet has attached resources"))?;
    network["subnets"].items_mut().retain(|subnet| subnet["ip_range"] != *wanted);
    Ok(())
}

fn add_route(network: &mut Value, route: &Value) -> Answer<()> {
    let whole = network_range(network)?;
    let is_new =
        network["routes"].items().iter().all(|other| other["destination"] != route["destination"]);
    ensure(is_new && range(route["destination"].text()).is_some(), || {
        invalid("destination", "must be a range with no route")
    })?;
    let via = route["gateway"].text();
    ensure(holds(whole, via) && via != gateway(whole), || {
        invalid("gateway", "must be a host within the network")
    })?;
    network["routes"]
        .items_mut()
        .push(json!({ "destination": route["destination"], "gateway": via }));
    Ok(())
}

fn delete_route(network: &mut Value, route: &Value) -> Answer<()> {
    ensure(network["routes"].has(route), || error(404, "not_found", "route not found"))?;
    network["routes"].items_mut().retain(|other| other != route);
    Ok(())
}

fn grow(network: &mut Value, request: &Value) -> Answer<()> {
    let wider = network_range(request)?;
    ensure(wider.contains(&network_range(network)?), || {
        invalid("ip_range", "can only be extended")
    })?;
    network["ip_range"] = json!(wider.to_string());
    Ok(())
}

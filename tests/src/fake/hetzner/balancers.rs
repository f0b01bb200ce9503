//! Load balancers, with their services and targets.

use serde_json::{Value, json};

use super::common::{self, act, error, fetch, invalid, named, new_object, refusal, wrapped};
use super::labels::Selector;
use super::{actions, firewalls, networks};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{public_ipv4, public_ipv6_prefix};
use crate::fake::world::World;

/// A change to a balancer, given the request's body.
type Change = fn(&World, &mut Value, &Value) -> Answer<()>;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_load_balancers" => common::list,
        "get_load_balancer" => common::get,
        "create_load_balancer" => create,
        "update_load_balancer" => common::update,
        "delete_load_balancer" => common::delete,
        "change_load_balancer_protection" => common::change_protection,
        "add_load_balancer_service" => |w, call| change(w, call, add_service),
        "update_load_balancer_service" => |w, call| change(w, call, update_service),
        "delete_load_balancer_service" => |w, call| change(w, call, delete_service),
        "add_load_balancer_target" => |w, call| change(w, call, add_target),
        "remove_load_balancer_target" => |w, call| change(w, call, remove_target),
        "attach_load_balancer_to_network" => |w, call| change(w, call, attach),
        "detach_load_balancer_from_network" => |w, call| change(w, call, detach),
        "change_load_balancer_algorithm" => |w, call| change(w, call, change_algorithm),
        "change_load_balancer_type" => |w, call| change(w, call, change_type),
        "enable_load_balancer_public_interface" => {
            |w, call| act(w, call, |_, it| set_public(it, true))
        }
        "disable_load_balancer_public_interface" => {
            |w, call| act(w, call, |_, it| set_public(it, false))
        }
        _ => return None,
    })
}

pub(super) fn derive(world: &World, balancer: &mut Value) {
    let services = balancer["services"].items().iter();
    let health: Value = services
        .map(|it| json!({ "listen_port": it["listen_port"], "status": "healthy" }))
        .collect();
    let network = balancer["private_net"][0]["network"].clone();
    for target in balancer["targets"].items_mut() {
        let resolve = |server: &Value| {
            let private =
                networks::membership(server, &network).filter(|_| target["use_private_ip"] == true);
            let ip = private.unwrap_or(&server["public_net"]["ipv4"])["ip"].text();
            json!({
                "type": "server",
                "server": { "id": server["id"], "ip": ip },
                "use_private_ip": target["use_private_ip"],
                "health_status": health,
            })
        };
        let servers = world.all("servers").filter(|server| firewalls::selects(target, server));
        let mut resolved: Vec<_> = servers.map(resolve).collect();
        match target["type"].text() {
            "server" => *target = resolved.pop().unwrap_or_else(|| target.clone()),
            "label_selector" => target["targets"] = json!(resolved),
            _ => target["health_status"] = health.clone(),
        }
    }
}

fn change(world: &mut World, call: &Call, change: Change) -> Answer {
    act(world, call, |world, balancer| change(world, balancer, &call.body))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let common = new_object(world, call)?;
    let id = common["id"].clone();
    let mut balancer = json!({
        "load_balancer_type": named(world, "load_balancer_types", "load_balancer_type", &body["load_balancer_type"])?,
        "location": location(world, body)?,
        "algorithm": { "type": body["algorithm"]["type"].or("round_robin") },
        "public_net": {
            "enabled": true,
            "ipv4": { "ip": public_ipv4(id.number()), "dns_ptr": null },
            "ipv6": { "ip": format!("{}::1", public_ipv6_prefix(id.number())), "dns_ptr": null },
        },
        "private_net": [], "services": [], "targets": [], "protection": { "delete": false },
        "outgoing_traffic": 0, "ingoing_traffic": 0, "included_traffic": 21_990_232_555_520_u64,
    })
    .merged(&common);
    if let Some(network) = body.get("network") {
        attach(world, &mut balancer, &json!({ "network": network }))?;
    }
    set_public(&mut balancer, body["public_interface"] != false)?;
    for service in body["services"].items() {
        add_service(world, &mut balancer, service)?;
    }
    for target in body["targets"].items() {
        add_target(world, &mut balancer, target)?;
    }
    world.insert("load_balancers", &id, balancer);
    let mut created = wrapped(world, "load_balancers", &id)?;
    created["action"] =
        actions::start(world, "create_load_balancer", &[("load_balancers", &id)], |_| {});
    reply(201, created)
}

fn location(world: &World, body: &Value) -> Answer<Value> {
    match (body.get("location"), body.get("network_zone")) {
        (Some(name), None) => named(world, "locations", "location", name),
        (None, Some(zone)) => {
            let first = world.find("locations", "network_zone", zone).cloned();
            first.ok_or_else(|| invalid("network_zone", "unknown network zone"))
        }
        _ => Err(invalid("location", "exactly one of location and network_zone is required")),
    }
}

fn ensure_room(balancer: &Value, list: &str) -> Answer<()> {
    let most = balancer["load_balancer_type"][format!("max_{list}")].number();
    ensure((balancer[list].items().len() as u64) < most, || {
        error(403, "resource_limit_exceeded", &format!("too many {list} for this type"))
    })
}

fn service_at(balancer: &Value, request: &Value) -> Answer<usize> {
    let mut services = balancer["services"].items().iter();
    let index = services.position(|service| service["listen_port"] == request["listen_port"]);
    index.ok_or_else(|| error(404, "not_found", "service not found"))
}

fn add_service(world: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    ensure(service_at(balancer, request).is_err(), || {
        error(412, "source_port_already_used", "the port is already used")
    })?;
    ensure_room(balancer, "services")?;
    balancer["services"].items_mut().push(complete_service(world, request.clone())?);
    ensure_redirect_fits(balancer)
}

fn update_service(world: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    let index = service_at(balancer, request)?;
    let service = &mut balancer["services"][index];
    *service = complete_service(world, service.clone().merged(request))?;
    ensure_redirect_fits(balancer)
}

fn delete_service(_: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    let index = service_at(balancer, request)?;
    balancer["services"].items_mut().remove(index);
    Ok(())
}

/// A redirect listens on port 80 itself.
fn ensure_redirect_fits(balancer: &Value) -> Answer<()> {
    let services = balancer["services"].items();
    let clash = services.iter().any(|service| service["http"]["redirect_http"] == true)
        && services.iter().any(|service| service["listen_port"] == 80);
    ensure(!clash, || error(412, "source_port_already_used", "port 80 is needed for the redirect"))
}

/// Fills in defaults, and drops the settings that the protocol lacks.
fn complete_service(world: &World, mut service: Value) -> Answer<Value> {
    for field in ["listen_port", "destination_port"] {
        ensure((1..=65_535).contains(&service[field].number()), || {
            invalid(field, "is not a port")
        })?;
    }
    let check = &mut service["health_check"];
    let given = check.unset("http");
    if check["protocol"] == "http" {
        check["http"] =
            json!({ "path": "/", "response": "", "status_codes": ["2??", "3??"], "tls": false })
                .merged(&given);
        check["http"]["domain"] = given["domain"].clone();
    }
    let given = service.unset("http");
    if service["protocol"] == "tcp" {
        return Ok(service);
    }
    let mut http = json!({ "cookie_name": "HCLBSTICKY", "cookie_lifetime": 300, "timeout_idle": 50, "sticky_sessions": false });
    http.copy_from(&given, &["cookie_name", "cookie_lifetime", "timeout_idle", "sticky_sessions"]);
    if service["protocol"] == "https" {
        let certificates = given["certificates"].items();
        let known = certificates.iter().all(|id| world.get("certificates", id).is_some());
        ensure(known && !certificates.is_empty(), || {
            invalid("http.certificates", "https needs existing certificates")
        })?;
        http.merge(&json!({ "certificates": certificates, "redirect_http": given["redirect_http"].or(false) }));
    }
    service["http"] = http;
    Ok(service)
}

fn same_target(a: &Value, b: &Value) -> bool {
    a["type"] == b["type"]
        && a["server"]["id"] == b["server"]["id"]
        && a["label_selector"] == b["label_selector"]
        && a["ip"] == b["ip"]
}

fn add_target(world: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    let kind = request["type"].text();
    ensure(request[kind].is_object(), || invalid(kind, "is required for this type of target"))?;
    let known = balancer["targets"].items().iter().any(|target| same_target(target, request));
    ensure(!known, || refusal("target_already_defined"))?;
    ensure_room(balancer, "targets")?;
    let private = request["use_private_ip"] == true;
    let network = &balancer["private_net"][0]["network"];
    ensure(!private || !network.is_null(), || refusal("load_balancer_not_attached_to_network"))?;
    ensure(private || balancer["public_net"]["enabled"] == true, || {
        refusal("load_balancer_public_interface_disabled")
    })?;
    match kind {
        "server" => {
            let server = fetch(world, "servers", &request["server"]["id"])?;
            let same_zone =
                server["location"]["network_zone"] == balancer["location"]["network_zone"];
            ensure(same_zone, || invalid("server", "is in another network zone"))?;
            if private {
                ensure(networks::membership(&server, network).is_some(), || {
                    refusal("resolve_cloud_private_targets_error")
                })?;
            } else {
                ensure(!server["public_net"]["ipv4"].is_null(), || {
                    refusal("resolve_cloud_public_targets_error")
                })?;
            }
        }
        "label_selector" => drop(Selector::parse(request[kind]["selector"].text())?),
        // Only a dedicated server's address can be a target, and the project has none.
        _ => return Err(refusal("ip_not_owned")),
    }
    balancer["targets"]
        .items_mut()
        .push(json!({ "type": kind, kind: request[kind], "use_private_ip": private }));
    Ok(())
}

fn remove_target(_: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    let targets = balancer["targets"].items_mut();
    let index = targets.iter().position(|target| same_target(target, request));
    targets.remove(index.ok_or_else(|| error(404, "not_found", "target not found"))?);
    Ok(())
}

fn attach(world: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    ensure(balancer["private_net"].items().is_empty(), || {
        refusal("load_balancer_already_attached")
    })?;
    networks::join(world, balancer, request)
}

fn detach(_: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    let attached = networks::membership(balancer, &request["network"]).is_some();
    ensure(attached, || refusal("load_balancer_not_attached_to_network"))?;
    networks::leave(balancer, &request["network"]);
    Ok(())
}

fn change_algorithm(_: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    balancer["algorithm"].copy_from(request, &["type"]);
    Ok(())
}

fn change_type(world: &World, balancer: &mut Value, request: &Value) -> Answer<()> {
    let new =
        named(world, "load_balancer_types", "load_balancer_type", &request["load_balancer_type"])?;
    let fits =
        |list: &str| balancer[list].items().len() as u64 <= new[format!("max_{list}")].number();
    ensure(fits("services") && fits("targets"), || refusal("invalid_load_balancer_type"))?;
    balancer["load_balancer_type"] = new;
    Ok(())
}

fn set_public(balancer: &mut Value, enabled: bool) -> Answer<()> {
    if !enabled {
        ensure(!balancer["private_net"].items().is_empty(), || {
            refusal("load_balancer_not_attached_to_network")
        })?;
        let all_private =
            balancer["targets"].items().iter().all(|target| target["use_private_ip"] == true);
        ensure(all_private, || refusal("targets_without_use_private_ip"))?;
    }
    balancer["public_net"]["enabled"] = json!(enabled);
    Ok(())
}

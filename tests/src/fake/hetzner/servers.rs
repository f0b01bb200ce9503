//! Servers and their actions.

use serde_json::{Value, json};

use super::common::{self, act, error, idle, invalid, named, new_object, refusal, wrapped};
use super::{actions, catalog, firewalls, networks, placement_groups, primary_ips, volumes};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{public_ipv4, public_ipv6_prefix};
use crate::fake::world::World;

const MOST_USER_DATA: usize = 32 * 1024;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_servers" => common::list,
        "get_server" => common::get,
        "create_server" => create,
        "update_server" => common::update,
        "delete_server" => delete,
        "change_server_protection" => common::change_protection,
        "poweron_server" | "reboot_server" | "reset_server" => |w, call| power(w, call, "running"),
        "poweroff_server" | "shutdown_server" => |w, call| power(w, call, "off"),
        "change_server_type" => change_type,
        "attach_server_to_network" => {
            |w, call| act(w, call, |w, server| attach(w, server, &call.body))
        }
        "detach_server_from_network" => {
            |w, call| act(w, call, |_, server| detach(server, &call.body))
        }
        "enable_server_backup" => |w, call| set_backup_window(w, call, json!("22-02")),
        "disable_server_backup" => |w, call| set_backup_window(w, call, Value::Null),
        _ => return None,
    })
}

pub(super) fn derive(world: &World, server: &mut Value) {
    let id = server["id"].clone();
    let applied = firewalls::covering(world, server)
        .map(|firewall| json!({ "id": firewall["id"], "status": "applied" }));
    server["public_net"]["firewalls"] = applied.collect();
    let attached = world.all("volumes").filter(|volume| volume["server"] == id);
    server["volumes"] = attached.map(|volume| volume["id"].clone()).collect();
    let balancers = world.all("load_balancers").filter(|balancer| {
        balancer["targets"].items().iter().any(|target| firewalls::selects(target, server))
    });
    server["load_balancers"] = balancers.map(|balancer| balancer["id"].clone()).collect();
    server["locked"] = json!(server["locked"] == true || world.is_busy("servers", &id));
}

/// Frees what a deleted server held.
pub(super) fn release(world: &mut World, id: &Value) {
    primary_ips::release(world, id);
    firewalls::release(world, &firewalls::server_target(id));
    world.edit_where(
        "volumes",
        |volume| volume["server"] == *id,
        |volume| volume["server"] = Value::Null,
    );
    let is_it = |target: &Value| target["server"]["id"] == *id;
    world.edit_where(
        "load_balancers",
        |balancer| balancer["targets"].items().iter().any(is_it),
        |balancer| balancer["targets"].items_mut().retain(|target| !is_it(target)),
    );
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let mut server = new_server(world, call)?;
    let id = server["id"].clone();
    ensure(body["user_data"].text().len() <= MOST_USER_DATA, || {
        invalid("user_data", "is longer than 32 KiB")
    })?;
    for key in body["ssh_keys"].items() {
        // Text is a name, even if it is all digits.
        let found = if key.is_string() {
            world.find("ssh_keys", "name", key)
        } else {
            world.get("ssh_keys", key)
        };
        ensure(found.is_some(), || error(404, "not_found", "SSH key not found"))?;
    }
    if let Some(address) = body["public_net"].get("ipv4").filter(|it| !it.is_null()) {
        server["public_net"]["ipv4"] = primary_ips::assign(world, address, &server)?;
    }
    for network in body["networks"].items() {
        attach(world, &mut server, &json!({ "network": network }))?;
    }
    let starts = body["start_after_create"] != false;
    if starts {
        ensure_reachable(&server)?;
    }
    world.insert("servers", &id, server.clone());
    for entry in body["firewalls"].items() {
        firewalls::apply(world, &entry["firewall"], &firewalls::server_target(&id))?;
    }
    for volume in body["volumes"].items() {
        volumes::attach(world, volume, &server)?;
    }

    let made = id.clone();
    let action = actions::start(world, "create_server", &[("servers", &id)], move |world| {
        world.edit("servers", made, |server| {
            if server["status"] == "initializing" {
                server["status"] = json!(if starts { "starting" } else { "off" });
            }
        });
    });
    let next_actions =
        Vec::from_iter(starts.then(|| become_later(world, "start_server", &id, "running")));
    let mut created = wrapped(world, "servers", &id)?;
    created["action"] = action;
    created["next_actions"] = json!(next_actions);
    let needs_password = body["ssh_keys"].items().is_empty();
    created["root_password"] =
        json!(needs_password.then(|| format!("fake-root-password-{}", world.random_text(12))));
    reply(201, created)
}

fn new_server(world: &mut World, call: &Call) -> Answer<Value> {
    let body = &call.body;
    let common = new_object(world, call)?;
    let location = named(world, "locations", "location", &body["location"].or("fsn1"))?;
    let server_type = catalog::server_type(world, &body["server_type"], &location)?;
    let server = json!({
        "status": "initializing",
        "public_net": public_net(world, &body["public_net"])?,
        "private_net": [],
        "image": catalog::image(world, &body["image"], &server_type)?,
        "primary_disk_size": server_type["disk"],
        "server_type": server_type,
        "location": location,
        "iso": null,
        "placement_group": placement_groups::named_by(world, body)?,
        "rescue_enabled": false,
        "backup_window": null,
        "outgoing_traffic": 0,
        "ingoing_traffic": 0,
        "included_traffic": 21_990_232_555_520_u64,
        "protection": { "delete": false, "rebuild": false },
    });
    Ok(server.merged(&common))
}

fn public_net(world: &mut World, wanted: &Value) -> Answer<Value> {
    ensure(wanted["ipv6"].is_null(), || invalid("public_net", "unknown primary IP"))?;
    let (v4, v6) = (world.next_id(), world.next_id());
    let ipv4 = json!({ "id": v4, "ip": public_ipv4(v4), "blocked": false, "dns_ptr": format!("static-{v4}.example") });
    let ipv6 = json!({ "id": v6, "ip": format!("{}::/64", public_ipv6_prefix(v6)), "blocked": false, "dns_ptr": [] });
    Ok(json!({
        "ipv4": (wanted["enable_ipv4"] != false).then_some(ipv4),
        "ipv6": (wanted["enable_ipv6"] != false).then_some(ipv6),
        "floating_ips": [],
    }))
}

fn ensure_reachable(server: &Value) -> Answer<()> {
    let public = &server["public_net"];
    let reachable = !public["ipv4"].is_null()
        || !public["ipv6"].is_null()
        || !server["private_net"].items().is_empty();
    ensure(reachable, || {
        invalid("public_net", "a server needs a public address or a network to start")
    })
}

/// Starts an action, at whose end the server has `status`.
fn become_later(world: &mut World, command: &str, id: &Value, status: &'static str) -> Value {
    let server = id.clone();
    actions::start(world, command, &[("servers", id)], move |world| {
        world.edit("servers", server, |server| server["status"] = json!(status));
    })
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let started = common::delete_later(world, call)?;
    world.edit("servers", call.param("id"), |server| server["status"] = json!("deleting"));
    reply(200, started)
}

fn power(world: &mut World, call: &Call, status: &'static str) -> Answer {
    let server = idle(world, call)?;
    if status == "running" {
        ensure_reachable(&server)?;
    }
    reply(201, json!({ "action": become_later(world, &call.operation, &server["id"], status) }))
}

/// Needs the server off, and starts it afterwards.
fn change_type(world: &mut World, call: &Call) -> Answer {
    let mut server = idle(world, call)?;
    ensure(server["status"] == "off", || refusal("server_not_stopped"))?;
    let new = catalog::server_type(world, &call.body["server_type"], &server["location"])?;
    let fits = new["architecture"] == server["server_type"]["architecture"]
        && new["disk"].number() >= server["primary_disk_size"].number();
    ensure(fits, || refusal("invalid_server_type"))?;
    if call.body["upgrade_disk"] == true {
        server["primary_disk_size"] = new["disk"].clone();
    }
    server["server_type"] = new;
    server["status"] = json!("migrating");
    world.save("servers", &server["id"], &server);
    reply(201, json!({ "action": become_later(world, &call.operation, &server["id"], "running") }))
}

fn attach(world: &World, server: &mut Value, request: &Value) -> Answer<()> {
    ensure(networks::membership(server, &request["network"]).is_none(), || {
        refusal("server_already_attached")
    })?;
    networks::join(world, server, request)?;
    if let Some(entry) = server["private_net"].items_mut().last_mut() {
        entry["alias_ips"] = request["alias_ips"].or(json!([]));
        entry["mac_address"] = json!("86:00:00:00:00:01");
    }
    Ok(())
}

fn detach(server: &mut Value, request: &Value) -> Answer<()> {
    let attached = networks::membership(server, &request["network"]).is_some();
    ensure(attached, || error(404, "not_found", "the server is not attached to the network"))?;
    networks::leave(server, &request["network"]);
    Ok(())
}

fn set_backup_window(world: &mut World, call: &Call, window: Value) -> Answer {
    act(world, call, |_, server| {
        server["backup_window"] = window;
        Ok(())
    })
}

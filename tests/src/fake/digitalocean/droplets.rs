//! Droplets and their actions.

use serde_json::{Value, json};

use super::common::{self, add_all, check_name, idle, invalid, remove_all, require, show};
use super::{account, actions, catalog, tags, volumes, vpcs};
use crate::fake::cloud::{Answer, Call, Handler};
use crate::fake::json::Json;
use crate::fake::values::{free_address, gateway, now, public_ipv4, public_ipv6_prefix, range};
use crate::fake::world::World;

const MOST_USER_DATA: usize = 64 * 1024;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "droplets_list" => list,
        "droplets_get" => common::get,
        "droplets_create" => create,
        "droplets_destroy" => {
            |world, call| idle(world, call).and_then(|_| common::delete(world, call))
        }
        "dropletActions_post" => act,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, droplet: &mut Value) {
    let attached = world.all("volumes").filter(|volume| volume["droplet_ids"].has(&droplet["id"]));
    droplet["volume_ids"] = attached.map(|volume| volume["id"].clone()).collect();
    droplet["locked"] =
        json!(droplet["locked"] == true || world.is_busy("droplets", &droplet["id"]));
}

/// Takes a deleted Droplet off everything that lists it.
pub(super) fn release(world: &mut World, id: &Value) {
    for collection in ["volumes", "firewalls", "load_balancers"] {
        world.edit_where(
            collection,
            |holder| holder["droplet_ids"].has(id),
            |holder| remove_all(&mut holder["droplet_ids"], &json!([id])),
        );
    }
}

fn list(world: &mut World, call: &Call) -> Answer {
    let narrowed = call.query("name").is_some() || call.query("type").is_some();
    require(
        !narrowed || call.query("tag_name").is_none(),
        "tag_name cannot be combined with name or type",
    )?;
    let gpus = call.query("type") == Some("gpus");
    common::page(world, call, "droplets", |_, droplet| {
        tags::selects(call, droplet)
            && call
                .query("name")
                .is_none_or(|name| droplet["name"].text().eq_ignore_ascii_case(name))
            && droplet["size_slug"].text().starts_with("gpu-") == gpus
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    check_name(&body["name"])?;
    require(body["user_data"].text().len() <= MOST_USER_DATA, "user_data is longer than 64 KiB")?;
    let keys_exist = body["ssh_keys"].items().iter().all(|key| account::key(world, key).is_some());
    require(keys_exist, "invalid key identifiers for Droplet creation")?;
    let region = catalog::region(world, &body["region"].or("nyc3"))?;
    let size = catalog::size(world, &body["size"])?;
    let chosen =
        ["backups", "ipv6", "monitoring"].into_iter().filter(|feature| body[feature] == true);
    let agent = (body["with_droplet_agent"] != false).then_some("droplet_agent");
    let id = world.next_id();
    let mut droplet = json!({
        "id": id,
        "name": body["name"],
        "status": "new",
        "created_at": now(),
        "image": catalog::image(world, &body["image"])?,
        "vpc_uuid": vpcs::place(world, &region["slug"], &body["vpc_uuid"])?,
        "region": region,
        "disk": size["disk"],
        "tags": tags::make(world, &body["tags"])?,
        "features": chosen.chain(agent).chain(["private_networking"]).collect::<Value>(),
        "networks": { "v4": [], "v6": [] },
        "kernel": null, "next_backup_window": null, "backup_ids": [], "snapshot_ids": [],
    });
    droplet.merge(&sized(&size));
    world.insert("droplets", id, droplet.clone());
    for volume in body["volumes"].items() {
        volumes::attach(world, volume, &droplet)?;
    }
    let public = body["public_networking"] != false;
    let action =
        actions::start(world, "create", ("droplets", &droplet), Vec::new(), move |world| {
            boot(world, id, public);
        });
    let mut created = show(world, 202, "droplets", id)?;
    let href = format!("{}/v2/actions/{action}", world.origin);
    created.body["links"] = json!({ "actions": [{ "id": action, "rel": "create", "href": href }] });
    Ok(created)
}

/// The fields that a size sets, other than the disk.
fn sized(size: &Value) -> Value {
    json!({ "size": size, "size_slug": size["slug"], "memory": size["memory"], "vcpus": size["vcpus"] })
}

/// Gives a new Droplet its addresses.
fn boot(world: &mut World, id: u64, public: bool) -> Option<()> {
    let vpc = &world.get("droplets", id)?["vpc_uuid"];
    let subnet = range(world.get("vpcs", vpc)?["ip_range"].text())?;
    let addresses = world.all("droplets").flat_map(|other| other["networks"]["v4"].items());
    let private =
        free_address(subnet, &addresses.map(|address| address["ip_address"].text()).collect())?;
    let netmask = subnet.netmask().to_string();
    let mut v4 = vec![
        json!({ "type": "private", "ip_address": private, "netmask": netmask, "gateway": gateway(subnet) }),
    ];
    if public {
        v4.push(json!({ "type": "public", "ip_address": public_ipv4(id), "netmask": "255.254.0.0", "gateway": public_ipv4(1) }));
    }
    world.edit("droplets", id, |droplet| {
        droplet.merge(&json!({ "status": "active", "networks": { "v4": v4 } }));
        if droplet["features"].has(&json!("ipv6")) {
            droplet.merge(&ipv6_network(id));
        }
    })
}

fn ipv6_network(id: u64) -> Value {
    let prefix = public_ipv6_prefix(id);
    let address = json!({ "type": "public", "ip_address": format!("{prefix}::2"), "netmask": 64, "gateway": format!("{prefix}::1") });
    json!({ "networks": { "v6": [address] } })
}

fn act(world: &mut World, call: &Call) -> Answer {
    let droplet = idle(world, call)?;
    let (id, kind) = (droplet["id"].number(), call.body["type"].text());
    let features = |change: fn(&mut Value, &Value), feature: &str| {
        let mut features = droplet["features"].clone();
        change(&mut features, &json!([feature]));
        json!({ "features": features })
    };
    let outcome = match kind {
        "power_on" | "reboot" | "power_cycle" => json!({ "status": "active" }),
        "power_off" | "shutdown" => json!({ "status": "off" }),
        "rename" => {
            check_name(&call.body["name"]).map(|()| json!({ "name": call.body["name"] }))?
        }
        "enable_ipv6" => features(add_all, "ipv6").merged(&ipv6_network(id)),
        "enable_backups" | "change_backup_policy" => features(add_all, "backups"),
        "disable_backups" => features(remove_all, "backups"),
        "resize" => resize(world, &droplet, &call.body)?,
        _ => return Err(invalid(&format!("the fake has no {kind} action"))),
    };
    let action = actions::start(world, kind, ("droplets", &droplet), Vec::new(), move |world| {
        world.edit("droplets", id, |droplet| droplet.merge(&outcome));
    });
    show(world, 201, "actions", action)
}

/// A running Droplet is not refused: it is powered off, and left so.
fn resize(world: &World, droplet: &Value, request: &Value) -> Answer<Value> {
    let size = catalog::size(world, &request["size"])?;
    require(
        size["disk"].number() >= droplet["disk"].number(),
        "This size is not available because it has a smaller disk.",
    )?;
    let disk = if request["disk"] == true { &size["disk"] } else { &droplet["disk"] };
    Ok(sized(&size).merged(&json!({ "status": "off", "disk": disk })))
}

//! Reserved IPs, stored under their address.

use serde_json::{Value, json};

use super::common::{self, ensure_idle, fetch, idle, require, show};
use super::{DigitalOcean, actions, catalog};
use crate::fake::cloud::{Answer, Call, Cloud, Handler};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::public_ipv4;
use crate::fake::world::World;

const ADDRESSES: &str = "reserved_ips";

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "reservedIPs_list" => common::list,
        "reservedIPs_get" => common::get,
        "reservedIPs_create" => create,
        "reservedIPs_delete" => {
            |world, call| idle(world, call).and_then(|_| common::delete(world, call))
        }
        "reservedIPsActions_post" => act,
        _ => return None,
    })
}

/// It is stored with its Droplet's id, and shown with the whole Droplet.
pub(super) fn derive(world: &World, address: &mut Value) {
    let droplet = world.get("droplets", &address["droplet"]);
    address["droplet"] =
        json!(droplet.map(|droplet| DigitalOcean.view(world, "droplets", droplet)));
    address["locked"] = json!(world.is_busy(ADDRESSES, &address["ip"]));
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (region, ip) =
        (catalog::region(world, &call.body["region"])?, public_ipv4(world.next_id()));
    world.insert(ADDRESSES, &ip, json!({ "ip": ip, "region": region, "droplet": null }));
    let mut created = show(world, 202, ADDRESSES, &ip)?;
    created.body["links"] = json!({});
    Ok(created)
}

/// An address that another Droplet has is taken from it.
fn act(world: &mut World, call: &Call) -> Answer {
    let (address, kind) = (idle(world, call)?, call.body["type"].text());
    let holder = if kind == "assign" { call.body["droplet_id"].clone() } else { Value::Null };
    if kind == "assign" {
        let droplet = fetch(world, "droplets", &holder)?;
        ensure_idle(world, "droplets", &holder)?;
        require(
            droplet["region"]["slug"] == address["region"]["slug"],
            "The Droplet is in another region.",
        )?;
    }
    let ip = address["ip"].clone();
    let concerned = vec![subject(ADDRESSES, &ip)];
    let action = actions::start(world, kind, (ADDRESSES, &address), concerned, move |world| {
        world.edit(ADDRESSES, ip, |address| address["droplet"] = holder);
    });
    show(world, 201, "actions", action)
}

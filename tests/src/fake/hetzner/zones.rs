//! DNS zones.

use serde_json::{Value, json};

use super::common::{self, act, invalid, new_object, wrapped};
use super::{actions, rrsets};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{is_host_name, is_lower_case};
use crate::fake::world::World;

const NAME_SERVERS: [&str; 3] =
    ["hydrogen.ns.hetzner.com.", "oxygen.ns.hetzner.com.", "helium.ns.hetzner.de."];

/// The public suffixes of two labels that the fake knows.
const LONG_SUFFIXES: [&str; 3] = ["co.uk", "org.uk", "com.au"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_zones" => common::list,
        "get_zone" => common::get,
        "create_zone" => create,
        "update_zone" => common::update,
        "delete_zone" => |world, call| reply(201, common::delete_later(world, call)?),
        "change_zone_protection" => common::change_protection,
        "change_zone_ttl" => change_ttl,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, zone: &mut Value) {
    let rrsets = world.all("rrsets").filter(|rrset| rrset["zone"] == zone["id"]);
    zone["record_count"] = json!(rrsets.map(|rrset| rrset["records"].items().len()).sum::<usize>());
}

fn is_registrable(name: &str) -> bool {
    let suffix_fits =
        |(_, suffix): (&str, &str)| !suffix.contains('.') || LONG_SUFFIXES.contains(&suffix);
    is_host_name(name) && is_lower_case(name) && name.split_once('.').is_some_and(suffix_fits)
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    ensure(is_registrable(body["name"].text()), || {
        invalid("name", "must be a registrable domain in lower case")
    })?;
    let primary = body["mode"] == "primary";
    ensure(primary == body["primary_nameservers"].items().is_empty(), || {
        invalid("primary_nameservers", "are for secondary zones, which need them")
    })?;
    let mut zone = json!({
        "mode": body["mode"],
        "ttl": body["ttl"].or(3600),
        "status": "ok",
        "registrar": "other",
        "protection": { "delete": false },
        "authoritative_nameservers": {
            "assigned": NAME_SERVERS, "delegated": [], "delegation_last_check": null, "delegation_status": "unknown",
        },
    })
    .merged(&new_object(world, call)?);
    zone.copy_from(body, &["primary_nameservers"]);
    let id = &zone["id"];
    world.insert("zones", id, zone.clone());
    for rrset in body["rrsets"].items() {
        rrsets::add(world, &zone, rrset)?;
    }
    if primary {
        let soa = format!("{} dns.hetzner.com. 1 86400 10800 3600000 3600", NAME_SERVERS[0]);
        rrsets::provide(world, id, "SOA", &[&soa]);
        rrsets::provide(world, id, "NS", &NAME_SERVERS);
    }
    let mut created = wrapped(world, "zones", id)?;
    created["action"] = actions::start(world, "create_zone", &[("zones", id)], |_| {});
    reply(201, created)
}

fn change_ttl(world: &mut World, call: &Call) -> Answer {
    act(world, call, |_, zone| {
        zone.copy_from(&call.body, &["ttl"]);
        Ok(())
    })
}

//! Domains, and their records: one for each value.

use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::{Value, json};

use super::common::{self, addressed, fetch, invalid, not_found, require, show, target};
use crate::fake::cloud::{Answer, Call, Handler, ensure, no_content};
use crate::fake::json::{Id, Json};
use crate::fake::values::{is_host_name, made_of};
use crate::fake::world::World;

const RECORDS: &str = "domain_records";
const DEFAULT_TTL: u64 = 1800;
const FIELDS: &[&str] =
    &["type", "name", "data", "ttl", "priority", "port", "weight", "flags", "tag"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "domains_list" => common::list,
        "domains_get" => common::get,
        "domains_create" => create,
        "domains_delete" => common::delete,
        "domains_list_records" => list_records,
        "domains_get_record" => {
            |world, call| show(world, 200, RECORDS, record_in_path(world, call)?)
        }
        "domains_create_record" => create_record,
        "domains_update_record" | "domains_patch_record" => update_record,
        "domains_delete_record" => delete_record,
        _ => return None,
    })
}

pub(super) fn remove_records(world: &mut World, domain: &str) {
    for record in records_of(world, domain) {
        world.remove(RECORDS, &record["id"]);
    }
}

fn belongs(world: &World, id: impl Id, domain: &str) -> bool {
    world.note(RECORDS, id, "domain") == domain
}

fn records_of(world: &World, domain: &str) -> Vec<Value> {
    world.all(RECORDS).filter(|record| belongs(world, &record["id"], domain)).cloned().collect()
}

fn new_record(world: &mut World) -> Value {
    json!({
        "id": world.next_id(), "name": "@", "ttl": DEFAULT_TTL,
        "priority": null, "port": null, "weight": null, "flags": null, "tag": null,
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let name = call.body["name"].text().to_lowercase();
    require(is_host_name(&name) && name.contains('.'), "name is not a valid domain")?;
    require(world.get("domains", &name).is_none(), "name already exists")?;
    world.insert(
        "domains",
        &name,
        json!({ "name": name, "ttl": DEFAULT_TTL, "zone_file": format!("$ORIGIN {name}.\n") }),
    );
    let servers =
        (1..=3).map(|n| json!({ "type": "NS", "data": format!("ns{n}.digitalocean.com") }));
    for standard in [json!({ "type": "SOA", "data": "1800" })].into_iter().chain(servers) {
        let record = new_record(world).merged(&standard);
        world.provide(RECORDS, &record["id"], record.clone());
        world.set_note(RECORDS, &record["id"], "domain", json!(name));
    }
    if let Some(address) = call.body.get("ip_address") {
        add_record(world, &name, &json!({ "type": "A", "data": address }))?;
    }
    show(world, 201, "domains", name)
}

fn list_records(world: &mut World, call: &Call) -> Answer {
    addressed(world, call)?;
    let domain = target(call).1;
    let full_name =
        |record: &Value| format!("{}.{domain}", record["name"].text()).replace("@.", "");
    common::page(world, call, RECORDS, |id, record| {
        belongs(world, id, &domain)
            && call.query("type").is_none_or(|kind| record["type"] == kind)
            && call.query("name").is_none_or(|name| full_name(record) == name)
    })
}

fn record_in_path<'a>(world: &World, call: &'a Call) -> Answer<&'a str> {
    let id = call.param("domain_record_id");
    ensure(belongs(world, id, &target(call).1), not_found)?;
    Ok(id)
}

fn create_record(world: &mut World, call: &Call) -> Answer {
    addressed(world, call)?;
    let id = add_record(world, &target(call).1, &call.body)?;
    show(world, 201, RECORDS, id)
}

fn add_record(world: &mut World, domain: &str, request: &Value) -> Answer<Value> {
    let record = new_record(world);
    let id = record["id"].clone();
    world.insert(RECORDS, &id, record);
    world.set_note(RECORDS, &id, "domain", json!(domain));
    set_record(world, domain, &id.key(), request)?;
    Ok(id)
}

fn update_record(world: &mut World, call: &Call) -> Answer {
    let id = record_in_path(world, call)?;
    require(
        fetch(world, RECORDS, id)?["type"] == call.body["type"],
        "a record's type cannot be changed",
    )?;
    set_record(world, &target(call).1, id, &call.body)?;
    show(world, 200, RECORDS, id)
}

fn set_record(world: &mut World, domain: &str, id: &str, request: &Value) -> Answer<()> {
    let mut record = fetch(world, RECORDS, id)?;
    record.copy_from(request, FIELDS);
    if let Some(data) = request["data"].as_str() {
        record["data"] = json!(canonical(record["type"].text(), data)?);
    }
    record["name"] = json!(record["name"].text().to_lowercase());
    let name = record["name"].text();
    require(
        name == "@" || (!name.is_empty() && !name.ends_with('.') && made_of(name, "-_.*")),
        "invalid name",
    )?;
    require(record["ttl"].number() >= 30, "ttl must be at least 30")?;
    let shares_name = |other: &Value| other["name"] == name && other["id"] != record["id"];
    for other in records_of(world, domain).into_iter().filter(shares_name) {
        require(
            other["type"] != "CNAME" && record["type"] != "CNAME",
            "CNAME records cannot share a name with other records",
        )?;
        world.edit(RECORDS, &other["id"], |other| other["ttl"] = record["ttl"].clone());
    }
    world.save(RECORDS, id, &record);
    Ok(())
}

/// A host name goes in with a final dot, and comes back without.
fn canonical(kind: &str, data: &str) -> Answer<String> {
    let (canonical, rule) = match kind {
        "A" => (data.parse::<Ipv4Addr>().ok().map(|ip| ip.to_string()), "be an IPv4 address"),
        "AAAA" => (data.parse::<Ipv6Addr>().ok().map(|ip| ip.to_string()), "be an IPv6 address"),
        "CNAME" | "MX" | "NS" | "SRV" if data != "@" => {
            (data.strip_suffix('.').map(str::to_owned), "end with a dot (.)")
        }
        "CAA" if !data.contains([':', ';']) => {
            (data.strip_suffix('.').map(str::to_owned), "end with a dot (.)")
        }
        _ => (Some(data.to_owned()), ""),
    };
    canonical.ok_or_else(|| invalid(&format!("Data needs to {rule}")))
}

fn delete_record(world: &mut World, call: &Call) -> Answer {
    world.remove(RECORDS, record_in_path(world, call)?);
    no_content()
}

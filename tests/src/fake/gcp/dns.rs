//! Cloud DNS: managed zones and their record sets.

use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::{Value, json};

use super::common::{
    self, check_labels, check_name, ensure_free, ensure_unchanged, error, fetch, invalid, require,
    show,
};
use crate::fake::cloud::{Answer, Call, Handler, ensure, no_content, reply};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::{is_host_name, is_within, now};
use crate::fake::world::World;

const ZONES: &str = "managedZones";
const PAGE: (usize, usize) = (1000, 1000);

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("dns.")? {
        "managedZones.list" => list_zones,
        "managedZones.get" => |world, call| reply(200, zone(world, call)?),
        "managedZones.create" => create_zone,
        "managedZones.patch" | "managedZones.update" => update_zone,
        "managedZones.delete" => delete_zone,
        "managedZoneOperations.get" => {
            |world, call| show(world, "dnsOperations", call.param("operation"))
        }
        "resourceRecordSets.list" => list_sets,
        "resourceRecordSets.get" => |world, call| show(world, "rrsets", &key_in_path(world, call)?),
        "resourceRecordSets.create" => create_set,
        "resourceRecordSets.patch" => patch_set,
        "resourceRecordSets.delete" => delete_set,
        "changes.create" => create_change,
        "changes.get" => |world, call| common::poll(world, "dnsChanges", call.param("changeId")),
        _ => return None,
    })
}

/// The zone in a request's path, which may give its name or its number.
fn zone(world: &World, call: &Call) -> Answer<Value> {
    let name = call.param("managedZone");
    let name = world.find(ZONES, "id", &json!(name)).map_or(name, |zone| zone["name"].text());
    show(world, ZONES, name).map(|reply| reply.body)
}

fn key(zone: &Value, set: &Value) -> String {
    format!("{}/{}/{}", zone["name"].text(), set["name"].text().to_lowercase(), set["type"].text())
}

fn key_in_path(world: &World, call: &Call) -> Answer<String> {
    Ok(key(&zone(world, call)?, &json!({ "name": call.param("name"), "type": call.param("type") })))
}

fn sets_of(world: &World, zone: &Value) -> Vec<Value> {
    common::listed(world, "rrsets", &format!("{}/", zone["name"].text()))
}

/// Whether a set is the SOA or NS that its zone cannot be without.
fn is_standard(zone: &Value, set: &Value) -> bool {
    set["name"] == zone["dnsName"] && matches!(set["type"].text(), "SOA" | "NS")
}

fn list_zones(world: &mut World, call: &Call) -> Answer {
    let mut zones = common::listed(world, ZONES, "");
    zones.retain(|zone| call.query("dnsName").is_none_or(|name| zone["dnsName"] == name));
    common::page(world, call, ZONES, zones, PAGE)
}

fn create_zone(world: &mut World, call: &Call) -> Answer {
    let name = check_name(&call.body["name"], 63)?;
    ensure_free(world, ZONES, name)?;
    check_labels(&call.body["labels"])?;
    let domain = call.body["dnsName"].text().to_lowercase();
    require(
        domain.strip_suffix('.').is_some_and(is_host_name),
        "dnsName must be a domain with a final dot",
    )?;
    let servers = [1, 2, 3, 4].map(|n| format!("ns-cloud-a{n}.googledomains.com."));
    let zone = json!({ "visibility": "public", "description": "" }).merged(&call.body).merged(&json!({
        "kind": "dns#managedZone", "id": world.next_id().to_string(), "dnsName": domain, "nameServers": servers, "creationTime": now(),
    }));
    let soa = format!("{} cloud-dns-hostmaster.google.com. 1 21600 3600 259200 300", servers[0]);
    for (kind, values) in [("NS", json!(servers)), ("SOA", json!([soa]))] {
        let set = json!({ "kind": "dns#resourceRecordSet", "name": domain, "type": kind, "ttl": 21_600, "rrdatas": values });
        world.provide("rrsets", key(&zone, &set), set);
    }
    world.insert(ZONES, name, zone);
    show(world, ZONES, name)
}

fn update_zone(world: &mut World, call: &Call) -> Answer {
    let old = zone(world, call)?;
    let base = if call.operation.ends_with(".patch") {
        old.clone()
    } else {
        json!({ "visibility": "public" })
    };
    let mut new = base.merged(&call.body);
    new.copy_from(&old, &["kind", "id", "nameServers", "creationTime"]);
    ensure_unchanged(&old, &new, &["name", "dnsName", "visibility"])?;
    check_labels(&new["labels"])?;
    world.save(ZONES, &old["name"], &new);
    let id = world.next_id().to_string();
    world.record("dnsOperations", &id, json!({ "kind": "dns#operation", "id": id, "type": "UPDATE", "status": "done", "startTime": now() }));
    show(world, "dnsOperations", &id)
}

fn delete_zone(world: &mut World, call: &Call) -> Answer {
    let zone = zone(world, call)?;
    let holds =
        |set: &Value| !is_standard(&zone, set) && world.get("rrsets", key(&zone, set)).is_some();
    ensure(!world.all("rrsets").any(holds), || {
        error(400, "containerNotEmpty", "The zone cannot be deleted because it is not empty")
    })?;
    common::remove(world, ZONES, zone["name"].text())?;
    no_content()
}

fn list_sets(world: &mut World, call: &Call) -> Answer {
    require(
        call.query("type").is_none() || call.query("name").is_some(),
        "type can be given only with name",
    )?;
    let mut sets = sets_of(world, &zone(world, call)?);
    sets.retain(|set| {
        ["name", "type"]
            .into_iter()
            .all(|field| call.query(field).is_none_or(|wanted| set[field] == wanted))
    });
    common::page(world, call, "rrsets", sets, PAGE)
}

fn canonical_set(zone: &Value, given: &Value) -> Answer<Value> {
    let name = given["name"].text().to_lowercase();
    require(
        is_within(&name, zone["dnsName"].text()),
        "The name must be within the zone, with a final dot",
    )?;
    let (kind, values) = (given["type"].text(), given["rrdatas"].items());
    require(
        !values.is_empty() || given["routingPolicy"].is_object(),
        "A record set needs rrdatas",
    )?;
    require(kind != "CNAME" || values.len() <= 1, "A CNAME has one value")?;
    let values: Option<Value> =
        values.iter().map(|value| canonical_value(kind, value.text())).collect();
    let values = values.ok_or_else(|| invalid("Invalid value for 'rrdatas'"))?;
    Ok(json!({ "kind": "dns#resourceRecordSet", "ttl": 0 })
        .merged(given)
        .merged(&json!({ "name": name, "rrdatas": values })))
}

fn canonical_value(kind: &str, value: &str) -> Option<String> {
    match kind {
        "A" => value.parse::<Ipv4Addr>().ok().map(|address| address.to_string()),
        "AAAA" => value.parse::<Ipv6Addr>().ok().map(|address| address.to_string()),
        "CNAME" | "MX" | "NS" | "SRV" | "PTR" => value.ends_with('.').then(|| value.to_owned()),
        // Text with no quotes is read as one string for each word.
        "TXT" if !value.starts_with('"') => Some(
            Vec::from_iter(value.split_whitespace().map(|word| format!("\"{word}\""))).join(" "),
        ),
        _ => Some(value.to_owned()),
    }
}

fn add(world: &mut World, zone: &Value, given: &Value) -> Answer<String> {
    let set = canonical_set(zone, given)?;
    let id = key(zone, &set);
    ensure_free(world, "rrsets", &id)?;
    let clash = sets_of(world, zone).iter().any(|other| {
        other["name"] == set["name"] && (other["type"] == "CNAME" || set["type"] == "CNAME")
    });
    ensure(!clash, || {
        error(400, "cnameResourceRecordSetConflict", "A CNAME cannot share its name")
    })?;
    let counted = !is_standard(zone, &set);
    world.insert("rrsets", &id, set);
    world.set_counted("rrsets", &id, counted);
    Ok(id)
}

fn create_set(world: &mut World, call: &Call) -> Answer {
    let zone = zone(world, call)?;
    let id = add(world, &zone, &call.body)?;
    show(world, "rrsets", &id)
}

fn patch_set(world: &mut World, call: &Call) -> Answer {
    let id = key_in_path(world, call)?;
    let old = fetch(world, "rrsets", &id)?;
    let new = canonical_set(&zone(world, call)?, &old.clone().merged(&call.body))?;
    ensure_unchanged(&old, &new, &["name", "type"])?;
    world.save("rrsets", &id, &new);
    show(world, "rrsets", &id)
}

fn ensure_whole(world: &World, zone: &Value) -> Answer<()> {
    let has = |kind| {
        world.get("rrsets", key(zone, &json!({ "name": zone["dnsName"], "type": kind }))).is_some()
    };
    ensure(has("SOA") && has("NS"), || error(400, "invalidZoneApex", "A zone needs its SOA and NS"))
}

fn delete_set(world: &mut World, call: &Call) -> Answer {
    common::remove(world, "rrsets", &key_in_path(world, call)?)?;
    ensure_whole(world, &zone(world, call)?)?;
    reply(200, json!({}))
}

/// All or nothing. A deletion must match the set exactly.
fn create_change(world: &mut World, call: &Call) -> Answer {
    let zone = zone(world, call)?;
    for given in call.body["deletions"].items() {
        let (given, stored) =
            (canonical_set(&zone, given)?, fetch(world, "rrsets", &key(&zone, given))?);
        let matches = given["ttl"] == stored["ttl"] && given["rrdatas"] == stored["rrdatas"];
        ensure(matches, || {
            error(412, "conditionNotMet", "Precondition not met for 'entity.change.deletions'")
        })?;
        world.remove("rrsets", key(&zone, &given));
    }
    for given in call.body["additions"].items() {
        add(world, &zone, given)?;
    }
    ensure_whole(world, &zone)?;
    let id = world.next_id().to_string();
    let change = json!({ "kind": "dns#change", "id": id, "status": "pending", "startTime": now() })
        .merged(&call.body);
    world.record("dnsChanges", &id, change);
    let started = show(world, "dnsChanges", &id);
    world.start_lasting(vec![subject("dnsChanges", &id)], move |world, _| {
        world.edit("dnsChanges", id, |change| change["status"] = json!("done"));
    });
    started
}

//! A zone's record sets, stored as `<zone id>/<name>/<type>`.

use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::{Value, json};

use super::common::{self, addressed, error, fetch, invalid, refusal, taken, wrapped};
use super::{actions, labels};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{is_lower_case, is_within, made_of};
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_zone_rrsets" => list,
        "get_zone_rrset" => {
            |world, call| reply(200, wrapped(world, "rrsets", key_in_path(world, call)?)?)
        }
        "create_zone_rrset" => create,
        "update_zone_rrset" => update,
        "delete_zone_rrset" => delete,
        "change_zone_rrset_protection" => change_protection,
        "change_zone_rrset_ttl" => {
            |w, call| change(w, call, |rrset| rrset["ttl"] = call.body["ttl"].clone())
        }
        "set_zone_rrset_records" => {
            |w, call| change(w, call, |rrset| rrset.copy_from(&call.body, &["records"]))
        }
        "add_zone_rrset_records" => add_records,
        "remove_zone_rrset_records" => remove_records,
        _ => return None,
    })
}

/// Adds a set that every zone has, unless the client brought its own.
pub(super) fn provide(world: &mut World, zone: &Value, kind: &str, values: &[&str]) {
    let records: Value =
        values.iter().map(|value| json!({ "value": value, "comment": "" })).collect();
    let rrset = new_rrset(zone, &json!({ "name": "@", "type": kind, "records": records }));
    if world.get("rrsets", key(&rrset)).is_none() {
        world.provide("rrsets", key(&rrset), rrset);
    }
}

pub(super) fn add(world: &mut World, zone: &Value, request: &Value) -> Answer<Value> {
    ensure(zone["mode"] == "primary", || refusal("incorrect_zone_mode"))?;
    labels::check(&request["labels"])?;
    let name = request["name"].text();
    let is_label =
        |label: &str| label == "*" || ((1..=63).contains(&label.len()) && made_of(label, "-_"));
    let relative = !is_within(name, zone["name"].text());
    ensure(
        name == "@" || (name.split('.').all(is_label) && is_lower_case(name) && relative),
        || invalid("name", "must be in lower case and relative to the zone"),
    )?;
    let mut rrset = new_rrset(&zone["id"], request);
    ensure(world.get("rrsets", key(&rrset)).is_none(), || taken("name"))?;
    let clash = world.all("rrsets").any(|other| {
        let same_name = other["zone"] == zone["id"] && other["name"] == name;
        same_name && (other["type"] == "CNAME" || rrset["type"] == "CNAME")
    });
    ensure(!clash, || invalid("type", "a CNAME cannot share its name"))?;
    normalise(&mut rrset)?;
    world.insert("rrsets", key(&rrset), rrset.clone());
    Ok(rrset)
}

fn new_rrset(zone: &Value, request: &Value) -> Value {
    json!({
        "id": format!("{}/{}", request["name"].text(), request["type"].text()),
        "zone": zone,
        "name": request["name"],
        "type": request["type"],
        "ttl": request["ttl"],
        "labels": request["labels"].or(json!({})),
        "protection": { "change": false },
        "records": request["records"],
    })
}

fn key(rrset: &Value) -> String {
    format!("{}/{}", rrset["zone"], rrset["id"].text())
}

fn key_in_path(world: &World, call: &Call) -> Answer<String> {
    Ok(format!(
        "{}/{}/{}",
        addressed(world, call)?["id"],
        call.param("rr_name"),
        call.param("rr_type")
    ))
}

/// Checks the records, and puts them in an order that a client is unlikely to have sent.
fn normalise(rrset: &mut Value) -> Answer<()> {
    ensure(rrset["ttl"].is_null() || rrset["ttl"].number() >= 60, || {
        invalid("ttl", "must be at least 60")
    })?;
    let kind = rrset["type"].text().to_owned();
    let records = rrset["records"].items_mut();
    for record in records.iter_mut() {
        let value = canonical(&kind, record["value"].text());
        record["value"] =
            json!(value.ok_or_else(|| invalid("records", &format!("invalid {kind} value")))?);
        record["comment"] = record["comment"].or("");
    }
    records.sort_by(|a, b| b["value"].text().cmp(a["value"].text()));
    let distinct = records.windows(2).all(|pair| pair[0]["value"] != pair[1]["value"]);
    ensure(distinct && !records.is_empty(), || {
        invalid("records", "must be distinct, and not empty")
    })?;
    ensure(kind != "CNAME" || records.len() == 1, || invalid("records", "a CNAME has one value"))
}

fn canonical(kind: &str, value: &str) -> Option<String> {
    let words: Vec<_> = value.split(' ').collect();
    let numbers_then_one = |count: usize| {
        words.len() == count + 1 && words[..count].iter().all(|n| n.parse::<u16>().is_ok())
    };
    let valid = match kind {
        "A" => value.parse::<Ipv4Addr>().is_ok(),
        "AAAA" => {
            return value.parse::<Ipv6Addr>().ok().map(|address| address.to_string());
        }
        "TXT" => is_quoted_text(value),
        "MX" => numbers_then_one(1),
        "SRV" => numbers_then_one(3),
        "CNAME" | "NS" | "PTR" => !value.is_empty() && made_of(value, "-_.@"),
        _ => !value.is_empty(),
    };
    valid.then(|| value.to_owned())
}

/// Whether `value` is quoted strings of at most 255 bytes each.
fn is_quoted_text(value: &str) -> bool {
    let mut bytes = value.bytes();
    // The length of the string that is open, if one is.
    let mut open = None;
    while let Some(byte) = bytes.next() {
        open = match (open, byte) {
            (None, b'"') => Some(0),
            (None, b' ') | (Some(_), b'"') => None,
            (None, _) | (Some(255), _) => return false,
            (Some(length), _) => {
                // An escape is one character, or three decimal digits.
                if byte == b'\\' && bytes.next().is_some_and(|escaped| escaped.is_ascii_digit()) {
                    bytes.nth(1);
                }
                Some(length + 1)
            }
        };
    }
    open.is_none() && value.starts_with('"')
}

/// The action of a change to a set, which does not lock its zone.
fn started(world: &mut World, call: &Call, rrset: &Value) -> Value {
    let command = call.operation.replace("_zone", "");
    let mut action = actions::start(world, &command, &[], |_| {});
    action["resources"] = json!([{ "id": rrset["zone"], "type": "zone" }]);
    world.save("actions", &action["id"], &action);
    json!({ "action": action })
}

fn list(world: &mut World, call: &Call) -> Answer {
    let zone = addressed(world, call)?;
    common::page(world, call, "rrsets", |rrset| rrset["zone"] == zone["id"])
}

fn create(world: &mut World, call: &Call) -> Answer {
    let zone = addressed(world, call)?;
    let rrset = add(world, &zone, &call.body)?;
    let mut created = started(world, call, &rrset);
    created["rrset"] = rrset;
    reply(201, created)
}

fn update(world: &mut World, call: &Call) -> Answer {
    let key = key_in_path(world, call)?;
    labels::check(&call.body["labels"])?;
    world.edit("rrsets", &key, |rrset| rrset.copy_from(&call.body, &["labels"]));
    reply(200, wrapped(world, "rrsets", key)?)
}

fn unprotected(world: &World, call: &Call) -> Answer<Value> {
    let rrset = fetch(world, "rrsets", key_in_path(world, call)?)?;
    ensure(rrset["protection"]["change"] != true, || {
        error(423, "protected", "rrset is change protected")
    })?;
    Ok(rrset)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let rrset = unprotected(world, call)?;
    ensure(rrset["id"] != "@/SOA" && rrset["id"] != "@/NS", || {
        invalid("type", "a zone needs its SOA and NS")
    })?;
    world.remove("rrsets", key(&rrset));
    reply(201, started(world, call, &rrset))
}

fn change(world: &mut World, call: &Call, change: impl FnOnce(&mut Value)) -> Answer {
    let mut rrset = unprotected(world, call)?;
    change(&mut rrset);
    normalise(&mut rrset)?;
    world.save("rrsets", key(&rrset), &rrset);
    reply(201, started(world, call, &rrset))
}

fn change_protection(world: &mut World, call: &Call) -> Answer {
    let mut rrset = fetch(world, "rrsets", key_in_path(world, call)?)?;
    rrset["protection"].copy_from(&call.body, &["change"]);
    world.save("rrsets", key(&rrset), &rrset);
    reply(201, started(world, call, &rrset))
}

/// Makes the set if there is none.
fn add_records(world: &mut World, call: &Call) -> Answer {
    if world.get("rrsets", key_in_path(world, call)?).is_some() {
        return change(world, call, |rrset| {
            rrset["records"].items_mut().extend_from_slice(call.body["records"].items())
        });
    }
    let zone = addressed(world, call)?;
    let request =
        json!({ "name": call.param("rr_name"), "type": call.param("rr_type") }).merged(&call.body);
    let rrset = add(world, &zone, &request)?;
    reply(201, started(world, call, &rrset))
}

/// Deletes the set if no record is left.
fn remove_records(world: &mut World, call: &Call) -> Answer {
    let kept = |record: &Value| {
        call.body["records"].items().iter().all(|gone| gone["value"] != record["value"])
    };
    if !unprotected(world, call)?["records"].items().iter().any(kept) {
        return delete(world, call);
    }
    change(world, call, |rrset| rrset["records"].items_mut().retain(kept))
}

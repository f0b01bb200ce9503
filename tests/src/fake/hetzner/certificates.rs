//! Certificates, managed and uploaded.

use std::time::Duration;

use serde_json::{Value, json};

use super::actions;
use super::common::{self, addressed, error, invalid, new_object, wrapped};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{CERTIFICATE_PEM, is_host_name, is_within, now, time_in};
use crate::fake::world::World;

const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_certificates" => common::list,
        "get_certificate" => common::get,
        "create_certificate" => create,
        "update_certificate" => common::update,
        "delete_certificate" => delete,
        "retry_certificate" => retry,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, certificate: &mut Value) {
    let uses = |service: &Value| service["http"]["certificates"].has(&certificate["id"]);
    let users = world
        .all("load_balancers")
        .filter(|balancer| balancer["services"].items().iter().any(uses));
    certificate["used_by"] =
        users.map(|balancer| json!({ "id": balancer["id"], "type": "load_balancer" })).collect();
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let mut certificate = json!({
        "type": body["type"].or("uploaded"),
        "domain_names": body["domain_names"].or(json!([])),
        "certificate": null, "fingerprint": null, "not_valid_before": null, "not_valid_after": null, "status": null,
    })
    .merged(&new_object(world, call)?);
    let id = certificate["id"].clone();
    let managed = certificate["type"] == "managed";
    if managed {
        let names = body["domain_names"].items();
        let legal = |name: &Value| is_host_name(name.text().trim_start_matches("*."));
        ensure(!names.is_empty() && names.iter().all(legal), || {
            invalid("domain_names", "must be domain names")
        })?;
    } else {
        for field in ["certificate", "private_key"] {
            ensure(body[field].text().contains("-----BEGIN "), || invalid(field, "must be PEM"))?;
        }
        make_valid(&mut certificate, body["certificate"].text());
    }
    world.insert("certificates", &id, certificate);
    let action = managed.then(|| issue(world, &id));
    let mut created = wrapped(world, "certificates", &id)?;
    created["action"] = json!(action);
    reply(201, created)
}

fn retry(world: &mut World, call: &Call) -> Answer {
    let certificate = common::idle(world, call)?;
    ensure(certificate["status"]["issuance"] == "failed", || {
        invalid("id", "the certificate has not failed")
    })?;
    reply(201, json!({ "action": issue(world, &certificate["id"]) }))
}

/// Issuing fails unless each name is in one of the project's zones.
fn issue(world: &mut World, id: &Value) -> Value {
    let pending = json!({ "issuance": "pending", "renewal": "unavailable", "error": null });
    world.edit("certificates", id, |certificate| certificate["status"] = pending);
    let own = id.clone();
    actions::start_fallible(world, "create_certificate", &[("certificates", id)], move |world| {
        let mut certificate = common::fetch(world, "certificates", &own).ok()?;
        if certificate["domain_names"].items().iter().all(|name| has_zone(world, name.text())) {
            certificate["status"] =
                json!({ "issuance": "completed", "renewal": "scheduled", "error": null });
            make_valid(&mut certificate, CERTIFICATE_PEM);
        } else {
            let error = json!({ "code": "dns_zone_not_found", "message": "DNS zone not found" });
            certificate["status"].merge(&json!({ "issuance": "failed", "error": error }));
        }
        world.save("certificates", &own, &certificate);
        Some(certificate["status"]["error"].take()).filter(Value::is_object)
    })
}

fn has_zone(world: &World, name: &str) -> bool {
    world.all("zones").any(|zone| is_within(name, zone["name"].text()))
}

fn make_valid(certificate: &mut Value, pem: &str) {
    certificate.merge(&json!({
        "certificate": pem,
        "fingerprint": (["03"; 32].join(":")),
        "not_valid_before": now(),
        "not_valid_after": time_in(LIFETIME),
    }));
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let mut certificate = addressed(world, call)?;
    derive(world, &mut certificate);
    ensure(certificate["used_by"].items().is_empty(), || {
        error(422, "resource_in_use", "certificate is still in use")
    })?;
    common::delete(world, call)
}

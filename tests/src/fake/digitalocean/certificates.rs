//! Certificates, from Let's Encrypt or uploaded.

use std::time::Duration;

use serde_json::{Value, json};

use super::common::{self, addressed, error, require, settle, show};
use crate::fake::cloud::{Answer, Call, Handler, ensure};
use crate::fake::json::Json;
use crate::fake::values::{is_within, now, time_in};
use crate::fake::world::World;

const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "certificates_list" => common::list,
        "certificates_get" => common::get,
        "certificates_create" => create,
        "certificates_delete" => delete,
        _ => return None,
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    require(
        world.find("certificates", "name", &body["name"]).is_none(),
        "a certificate with that name already exists",
    )?;
    let managed = body["type"] == "lets_encrypt";
    require(
        managed != body["dns_names"].items().is_empty(),
        "dns_names go with the type lets_encrypt",
    )?;
    let is_hosted = |name: &Value| {
        world.all("domains").any(|domain| is_within(name.text(), domain["name"].text()))
    };
    require(
        body["dns_names"].items().iter().all(is_hosted),
        "the domain is not managed in this account",
    )?;
    let id = json!(world.next_uuid());
    let certificate = json!({
        "id": id,
        "name": body["name"],
        "type": body["type"].or("custom"),
        "dns_names": body["dns_names"].items(),
        "state": if managed { "pending" } else { "verified" },
        "sha1_fingerprint": "0".repeat(40),
        "created_at": now(),
        "not_after": time_in(LIFETIME),
    });
    world.insert("certificates", &id, certificate);
    if managed {
        settle(
            world,
            "certificates",
            &id,
            json!({ "state": "verified" }),
            json!({ "state": "error" }),
        );
    }
    show(world, 201, "certificates", id)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let id = addressed(world, call)?["id"].take();
    let rules =
        world.all("load_balancers").flat_map(|balancer| balancer["forwarding_rules"].items());
    let users = rules.filter(|rule| rule["certificate_id"] == id).count();
    ensure(users == 0, || {
        error(403, "Make sure the certificate is not in use before deleting it")
    })?;
    common::delete(world, call)
}

//! Secret Manager: secrets and their versions.

use serde_json::{Value, json};

use super::GCP_PROJECT_NUMBER;
use super::common::{
    self, apply_mask, check_etag, check_labels, ensure_free, error, fetch, fresh_tag, require, show,
};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::{made_of, now};
use crate::fake::world::World;

const VERSIONS: &str = "secretVersions";
const PAGE: (usize, usize) = (25_000, 25_000);
const UPDATABLE: &[&str] = &[
    "labels",
    "annotations",
    "topics",
    "rotation",
    "expireTime",
    "ttl",
    "versionAliases",
    "versionDestroyTtl",
    "customerManagedEncryption",
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("secretmanager.projects.secrets.")? {
        "list" => |world, call| {
            common::page(world, call, "secrets", common::listed(world, "secrets", ""), PAGE)
        },
        "get" => |world, call| show(world, "secrets", call.param("secretsId")),
        "create" => create,
        "patch" => patch,
        "delete" => |world, call| {
            common::remove(world, "secrets", call.param("secretsId")).and(reply(200, json!({})))
        },
        "addVersion" => add_version,
        "versions.list" => list_versions,
        "versions.get" => |world, call| show(world, VERSIONS, &version_in_path(world, call)),
        "versions.access" => access,
        "versions.enable" => |world, call| set_state(world, call, "ENABLED"),
        "versions.disable" => |world, call| set_state(world, call, "DISABLED"),
        "versions.destroy" => |world, call| set_state(world, call, "DESTROYED"),
        _ => return None,
    })
}

/// Names come back with the project's number, whichever form was sent.
fn full_name(path: &str) -> String {
    format!("projects/{GCP_PROJECT_NUMBER}/secrets/{path}")
}

fn create(world: &mut World, call: &Call) -> Answer {
    let id = call.query("secretId").unwrap_or_default();
    require((1..=255).contains(&id.len()) && made_of(id, "_-"), "Invalid secretId")?;
    ensure_free(world, "secrets", id)?;
    let replication = &call.body["replication"];
    require(
        replication["automatic"].is_object() != replication["userManaged"].is_object(),
        "Secret.replication must be specified",
    )?;
    check_labels(&call.body["labels"])?;
    let own = json!({ "name": full_name(id), "createTime": now(), "etag": fresh_tag(world), "tags": null, "ttl": null });
    world.insert("secrets", id, call.body.clone().merged(&own));
    show(world, "secrets", id)
}

fn patch(world: &mut World, call: &Call) -> Answer {
    let id = call.param("secretsId");
    let mut secret = fetch(world, "secrets", id)?;
    check_etag(&secret["etag"], &call.body["etag"])?;
    apply_mask(&mut secret, &call.body, call.query("updateMask").unwrap_or_default(), UPDATABLE)?;
    check_labels(&secret["labels"])?;
    secret.merge(&json!({ "etag": fresh_tag(world), "ttl": null }));
    world.save("secrets", id, &secret);
    show(world, "secrets", id)
}

/// Oldest first.
fn versions(world: &World, call: &Call) -> Vec<Value> {
    common::listed(world, VERSIONS, &format!("{}/", call.param("secretsId")))
}

fn version_in_path(world: &World, call: &Call) -> String {
    match call.param("versionsId") {
        "latest" => format!("{}/{}", call.param("secretsId"), versions(world, call).len()),
        number => format!("{}/{number}", call.param("secretsId")),
    }
}

fn add_version(world: &mut World, call: &Call) -> Answer {
    let secret = call.param("secretsId");
    fetch(world, "secrets", secret)?;
    let data = &call.body["payload"]["data"];
    require(
        (1..=(64 * 1024_usize).div_ceil(3) * 4).contains(&data.text().len()),
        "The payload must be from 1 byte to 64 KiB",
    )?;
    let number = versions(world, call).len() + 1;
    let id = format!("{secret}/{number}");
    let name = full_name(&format!("{secret}/versions/{number}"));
    let version =
        json!({ "name": name, "state": "ENABLED", "createTime": now(), "etag": fresh_tag(world) });
    world.provide(VERSIONS, &id, version);
    world.set_note(VERSIONS, &id, "data", data.clone());
    show(world, VERSIONS, &id)
}

fn list_versions(world: &mut World, call: &Call) -> Answer {
    fetch(world, "secrets", call.param("secretsId"))?;
    common::page(world, call, "versions", versions(world, call).into_iter().rev().collect(), PAGE)
}

fn access(world: &mut World, call: &Call) -> Answer {
    let id = version_in_path(world, call);
    let version = fetch(world, VERSIONS, &id)?;
    ensure(version["state"] == "ENABLED", || {
        error(400, "failedPrecondition", "The version is not enabled")
    })?;
    reply(
        200,
        json!({ "name": version["name"], "payload": { "data": world.note(VERSIONS, id, "data") } }),
    )
}

fn set_state(world: &mut World, call: &Call, state: &str) -> Answer {
    let id = version_in_path(world, call);
    ensure(fetch(world, VERSIONS, &id)?["state"] != "DESTROYED", || {
        error(400, "failedPrecondition", "The version is destroyed")
    })?;
    world.edit(VERSIONS, &id, |version| version["state"] = json!(state));
    show(world, VERSIONS, &id)
}

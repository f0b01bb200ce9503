//! The account, stored as `accounts`/`own` so that a test can change its team, and its SSH keys.

use serde_json::{Value, json};

use super::common::{self, error, invalid, not_found, require, show};
use crate::fake::cloud::{Answer, Call, Handler, ensure, no_content};
use crate::fake::json::Json;
use crate::fake::values::ssh_fingerprint;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "account_get" => get,
        "sshKeys_list" => common::list,
        "sshKeys_get" => |world, call| show(world, 200, "ssh_keys", key_in_path(world, call)?),
        "sshKeys_create" => create_key,
        "sshKeys_update" => rename_key,
        "sshKeys_delete" => delete_key,
        _ => return None,
    })
}

pub(super) fn seed(world: &mut World) {
    let account = json!({
        "uuid": world.next_uuid(),
        "team": { "uuid": world.next_uuid(), "name": "Team" },
        "email": "owner@example.com", "email_verified": true, "status": "active", "status_message": "",
        "droplet_limit": 10_000, "floating_ip_limit": 10,
    });
    world.provide("accounts", "own", account);
}

/// The key with this id or fingerprint.
pub(super) fn key<'a>(world: &'a World, identifier: &Value) -> Option<&'a Value> {
    world.get("ssh_keys", identifier).or_else(|| world.find("ssh_keys", "fingerprint", identifier))
}

fn get(world: &mut World, _: &Call) -> Answer {
    ensure(!world.narrow_scopes, || {
        error(403, "You are not authorized to perform this operation")
    })?;
    show(world, 200, "accounts", "own")
}

fn key_in_path(world: &World, call: &Call) -> Answer<u64> {
    key(world, &json!(call.param("ssh_key_identifier")))
        .map(|key| key["id"].number())
        .ok_or_else(not_found)
}

fn create_key(world: &mut World, call: &Call) -> Answer {
    let public_key = call.body["public_key"].text().trim();
    let fingerprint =
        json!(ssh_fingerprint(public_key).ok_or_else(|| invalid("Key invalid type"))?);
    require(key(world, &fingerprint).is_none(), "SSH Key is already in use on your account")?;
    let id = world.next_id();
    let key = json!({ "id": id, "name": call.body["name"], "public_key": public_key, "fingerprint": fingerprint });
    world.insert("ssh_keys", id, key);
    show(world, 201, "ssh_keys", id)
}

fn rename_key(world: &mut World, call: &Call) -> Answer {
    let id = key_in_path(world, call)?;
    world.edit("ssh_keys", id, |key| key.copy_from(&call.body, &["name"]));
    show(world, 200, "ssh_keys", id)
}

fn delete_key(world: &mut World, call: &Call) -> Answer {
    world.remove("ssh_keys", key_in_path(world, call)?);
    no_content()
}

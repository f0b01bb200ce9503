//! SSH keys.

use serde_json::json;

use super::common::{self, invalid, new_object, taken, wrapped};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::values::ssh_fingerprint;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_ssh_keys" => common::list,
        "get_ssh_key" => common::get,
        "create_ssh_key" => create,
        "update_ssh_key" => common::update,
        "delete_ssh_key" => common::delete,
        _ => return None,
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let mut key = new_object(world, call)?;
    let public_key = call.body["public_key"].text().trim();
    let fingerprint = ssh_fingerprint(public_key)
        .ok_or_else(|| invalid("public_key", "is not an SSH public key"))?;
    key.merge(&json!({ "public_key": public_key, "fingerprint": fingerprint }));
    ensure(world.find("ssh_keys", "fingerprint", &key["fingerprint"]).is_none(), || {
        taken("public_key")
    })?;
    world.insert("ssh_keys", &key["id"], key.clone());
    reply(201, wrapped(world, "ssh_keys", &key["id"])?)
}

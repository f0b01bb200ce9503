//! Volumes. A volume's `server` is the one record of its attachment.

use serde_json::{Value, json};

use super::actions;
use super::common::{
    self, act, ensure_idle, error, fetch, idle, invalid, named, new_object, refusal, wrapped,
};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::json::Json;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_volumes" => common::list,
        "get_volume" => common::get,
        "create_volume" => create,
        "update_volume" => common::update,
        "delete_volume" => delete,
        "change_volume_protection" => common::change_protection,
        "attach_volume" => attach_action,
        "detach_volume" => detach,
        "resize_volume" => resize,
        _ => return None,
    })
}

pub(super) fn attach(world: &mut World, id: &Value, server: &Value) -> Answer<()> {
    let mut volume = fetch(world, "volumes", id)?;
    ensure_idle(world, "volumes", id)?;
    ensure_idle(world, "servers", &server["id"])?;
    ensure(volume["server"].is_null(), || refusal("volume_already_attached"))?;
    ensure(volume["location"]["id"] == server["location"]["id"], || {
        invalid("server", "the volume and the server must be in the same location")
    })?;
    volume["server"] = server["id"].clone();
    world.save("volumes", id, &volume);
    Ok(())
}

fn size(request: &Value) -> Answer<u64> {
    let size = request["size"].number();
    ensure((10..=10_240).contains(&size), || invalid("size", "must be from 10 to 10240 GB"))?;
    Ok(size)
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let common = new_object(world, call)?;
    let id = common["id"].clone();
    let server = body.get("server").map(|id| fetch(world, "servers", id)).transpose()?;
    let location = match (&server, body.get("location")) {
        (Some(server), None) => server["location"].clone(),
        (None, Some(name)) => named(world, "locations", "location", name)?,
        _ => {
            return Err(invalid("location", "exactly one of location and server is required"));
        }
    };
    ensure(body["automount"] != true || server.is_some(), || {
        invalid("automount", "needs a server")
    })?;
    ensure(matches!(body["format"].as_str(), None | Some("xfs" | "ext4")), || {
        invalid("format", "must be xfs or ext4")
    })?;
    let volume = json!({
        "server": null,
        "location": location,
        "size": size(body)?,
        "linux_device": format!("/dev/disk/by-id/scsi-0HC_Volume_{id}"),
        "protection": { "delete": false },
        "status": "creating",
        "format": body["format"],
    });
    world.insert("volumes", &id, volume.merged(&common));
    let made = id.clone();
    let action = actions::start(world, "create_volume", &[("volumes", &id)], move |world| {
        world.edit("volumes", made, |volume| volume["status"] = json!("available"));
    });
    let next = server.map(|server| start_attaching(world, &id, &server)).transpose()?;
    let mut created = wrapped(world, "volumes", &id)?;
    created["action"] = action;
    created["next_actions"] = next.into_iter().collect();
    reply(201, created)
}

fn start_attaching(world: &mut World, id: &Value, server: &Value) -> Answer<Value> {
    attach(world, id, server)?;
    Ok(actions::start(
        world,
        "attach_volume",
        &[("volumes", id), ("servers", &server["id"])],
        |_| {},
    ))
}

fn attach_action(world: &mut World, call: &Call) -> Answer {
    let volume = idle(world, call)?;
    let server = fetch(world, "servers", &call.body["server"])?;
    reply(201, json!({ "action": start_attaching(world, &volume["id"], &server)? }))
}

fn detach(world: &mut World, call: &Call) -> Answer {
    let volume = idle(world, call)?;
    let (id, server) = (volume["id"].clone(), &volume["server"]);
    ensure(!server.is_null(), || error(422, "service_error", "the volume is not attached"))?;
    ensure_idle(world, "servers", server)?;
    let action = actions::start(
        world,
        "detach_volume",
        &[("volumes", &volume["id"]), ("servers", server)],
        move |world| {
            world.edit("volumes", id, |volume| volume["server"] = Value::Null);
        },
    );
    reply(201, json!({ "action": action }))
}

fn resize(world: &mut World, call: &Call) -> Answer {
    act(world, call, |_, volume| {
        let size = size(&call.body)?;
        ensure(size > volume["size"].number(), || {
            invalid("size", "must be larger than the current size")
        })?;
        volume["size"] = json!(size);
        Ok(())
    })
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let volume = common::deletable(world, call)?;
    ensure(volume["server"].is_null(), || {
        error(422, "service_error", "the volume is still attached to a server")
    })?;
    common::delete(world, call)
}

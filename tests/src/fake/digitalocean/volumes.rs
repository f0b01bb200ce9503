//! Volumes. A volume's `droplet_ids` is the one record of its attachment.

use serde_json::{Value, json};

use super::common::{self, ensure_idle, error, fetch, idle, require, show};
use super::{actions, catalog, tags};
use crate::fake::cloud::{Answer, Call, Handler, ensure};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::{is_lower_case, made_of, now};
use crate::fake::world::World;

const MOST_GIGABYTES: u64 = 16_384;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "volumes_list" => list,
        "volumes_get" => common::get,
        "volumes_create" => create,
        "volumes_delete" => delete,
        "volumeActions_post_byId" => act,
        _ => return None,
    })
}

pub(super) fn attach(world: &mut World, id: &Value, droplet: &Value) -> Answer<()> {
    let mut volume = fetch(world, "volumes", id)?;
    require(
        volume["droplet_ids"].items().is_empty(),
        "the volume is already attached to a Droplet",
    )?;
    require(
        volume["region"]["slug"] == droplet["region"]["slug"],
        "the volume and the Droplet are in different regions",
    )?;
    volume["droplet_ids"] = json!([droplet["id"]]);
    world.save("volumes", id, &volume);
    Ok(())
}

fn list(world: &mut World, call: &Call) -> Answer {
    common::page(world, call, "volumes", |_, volume| {
        call.query("name").is_none_or(|name| volume["name"] == name)
            && call.query("region").is_none_or(|region| volume["region"]["slug"] == region)
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let name = body["name"].text();
    let legal = name.len() <= 64
        && made_of(name, "-")
        && is_lower_case(name)
        && name.starts_with(char::is_alphabetic);
    require(legal, "name must start with a letter, and hold at most 64 of a-z, 0-9 and -")?;
    require((1..=MOST_GIGABYTES).contains(&body["size_gigabytes"].number()), "invalid size")?;
    require(
        matches!(body["filesystem_type"].as_str(), None | Some("ext4" | "xfs")),
        "invalid filesystem_type",
    )?;
    let taken = world
        .all("volumes")
        .any(|other| other["name"] == name && other["region"]["slug"] == body["region"]);
    ensure(!taken, || error(409, "a volume with that name already exists"))?;
    let id = world.next_uuid();
    let volume = json!({
        "id": id,
        "name": name,
        "description": body["description"].or(""),
        "region": catalog::region(world, &body["region"])?,
        "size_gigabytes": body["size_gigabytes"],
        "filesystem_type": body["filesystem_type"].or(""),
        "filesystem_label": body["filesystem_label"].or(""),
        "tags": tags::make(world, &body["tags"])?,
        "droplet_ids": [],
        "created_at": now(),
    });
    world.insert("volumes", &id, volume);
    show(world, 201, "volumes", id)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let volume = idle(world, call)?;
    ensure(volume["droplet_ids"].items().is_empty(), || {
        error(409, "an attached volume cannot be deleted")
    })?;
    common::delete(world, call)
}

fn act(world: &mut World, call: &Call) -> Answer {
    let volume = idle(world, call)?;
    let (id, kind) = (volume["id"].clone(), call.body["type"].text());
    let mut locks = Vec::new();
    let outcome = if kind == "resize" {
        let larger = volume["size_gigabytes"].number() + 1..=MOST_GIGABYTES;
        require(larger.contains(&call.body["size_gigabytes"].number()), "a volume can only grow")?;
        json!({ "size_gigabytes": call.body["size_gigabytes"] })
    } else {
        let droplet = fetch(world, "droplets", &call.body["droplet_id"])?;
        ensure_idle(world, "droplets", &droplet["id"])?;
        locks.push(subject("droplets", &droplet["id"]));
        if kind == "attach" {
            attach(world, &id, &droplet)?;
            json!({})
        } else {
            require(
                volume["droplet_ids"].has(&droplet["id"]),
                "the volume is not attached to that Droplet",
            )?;
            json!({ "droplet_ids": [] })
        }
    };
    let action = actions::start(
        world,
        &format!("{kind}_volume"),
        ("volumes", &volume),
        locks,
        move |world| {
            world.edit("volumes", id, |volume| volume.merge(&outcome));
        },
    );
    show(world, 202, "actions", action)
}

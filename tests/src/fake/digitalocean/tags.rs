//! Tags, which are objects of their own, stored under their name in lower case.

use serde_json::{Value, json};

use super::common::{self, add_all, addressed, fetch, remove_all, require, show};
use crate::fake::cloud::{Answer, Call, Handler, no_content};
use crate::fake::json::Json;
use crate::fake::values::made_of;
use crate::fake::world::World;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "tags_list" => common::list,
        "tags_get" => common::get,
        "tags_create" => create,
        "tags_delete" => common::delete,
        "tags_assign_resources" => |world, call| retag(world, call, add_all),
        "tags_unassign_resources" => |world, call| retag(world, call, remove_all),
        _ => return None,
    })
}

pub(super) fn derive(world: &World, tag: &mut Value) {
    let mut total = 0;
    for collection in ["droplets", "volumes", "databases"] {
        let count = world.all(collection).filter(|object| object["tags"].has(&tag["name"])).count();
        tag["resources"][collection] = json!({ "count": count });
        total += count;
    }
    tag["resources"]["count"] = json!(total);
}

/// The tag's name as it was first spelt, if it exists.
pub(super) fn spelling<'a>(world: &'a World, name: &str) -> Option<&'a Value> {
    world.get("tags", name.to_lowercase()).map(|tag| &tag["name"])
}

/// Makes the tags that come with an object. Whoever has seen the object can see them.
pub(super) fn make(world: &mut World, names: &Value) -> Answer<Value> {
    let unseen_for = std::mem::take(&mut world.unseen_for);
    let made = make_missing(world, names);
    world.unseen_for = unseen_for;
    made
}

/// Makes those of `names` that do not exist, and returns them all as they were first spelt.
fn make_missing(world: &mut World, names: &Value) -> Answer<Value> {
    let mut spelt = json!([]);
    for name in names.items().iter().map(Json::text) {
        require(
            (1..=255).contains(&name.len()) && made_of(name, "_:-"),
            "tag names may hold only letters, digits, _, : and -",
        )?;
        if spelling(world, name).is_none() {
            world.insert("tags", name.to_lowercase(), json!({ "name": name }));
        }
        add_all(&mut spelt, &json!([spelling(world, name)]));
    }
    Ok(spelt)
}

/// Whether an object has the tag that the query's `tag_name` asks for, if it asks.
pub(super) fn selects(call: &Call, object: &Value) -> bool {
    let has = |wanted: &str| {
        object["tags"].items().iter().any(|tag| tag.text().eq_ignore_ascii_case(wanted))
    };
    call.query("tag_name").is_none_or(has)
}

pub(super) fn untag_all(world: &mut World, name: &Value) {
    for collection in ["droplets", "volumes", "databases", "kubernetes_clusters", "firewalls"] {
        world.edit_where(
            collection,
            |object| object["tags"].has(name),
            |object| remove_all(&mut object["tags"], &json!([name])),
        );
    }
}

/// Succeeds if the tag exists already.
fn create(world: &mut World, call: &Call) -> Answer {
    make_missing(world, &json!([call.body["name"]]))?;
    show(world, 201, "tags", call.body["name"].text().to_lowercase())
}

fn retag(world: &mut World, call: &Call, change: fn(&mut Value, &Value)) -> Answer {
    let names = json!([addressed(world, call)?["name"]]);
    for resource in call.body["resources"].items() {
        let collection = format!("{}s", resource["resource_type"].text());
        fetch(world, &collection, &resource["resource_id"])?;
        world.edit(&collection, &resource["resource_id"], |object| {
            change(&mut object["tags"], &names)
        });
    }
    no_content()
}

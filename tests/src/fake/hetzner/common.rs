//! Errors, and the calls that work alike for every collection.

use serde_json::{Value, json};

use super::{Hetzner, actions, labels};
use crate::fake::cloud::{Answer, Call, Cloud, Reply, ensure, no_content, reply};
use crate::fake::json::{Id, Json};
use crate::fake::values::{is_host_name, now};
use crate::fake::world::World;

pub(super) fn error(status: u16, code: &str, message: &str) -> Reply {
    Reply {
        status,
        body: json!({ "error": { "code": code, "message": message, "details": null } }),
    }
}

/// A 422 with an operation's own code.
pub(super) fn refusal(code: &str) -> Reply {
    error(422, code, &code.replace('_', " "))
}

pub(super) fn invalid(field: &str, message: &str) -> Reply {
    let mut reply = error(422, "invalid_input", &format!("invalid input in field '{field}'"));
    reply.body["error"]["details"] =
        json!({ "fields": [{ "name": field, "messages": [message] }] });
    reply
}

pub(super) fn taken(field: &str) -> Reply {
    let mut reply = error(409, "uniqueness_error", &format!("{field} is already used"));
    reply.body["error"]["details"] = json!({ "fields": [{ "name": field }] });
    reply
}

/// The name of one object of a collection, as replies and actions spell it.
pub(super) fn singular(collection: &str) -> &str {
    collection.trim_end_matches('s')
}

/// The collection that a request's path starts with.
pub(super) fn collection(call: &Call) -> &str {
    call.segment(1)
}

/// A copy of an object, or a 404.
pub(super) fn fetch(world: &World, collection: &str, id: impl Id) -> Answer<Value> {
    let missing = || error(404, "not_found", &format!("{} not found", singular(collection)));
    world.get(collection, id).cloned().ok_or_else(missing)
}

/// A copy of the object that a request names by id or by name in `field`.
pub(super) fn named(world: &World, collection: &str, field: &str, name: &Value) -> Answer<Value> {
    let found = world.get(collection, name).or_else(|| world.find(collection, "name", name));
    found.cloned().ok_or_else(|| invalid(field, &format!("unknown {}", singular(collection))))
}

/// A copy of the object in a request's path. Only a zone can be named there.
pub(super) fn addressed(world: &World, call: &Call) -> Answer<Value> {
    match world.find("zones", "name", &json!(call.param("id_or_name"))) {
        Some(zone) => Ok(zone.clone()),
        None => fetch(world, collection(call), call.segment(2)),
    }
}

/// As [`addressed`], but refuses while an action is running on the object.
pub(super) fn idle(world: &World, call: &Call) -> Answer<Value> {
    let object = addressed(world, call)?;
    ensure_idle(world, collection(call), &object["id"])?;
    Ok(object)
}

pub(super) fn ensure_idle(world: &World, collection: &str, id: &Value) -> Answer<()> {
    ensure(!world.is_busy(collection, id), || match collection {
        "networks" => error(409, "conflict", "the network is being changed, please retry"),
        _ => error(423, "locked", "an action is already running on the resource"),
    })
}

/// As [`idle`], but also refuses if the object is protected.
pub(super) fn deletable(world: &World, call: &Call) -> Answer<Value> {
    let object = idle(world, call)?;
    ensure(object["protection"]["delete"] != true, || {
        error(423, "protected", &format!("{} is delete protected", singular(collection(call))))
    })?;
    Ok(object)
}

/// What every new object starts from: an id, a free name, valid labels and the time.
pub(super) fn new_object(world: &mut World, call: &Call) -> Answer<Value> {
    check_name(world, call, &Value::Null)?;
    labels::check(&call.body["labels"])?;
    Ok(json!({
        "id": world.next_id(),
        "name": call.body["name"],
        "labels": call.body["labels"].or(json!({})),
        "created": now(),
    }))
}

fn check_name(world: &World, call: &Call, own_id: &Value) -> Answer<()> {
    let Some(name) = call.body.get("name") else {
        return Ok(());
    };
    let legal = match collection(call) {
        "servers" => is_host_name(name.text()),
        _ => !name.text().trim().is_empty(),
    };
    ensure(legal, || invalid("name", "is not a valid name"))?;
    let holder = world.find(collection(call), "name", name);
    ensure(holder.is_none_or(|holder| holder["id"] == *own_id), || taken("name"))
}

/// `{ "<kind>": object }`, as the object now is.
pub(super) fn wrapped(world: &World, collection: &str, id: impl Id) -> Answer<Value> {
    let view = Hetzner.view(world, collection, &fetch(world, collection, id)?);
    Ok(json!({ singular(collection): view }))
}

pub(super) fn list(world: &mut World, call: &Call) -> Answer {
    page(world, call, collection(call), |_| true)
}

/// One page of the objects that are `chosen` and pass the query's filters.
pub(super) fn page(
    world: &World,
    call: &Call,
    collection: &str,
    chosen: impl Fn(&Value) -> bool,
) -> Answer {
    let selector = labels::Selector::parse(call.query("label_selector").unwrap_or_default())?;
    let passes = |object: &Value| {
        ["name", "fingerprint", "type", "status", "architecture", "mode"].iter().all(|field| {
            let wanted = call.query_all(field);
            wanted.is_empty() || wanted.contains(&object[field].text())
        })
    };
    let listed = world.listed(collection).into_iter().map(|(_, object)| object);
    let mut objects: Vec<_> =
        listed.filter(|o| chosen(o) && passes(o) && selector.matches(o)).collect();
    for order in call.query_all("sort").into_iter().rev() {
        let (field, direction) = order.split_once(':').unwrap_or((order, "asc"));
        objects.sort_by(|a, b| {
            let order =
                (a[field].as_u64(), a[field].text()).cmp(&(b[field].as_u64(), b[field].text()));
            if direction == "desc" { order.reverse() } else { order }
        });
    }

    let most = if collection == "rrsets" { 100 } else { 50 };
    let size = world.page_size(call.query_number("per_page"), 25, most);
    let number = call.query_number("page").unwrap_or(1).max(1);
    let last = objects.len().div_ceil(size).max(1);
    let shown = objects.iter().skip((number - 1).saturating_mul(size)).take(size);
    let shown: Vec<_> = shown.map(|object| Hetzner.view(world, collection, object)).collect();
    let pagination = json!({
        "page": number,
        "per_page": size,
        "previous_page": (number > 1).then(|| number - 1),
        "next_page": (number < last).then(|| number + 1),
        "last_page": last,
        "total_entries": objects.len(),
    });
    reply(200, json!({ collection: shown, "meta": { "pagination": pagination } }))
}

pub(super) fn get(world: &mut World, call: &Call) -> Answer {
    let object = addressed(world, call)?;
    world.poll(collection(call), &object["id"]);
    reply(200, wrapped(world, collection(call), &object["id"])?)
}

/// A `PUT`, in which each key that is sent replaces the old value whole.
pub(super) fn update(world: &mut World, call: &Call) -> Answer {
    let mut object = addressed(world, call)?;
    check_name(world, call, &object["id"])?;
    labels::check(&call.body["labels"])?;
    object.copy_from(&call.body, &["name", "labels", "auto_delete", "expose_routes_to_vswitch"]);
    world.save(collection(call), &object["id"], &object);
    reply(200, wrapped(world, collection(call), &object["id"])?)
}

/// A delete that takes effect at once.
pub(super) fn delete(world: &mut World, call: &Call) -> Answer {
    let object = deletable(world, call)?;
    Hetzner.remove(world, collection(call), &object["id"].key());
    no_content()
}

/// Starts the action that deletes the object in the path, which stays until that ends.
pub(super) fn delete_later(world: &mut World, call: &Call) -> Answer<Value> {
    let id = deletable(world, call)?["id"].take();
    let (kind, key) = (collection(call).to_owned(), id.key());
    let remove = move |world: &mut World| Hetzner.remove(world, &kind, &key);
    Ok(
        json!({ "action": actions::start(world, &call.operation, &[(collection(call), &id)], remove) }),
    )
}

/// An action that changes the object in the path.
pub(super) fn act(
    world: &mut World,
    call: &Call,
    change: impl FnOnce(&mut World, &mut Value) -> Answer<()>,
) -> Answer {
    let mut object = idle(world, call)?;
    change(world, &mut object)?;
    world.save(collection(call), &object["id"], &object);
    let action =
        actions::start(world, call.segment(4), &[(collection(call), &object["id"])], |_| {});
    reply(201, json!({ "action": action }))
}

pub(super) fn change_protection(world: &mut World, call: &Call) -> Answer {
    act(world, call, |_, object| {
        let protection = &mut object["protection"];
        protection.copy_from(&call.body, &["delete", "rebuild"]);
        let agree =
            protection.get("rebuild").is_none_or(|rebuild| *rebuild == protection["delete"]);
        ensure(agree, || invalid("rebuild", "must have the same value as delete"))
    })
}

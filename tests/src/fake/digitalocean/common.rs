//! Errors, and the calls that work alike for every collection.

use serde_json::{Value, json};

use super::DigitalOcean;
use crate::fake::cloud::{Answer, Call, Cloud, Reply, ensure, no_content, reply};
use crate::fake::jobs::subject;
use crate::fake::json::{Id, Json};
use crate::fake::values::made_of;
use crate::fake::world::World;

pub(super) fn error(status: u16, message: &str) -> Reply {
    let id = match status {
        400 => "bad_request",
        401 => "unauthorized",
        403 => "forbidden",
        404 => "not_found",
        409 => "conflict",
        412 => "precondition_failed",
        422 => "unprocessable_entity",
        429 => "too_many_requests",
        503 => "service_unavailable",
        _ => "server_error",
    };
    Reply { status, body: json!({ "id": id, "message": message }) }
}

pub(super) fn invalid(message: &str) -> Reply {
    error(422, message)
}

pub(super) fn not_found() -> Reply {
    error(404, "The resource you were accessing could not be found.")
}

/// Refuses with a 422 unless `condition` holds.
pub(super) fn require(condition: bool, message: &str) -> Answer<()> {
    ensure(condition, || invalid(message))
}

/// The rule for the names of Droplets, firewalls, balancers and VPCs.
pub(super) fn check_name(name: &Value) -> Answer<()> {
    let name = name.text();
    require(
        (1..=255).contains(&name.len()) && made_of(name, ".-"),
        "name may hold only letters, digits, . and -",
    )
}

/// The collection that a request's path starts with, and the id after it.
pub(super) fn target(call: &Call) -> (&str, String) {
    match call.segment(1) {
        "account" => ("ssh_keys", call.segment(3).to_owned()),
        "kubernetes" => ("kubernetes_clusters", call.segment(3).to_owned()),
        collection => (collection, call.segment(2).to_lowercase()),
    }
}

/// A copy of an object, or a 404.
pub(super) fn fetch(world: &World, collection: &str, id: impl Id) -> Answer<Value> {
    world.get(collection, id).cloned().ok_or_else(not_found)
}

/// A copy of the object in a request's path.
pub(super) fn addressed(world: &World, call: &Call) -> Answer<Value> {
    let (collection, id) = target(call);
    fetch(world, collection, id)
}

/// As [`addressed`], but refuses while something is being done to the object.
pub(super) fn idle(world: &World, call: &Call) -> Answer<Value> {
    let (collection, id) = target(call);
    ensure_idle(world, collection, &id)?;
    fetch(world, collection, id)
}

pub(super) fn ensure_idle(world: &World, collection: &str, id: impl Id) -> Answer<()> {
    require(!world.is_busy(collection, id), "The resource already has a pending event.")
}

/// Changes the object in a request's path.
pub(super) fn change(
    world: &mut World,
    call: &Call,
    change: impl FnOnce(&mut World, &mut Value) -> Answer<()>,
) -> Answer {
    let (collection, id) = target(call);
    let mut object = fetch(world, collection, &id)?;
    change(world, &mut object)?;
    world.save(collection, id, &object);
    no_content()
}

/// Merges `success` or `failure` into an object once it has been polled.
pub(super) fn settle(
    world: &mut World,
    collection: &'static str,
    id: &Value,
    success: Value,
    failure: Value,
) {
    let id = id.key();
    world.start_lasting(vec![subject(collection, &id)], move |world, succeeded| {
        world.edit(collection, id, |object| {
            object.merge(if succeeded { &success } else { &failure })
        });
    });
}

/// Replies with `{ "<kind>": object }`, as the object now is.
pub(super) fn show(world: &World, status: u16, collection: &str, id: impl Id) -> Answer {
    let view = DigitalOcean.view(world, collection, &fetch(world, collection, id)?);
    reply(status, json!({ collection.trim_end_matches('s'): view }))
}

pub(super) fn list(world: &mut World, call: &Call) -> Answer {
    page(world, call, target(call).0, |_, object| {
        call.query("name").is_none_or(|name| object["name"] == name)
    })
}

/// One page of the objects that are `chosen` by their id and content.
pub(super) fn page(
    world: &World,
    call: &Call,
    collection: &str,
    chosen: impl Fn(&str, &Value) -> bool,
) -> Answer {
    let listed = world.listed(collection).into_iter().filter(|(id, object)| chosen(id, object));
    let objects: Vec<_> = listed.map(|(_, object)| object).collect();
    page_of(world, call, collection, &objects)
}

pub(super) fn page_of(world: &World, call: &Call, collection: &str, objects: &[&Value]) -> Answer {
    let size = world.page_size(call.query_number("per_page"), 20, 200);
    let number = call.query_number("page").unwrap_or(1).max(1);
    let last = objects.len().div_ceil(size).max(1);
    let link = |page: usize| {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(
            call.query.iter().filter(|(name, _)| name != "page" && name != "per_page"),
        );
        format!(
            "{}{}?{}",
            world.origin,
            call.path,
            query
                .extend_pairs([("page", page.to_string()), ("per_page", size.to_string())])
                .finish()
        )
    };
    let shown = objects.iter().skip((number - 1).saturating_mul(size)).take(size);
    let shown: Vec<_> = shown.map(|object| DigitalOcean.view(world, collection, object)).collect();
    let mut body = json!({ collection: shown, "meta": { "total": objects.len() } });
    if number > 1 {
        body["links"]["pages"].merge(&json!({ "first": link(1), "prev": link(number - 1) }));
    }
    if number < last {
        body["links"]["pages"].merge(&json!({ "next": link(number + 1), "last": link(last) }));
    }
    reply(200, body)
}

pub(super) fn get(world: &mut World, call: &Call) -> Answer {
    let (collection, id) = target(call);
    world.poll(collection, &id);
    show(world, 200, collection, id)
}

pub(super) fn delete(world: &mut World, call: &Call) -> Answer {
    let (collection, id) = target(call);
    fetch(world, collection, &id)?;
    DigitalOcean.remove(world, collection, &id);
    no_content()
}

/// Adds to a list those of `items` that it lacks.
pub(super) fn add_all(list: &mut Value, items: &Value) {
    for item in items.items() {
        if !list.has(item) {
            list.items_mut().push(item.clone());
        }
    }
}

pub(super) fn remove_all(list: &mut Value, items: &Value) {
    list.items_mut().retain(|item| !items.has(item));
}

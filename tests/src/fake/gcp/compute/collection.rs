//! The calls that work alike for every collection.

use serde_json::{Value, json};

use super::links::{self, Place, ensure_ready, key_of, link_to, mark_uses};
use super::{Kind, Labels, catalog, operations};
use crate::fake::cloud::{Answer, Call, Cloud, Handler};
use crate::fake::gcp::Gcp;
use crate::fake::gcp::common::{
    self, check_fingerprint, check_labels, check_name, ensure_free, ensure_unchanged, fetch,
    fresh_tag, not_found, omit_empty,
};
use crate::fake::json::Json;
use crate::fake::values::now;
use crate::fake::world::World;

/// The default and the largest size of a page.
pub(super) const PAGE: (usize, usize) = (500, 500);

/// What the cloud sets, whatever a request says.
const OWN_FIELDS: &[&str] =
    &["kind", "id", "selfLink", "creationTimestamp", "region", "zone", "labelFingerprint"];

pub(super) fn route(method: &str) -> Option<Handler> {
    Some(match method {
        "get" => get,
        "list" => list,
        "aggregatedList" => aggregated_list,
        "insert" => |world, call| insert(world, call, json!({})),
        "patch" | "update" => update,
        "delete" => delete,
        "setLabels" => set_labels,
        // Each of these sends the one field that it sets.
        "setTarget"
        | "setUrlMap"
        | "setSslCertificates"
        | "setBackendService"
        | "setProxyHeader"
        | "setQuicOverride"
        | "setPrivateIpGoogleAccess" => set_fields,
        _ => return None,
    })
}

fn kind_at(place: &Place) -> Answer<&'static Kind> {
    Kind::named(&place.collection).ok_or_else(|| not_found(&place.key()))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let place = Place::of(call);
    common::poll(world, &place.collection, &place.key())
}

fn list(world: &mut World, call: &Call) -> Answer {
    let place = Place::of(call);
    place.scope_field(world)?;
    common::page(world, call, "items", common::listed(world, &place.collection, &place.key()), PAGE)
}

fn aggregated_list(world: &mut World, call: &Call) -> Answer {
    let collection = Place::of(call).collection;
    let scope_of = |object: &Value| {
        let key = key_of(object["selfLink"].text());
        let segments: Vec<_> = key.split('/').collect();
        segments[2..segments.len() - 2].join("/")
    };
    let down = world.all("zones").filter(|zone| catalog::is_down(world, zone["name"].text()));
    let down: Vec<_> = down.map(|zone| format!("zones/{}", zone["name"].text())).collect();
    let mut objects = common::listed(world, &collection, "");
    objects.retain(|object| !down.contains(&scope_of(object)));
    let mut page = common::page(world, call, "items", objects, PAGE)?;
    let mut scopes = json!({});
    for object in page.body["items"].items() {
        scopes[scope_of(object)][&collection].items_mut().push(object.clone());
    }
    // Scopes with nothing in them are listed too, with a warning in place of objects.
    let empty = json!({ "warning": { "code": "NO_RESULTS_ON_PAGE", "message": "There are no results for this scope." } });
    scopes["zones/us-central1-f"] = scopes["zones/us-central1-f"].or(empty);
    page.body["items"] = scopes;
    page.body["unreachables"] = json!(down);
    omit_empty(&mut page.body);
    Ok(page)
}

/// Creates the object of a request, into which `ready` is merged when the operation ends.
pub(super) fn insert(world: &mut World, call: &Call, ready: Value) -> Answer {
    if let Some(answer) = operations::replay(world, call) {
        return answer;
    }
    let mut place = Place::of(call);
    call.body["name"].text().clone_into(&mut place.name);
    let mut request = call.body.clone();
    request.merge(&json!({ "sourceImage": call.query("sourceImage").map_or(request["sourceImage"].clone(), Value::from) }));
    create(world, &place, request)?;
    let (collection, key) = (place.collection.clone(), place.key());
    operations::start(world, call, &place, move |world| {
        world.edit(&collection, key, |object| object.merge(&ready));
    })
}

/// Checks, completes and stores a new object.
pub(super) fn create(world: &mut World, place: &Place, mut object: Value) -> Answer<()> {
    let kind = kind_at(place)?;
    check_name(&object["name"], 63)?;
    ensure_free(world, kind.collection, &place.key())?;
    omit_empty(&mut object);
    links::resolve_all(world, &mut object)?;
    object.merge(&place.scope_field(world)?);
    object.merge(&json!({
        "kind": format!("compute#{}", kind.singular),
        "id": world.next_id().to_string(),
        "selfLink": link_to(&place.key()),
        "creationTimestamp": now(),
        "labelFingerprint": (kind.labels != Labels::None).then(|| fresh_tag(world)),
        "params": null,
    }));
    if kind.labels == Labels::OnlyAfterCreate {
        object.unset("labels");
    }
    (kind.complete)(world, place, &mut object)?;
    world.insert(kind.collection, place.key(), Value::Null);
    store(world, place, object)
}

fn store(world: &mut World, place: &Place, mut object: Value) -> Answer<()> {
    check_labels(&object["labels"])?;
    if kind_at(place)?.fingerprinted {
        object["fingerprint"] = fresh_tag(world);
    }
    omit_empty(&mut object);
    world.save(&place.collection, place.key(), &object);
    mark_uses(world, &place.collection, &place.key(), object);
    Ok(())
}

/// Changes the object in a request's path, and starts an operation. `edit` is given the request's
/// body with its links resolved.
pub(super) fn change(
    world: &mut World,
    call: &Call,
    edit: impl FnOnce(&mut World, &Place, &mut Value, &Value) -> Answer<()>,
) -> Answer {
    if let Some(answer) = operations::replay(world, call) {
        return answer;
    }
    let place = Place::of(call);
    let mut object = fetch(world, &place.collection, &place.key())?;
    ensure_ready(world, &place.key())?;
    let mut request = call.body.clone();
    links::resolve_all(world, &mut request)?;
    edit(world, &place, &mut object, &request)?;
    store(world, &place, object)?;
    operations::start(world, call, &place, |_| {})
}

/// A patch merges into the object, and an update replaces it.
fn update(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, place, object, request| {
        let base = if call.operation.ends_with(".patch") { object.clone() } else { json!({}) };
        revise(world, place, object, base.merged(request), request)
    })
}

/// Replaces `object` with `new`, if the request's fingerprint is current and nothing fixed differs.
pub(super) fn revise(
    world: &mut World,
    place: &Place,
    object: &mut Value,
    mut new: Value,
    request: &Value,
) -> Answer<()> {
    let kind = kind_at(place)?;
    if kind.fingerprinted {
        check_fingerprint(&object["fingerprint"], &request["fingerprint"])?;
    }
    new.copy_from(object, OWN_FIELDS);
    new["name"] = new["name"].or(object["name"].clone());
    omit_empty(&mut new);
    (kind.complete)(world, place, &mut new)?;
    ensure_unchanged(object, &new, &[&["name", "labels"], kind.fixed].concat())?;
    *object = new;
    Ok(())
}

fn set_fields(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, place, object, request| {
        object.merge(request);
        (kind_at(place)?.complete)(world, place, object)
    })
}

fn set_labels(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, _, object, request| {
        check_fingerprint(&object["labelFingerprint"], &request["labelFingerprint"])?;
        object["labels"] = request["labels"].clone();
        object["labelFingerprint"] = fresh_tag(world);
        Ok(())
    })
}

pub(super) fn delete(world: &mut World, call: &Call) -> Answer {
    if let Some(answer) = operations::replay(world, call) {
        return answer;
    }
    let place = Place::of(call);
    let (collection, key) = (place.collection.clone(), place.key());
    let object = Gcp.view(world, &collection, &fetch(world, &collection, &key)?);
    ensure_ready(world, &key)?;
    links::ensure_unused(world, &key)?;
    if let Some(user) = object["users"][0].as_str() {
        return Err(links::in_use(&key, user));
    }
    common::require(
        object["deletionProtection"] != true,
        "Resource cannot be deleted if it's protected against deletion.",
    )?;
    operations::start(world, call, &place, move |world| Gcp.remove(world, &collection, &key))
}

/// Gives an object the defaults that it lacks.
pub(super) fn fill(object: &mut Value, defaults: Value) {
    *object = defaults.merged(object);
}

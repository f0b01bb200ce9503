//! What Google's APIs share: errors, paging, names, labels, etags and operations.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Gcp;
use super::filter::Filter;
use crate::fake::cloud::{Answer, Call, Cloud, Reply, ensure, reply};
use crate::fake::jobs::{Subject, subject};
use crate::fake::json::{Id, Json, fields};
use crate::fake::values::{is_lower_case, is_word, made_of};
use crate::fake::world::World;

pub(super) fn error(status: u16, reason: &str, message: &str) -> Reply {
    let name = match (status, reason) {
        (400, "invalid") => "INVALID_ARGUMENT",
        (400 | 412, _) => "FAILED_PRECONDITION",
        (401, _) => "UNAUTHENTICATED",
        (403, _) => "PERMISSION_DENIED",
        (404, _) => "NOT_FOUND",
        (409, "alreadyExists" | "instanceAlreadyExists" | "conflict") => "ALREADY_EXISTS",
        (409, _) => "ABORTED",
        (429, _) => "RESOURCE_EXHAUSTED",
        (502 | 503, _) => "UNAVAILABLE",
        _ => "INTERNAL",
    };
    let errors = json!([{ "domain": "global", "reason": reason, "message": message }]);
    Reply {
        status,
        body: json!({ "error": { "code": status, "message": message, "status": name, "errors": errors } }),
    }
}

pub(super) fn invalid(message: &str) -> Reply {
    error(400, "invalid", message)
}

pub(super) fn not_found(id: &str) -> Reply {
    error(404, "notFound", &format!("The resource '{id}' was not found"))
}

/// Refuses with a 400 unless `condition` holds.
pub(super) fn require(condition: bool, message: &str) -> Answer<()> {
    ensure(condition, || invalid(message))
}

pub(super) fn ensure_free(world: &World, collection: &str, id: &str) -> Answer<()> {
    ensure(world.get(collection, id).is_none(), || {
        error(409, "alreadyExists", &format!("The resource '{id}' already exists"))
    })
}

/// Refuses a request that would change one of `fixed`.
pub(super) fn ensure_unchanged(old: &Value, new: &Value, fixed: &[&str]) -> Answer<()> {
    fixed.iter().try_for_each(|&field| {
        require(old[field] == new[field], &format!("The field '{field}' cannot be changed"))
    })
}

/// A copy of an object, or a 404.
pub(super) fn fetch(world: &World, collection: &str, id: &str) -> Answer<Value> {
    world.get(collection, id).cloned().ok_or_else(|| not_found(id))
}

/// Replies with an object as it now is.
pub(super) fn show(world: &World, collection: &str, id: &str) -> Answer {
    reply(200, Gcp.view(world, collection, &fetch(world, collection, id)?))
}

/// As [`show`], for a read that advances the work on the object.
pub(super) fn poll(world: &mut World, collection: &str, id: &str) -> Answer {
    world.poll(collection, id);
    show(world, collection, id)
}

/// Removes an object and what goes with it, or refuses with a 404.
pub(super) fn remove(world: &mut World, collection: &str, id: &str) -> Answer<()> {
    fetch(world, collection, id)?;
    Gcp.remove(world, collection, id);
    Ok(())
}

/// What a list call sees of the objects whose ids start with `prefix`.
pub(super) fn listed(world: &World, collection: &str, prefix: &str) -> Vec<Value> {
    let objects = world.listed(collection).into_iter().filter(|(id, _)| id.starts_with(prefix));
    objects.map(|(_, object)| Gcp.view(world, collection, object)).collect()
}

/// One page, under `field`, of those of `objects` that pass the query's filter. An empty list has
/// no such field.
pub(super) fn page(
    world: &World,
    call: &Call,
    field: &str,
    mut objects: Vec<Value>,
    (default, most): (usize, usize),
) -> Answer {
    let filter = Filter::parse(call.query("filter").unwrap_or_default())?;
    objects.retain(|object| filter.matches(object));
    let size = world.page_size(
        call.query_number("maxResults").or(call.query_number("pageSize")),
        default,
        most,
    );
    // The token has characters that a client must encode.
    let start = match call.query("pageToken").filter(|token| !token.is_empty()) {
        Some(token) => token
            .strip_prefix("at+/=")
            .and_then(|n| n.parse().ok())
            .ok_or_else(|| invalid("Invalid page token"))?,
        None => 0_usize,
    };
    let next = start.saturating_add(size);
    let token = (next < objects.len()).then(|| format!("at+/={next}"));
    let mut body = json!({ field: objects.into_iter().skip(start).take(size).collect::<Value>() });
    body.merge(&json!({ "nextPageToken": token }));
    omit_empty(&mut body);
    reply(200, body)
}

/// Google leaves out nulls, empty lists and empty sets of labels.
pub(super) fn omit_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(omit_empty),
        Value::Object(object) => object.retain(|key, value| {
            omit_empty(value);
            let no_labels =
                key.to_lowercase().ends_with("labels") && fields(value).next().is_none();
            !(value.is_null() || value.as_array().is_some_and(Vec::is_empty) || no_labels)
        }),
        _ => {}
    }
}

/// Whether `name` is `[a-z]([-a-z0-9]*[a-z0-9])?`, and no longer than `most`.
pub(super) fn is_name(name: &str, most: usize) -> bool {
    name.len() <= most
        && is_word(name, "-")
        && is_lower_case(name)
        && name.starts_with(char::is_alphabetic)
}

pub(super) fn check_name(name: &Value, most: usize) -> Answer<&str> {
    require(is_name(name.text(), most), &format!("Invalid value for field 'name': {name}"))?;
    Ok(name.text())
}

pub(super) fn check_labels(labels: &Value) -> Answer<()> {
    let legal = |text: &str| text.len() <= 63 && made_of(text, "_-") && is_lower_case(text);
    require(fields(labels).count() <= 64, "There can be at most 64 labels")?;
    fields(labels).try_for_each(|(key, value)| {
        require(
            legal(key) && key.starts_with(char::is_alphabetic) && legal(value.text()),
            &format!("Invalid label '{key}'"),
        )
    })
}

/// A fingerprint or etag that nothing has had before.
pub(super) fn fresh_tag(world: &mut World) -> Value {
    json!(BASE64_STANDARD.encode(world.next_id().to_be_bytes()))
}

/// Refuses with a 412 unless the request carries the current fingerprint.
pub(super) fn check_fingerprint(current: &Value, given: &Value) -> Answer<()> {
    ensure(current == given, || {
        error(412, "conditionNotMet", "Supplied fingerprint does not match current fingerprint.")
    })
}

/// Refuses with a 409 if the request carries an etag that is no longer current.
pub(super) fn check_etag(current: &Value, given: &Value) -> Answer<()> {
    ensure(given.is_null() || current == given, || {
        error(
            409,
            "aborted",
            "There were concurrent changes. Please retry the whole read-modify-write.",
        )
    })
}

/// Replaces the fields that an update mask names, each of which must be among `updatable`.
pub(super) fn apply_mask(
    object: &mut Value,
    source: &Value,
    mask: &str,
    updatable: &[&str],
) -> Answer<()> {
    mask.split(',').try_for_each(|path| {
        let field = updatable
            .iter()
            .find(|field| field.eq_ignore_ascii_case(&path.trim().replace('_', "")));
        let field = field.ok_or_else(|| invalid(&format!("Invalid update mask path '{path}'")))?;
        object[field] = source[field].clone();
        Ok(())
    })
}

/// A long-running operation, in the shape of one API.
pub(super) struct Operation {
    pub collection: &'static str,
    /// The record as it starts, with its `name`.
    pub record: Value,
    /// What is merged into the record when it ends.
    pub ended: Value,
    /// What is then merged in as well, if it fails.
    pub failure: Value,
}

impl Operation {
    /// Starts the operation, which keeps `target` busy and calls `done` if it succeeds.
    pub fn start(
        self,
        world: &mut World,
        target: Subject,
        done: impl FnOnce(&mut World) + Send + 'static,
    ) -> Answer {
        let Self { collection, record, mut ended, failure } = self;
        let name = record["name"].key();
        world.record(collection, &name, record.clone());
        world.start(vec![target, subject(collection, &name)], move |world, succeeded| {
            if succeeded {
                done(world);
            } else {
                ended.merge(&failure);
            }
            world.edit(collection, name, |record| record.merge(&ended));
        });
        reply(200, record)
    }
}

/// The last segment of a link.
pub(super) fn short_name(link: &str) -> &str {
    link.rsplit('/').next().unwrap_or(link)
}

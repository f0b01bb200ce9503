//! A part's body as the server takes it, and the server's object as the engine takes it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kyku::Json;
use kyku::provider::{KeyPath, Kind, Mark, Object};
use serde_json::{Map, json};

use super::discovery::Collection;
use super::fields::{Fields, KYKU, Managers};
use super::{drift, health};
use crate::kinds::{self, REVISION_ANNOTATION};

/// The text at a JSON Pointer.
pub(crate) fn text<'a>(json: &'a Json, pointer: &str) -> Option<&'a str> {
    json.pointer(pointer)?.as_str()
}

/// The object under `key`, which is made one if it is not.
fn entry<'a>(json: &'a mut Json, key: &str) -> &'a mut Json {
    if !json.is_object() {
        *json = json!({});
    }
    match json {
        Json::Object(entries) => entries.entry(key).or_insert_with(|| json!({})),
        other => other,
    }
}

/// Sets a value at this path of keys.
pub(crate) fn set(json: &mut Json, path: &[&str], value: impl Into<Json>) {
    *path.iter().fold(json, |json, key| entry(json, key)) = value.into();
}

pub(crate) fn take(json: &mut Json, pointer: &str, key: &str) -> Option<Json> {
    json.pointer_mut(pointer)?.as_object_mut()?.remove(key)
}

pub(crate) fn set_mark(body: &mut Json, mark: &Mark) {
    for (key, value) in mark.labels() {
        set(body, &["metadata", "labels", key], value);
    }
}

/// Splits labels into the mark and the others.
pub(crate) fn take_mark(labels: &mut Map<String, Json>) -> Option<Mark> {
    let mark = Mark::from_labels(labels.iter().filter_map(|(key, it)| Some((key, it.as_str()?))));
    labels.retain(|key, _| !Mark::is_reserved(key));
    mark
}

/// The object to apply for a part's config.
pub(crate) fn body(kind: &Kind, collection: &Collection, config: &Json) -> Json {
    let mut body = config.clone();
    take(&mut body, "", kinds::WAIT);
    if !collection.namespaced {
        take(&mut body, "/metadata", "namespace");
    }
    // Keys that were applied as `stringData` have no manager, and so would never be removed.
    if kind.name == kinds::SECRET.name {
        encode_string_data(&mut body);
    }
    body
}

/// Moves a Secret's `stringData` into its `data`, as the server does.
pub(crate) fn encode_string_data(secret: &mut Json) {
    if let Some(Json::Object(entries)) = take(secret, "", "stringData") {
        for (key, value) in entries {
            let plain = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            set(secret, &["data", &key], BASE64_STANDARD.encode(plain));
        }
    }
}

fn revision(object: &Json) -> u64 {
    let count =
        object.pointer("/metadata/annotations").and_then(|all| all.get(REVISION_ANNOTATION));
    count.and_then(|count| count.as_str()?.parse().ok()).unwrap_or(0)
}

/// Carries the revision of the `live` object over to `body`, one higher if its content changes.
pub(crate) fn set_revision(body: &mut Json, live: &Json, content_changes: bool) {
    let revision = revision(live).saturating_add(content_changes.into());
    if revision > 0 {
        set(body, &["metadata", "annotations", REVISION_ANNOTATION], revision.to_string());
    }
}

pub(crate) fn has_revision(kind: &Kind) -> bool {
    kind.attributes.iter().any(|attribute| attribute.name == "revision")
}

/// Whether Kyku ever wrote to the object. Operators copy labels, the mark among them, from an
/// object to those that they make for it.
pub(crate) fn was_written_by_kyku(object: &Json) -> bool {
    let managers = object.pointer("/metadata/managedFields").and_then(Json::as_array);
    managers.is_none_or(|all| all.iter().any(|entry| text(entry, "/manager") == Some(KYKU)))
}

/// What the engine is told of an object. Its id is `name` or `namespace/name`, after the type if
/// the kind stands for many.
pub(crate) fn observe(
    kind: &Kind,
    collection: &Collection,
    managers: Managers<'_>,
    mut live: Json,
    wait: bool,
) -> Object {
    let object_type = collection.object_type();
    let [name, namespace] = ["/metadata/name", "/metadata/namespace"].map(|at| text(&live, at));
    let prefix = (kind.name == kinds::OTHER.name).then(|| object_type.to_string());
    let id: Vec<_> = [prefix.as_deref(), namespace, name].into_iter().flatten().collect();

    let mut object = Object::new(id.join("/"), Json::Null);
    object.health = health::of(object_type, &live, wait);
    for attribute in kind.attributes {
        let value = match attribute.name {
            "name" => name.into(),
            "namespace" => namespace.into(),
            "selector" => live.pointer("/spec/selector/matchLabels").cloned().into(),
            "address" => health::address(&live).into(),
            // The start of the uid tells a new object from the one that it replaced.
            "revision" => {
                let uid = text(&live, "/metadata/uid").and_then(|uid| uid.get(..8));
                format!("{}-{}", uid.unwrap_or_default(), revision(&live)).into()
            }
            _ => Json::Null,
        };
        if !value.is_null() {
            object = object.attribute(attribute.name, value);
        }
    }

    let holdings = managers.holdings(&live);
    object.facts = json!(holdings);
    // An object that only Kyku has written holds nothing of anyone else's.
    if holdings.len() > 1 {
        let fields = Fields::of(holdings);
        drift::drop_others_items(kind, &mut live, &fields, &KeyPath::default());
    }
    let labels = live.pointer_mut("/metadata/labels").and_then(Json::as_object_mut);
    object.mark = labels.and_then(take_mark);
    take(&mut live, "/metadata", "managedFields");
    take(&mut live, "", "status");
    // The items of a list do not say their type.
    set(&mut live, &["kind"], object_type.kind);
    set(&mut live, &["apiVersion"], object_type.api_version);
    if kind.name == kinds::SECRET.name {
        let plain = decoded(&live);
        set(&mut live, &["stringData"], plain);
    }
    object.config = live;
    object
}

/// The entries of a Secret that are text.
pub(crate) fn decoded(secret: &Json) -> Map<String, Json> {
    let entries = secret.get("data").and_then(Json::as_object).into_iter().flatten();
    let decode =
        |value: &Json| String::from_utf8(BASE64_STANDARD.decode(value.as_str()?).ok()?).ok();
    entries.filter_map(|(key, value)| Some((key.clone(), decode(value)?.into()))).collect()
}

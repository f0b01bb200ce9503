//! An apply's merge, made here: the server has no request that applies and removes at once.

use std::cmp::Reverse;

use kyku::Json;
use kyku::provider::{KeyPath, Segment};
use serde_json::json;

use super::fields::{Fields, items};

/// `live` with what is declared in it.
pub(crate) fn merged(live: Option<&Json>, declared: &Json, fields: &Fields) -> Json {
    match (live, declared) {
        (Some(Json::Object(live)), Json::Object(entries)) if !fields.is_whole() => {
            let mut all = live.clone();
            for (key, value) in entries {
                all.insert(key.clone(), merged(live.get(key), value, fields.key(key)));
            }
            all.into()
        }
        (Some(Json::Array(live)), Json::Array(declared)) if fields.has_items() => {
            let with_live = |item| match live.iter().find(|live| fields.pairs(item, live)) {
                Some(live) => merged(Some(live), item, fields.item(live)),
                None => item.clone(),
            };
            let mut all: Vec<_> = declared.iter().map(with_live).collect();
            for (index, other) in live.iter().enumerate() {
                if !declared.iter().any(|item| fields.pairs(item, other)) {
                    all.insert(index.min(all.len()), other.clone());
                }
            }
            all.into()
        }
        _ => declared.clone(),
    }
}

/// The outermost places of `live` that are not declared, and of which no controller holds a part.
pub(crate) fn undeclared(live: &Json, declared: &Json, fields: &Fields) -> Vec<KeyPath> {
    let mut found = Vec::new();
    let mut open = vec![(live, Some(declared), fields, KeyPath::default())];
    while let Some((live, declared, fields, path)) = open.pop() {
        match (live, declared) {
            (_, None) if !fields.by_controller => found.push(path),
            (Json::Object(entries), Some(declared)) if !fields.is_whole() => {
                for (key, value) in entries {
                    open.push((value, declared.get(key), fields.key(key), path.key(key)));
                }
            }
            (Json::Array(all), Some(_)) if fields.has_items() => {
                for (index, item) in all.iter().enumerate() {
                    let declared = items(declared).iter().find(|it| fields.pairs(it, item));
                    open.push((item, declared, fields.item(item), path.index(index)));
                }
            }
            _ => {}
        }
    }
    found
}

/// A copy without what is at these places.
pub(crate) fn without<'a>(object: &Json, paths: impl IntoIterator<Item = &'a KeyPath>) -> Json {
    let mut paths: Vec<_> = paths.into_iter().collect();
    // Later items go first, so that no removal moves another's target.
    paths.sort_by_key(|path| Reverse(*path));
    paths.dedup();
    let mut rest = object.clone();
    for (last, outer) in paths.iter().filter_map(|path| path.segments().split_last()) {
        match (at_mut(&mut rest, outer), last) {
            (Some(Json::Object(entries)), Segment::Key(key)) => {
                entries.remove(key);
            }
            (Some(Json::Array(items)), Segment::Index(index)) if *index < items.len() => {
                items.remove(*index);
            }
            _ => {}
        }
    }
    rest
}

/// Sets the value at `path`, if what holds it is there.
pub(crate) fn put(object: &mut Json, path: &KeyPath, value: Json) {
    let Some((last, outer)) = path.segments().split_last() else { return };
    match (at_mut(object, outer), last) {
        (Some(Json::Object(entries)), Segment::Key(key)) => {
            entries.insert(key.clone(), value);
        }
        (Some(Json::Array(items)), Segment::Index(index)) if *index < items.len() => {
            items[*index] = value;
        }
        _ => {}
    }
}

fn at_mut<'a>(json: &'a mut Json, path: &[Segment]) -> Option<&'a mut Json> {
    path.iter().try_fold(json, |json, segment| match segment {
        Segment::Key(key) => json.get_mut(key),
        Segment::Index(index) => json.get_mut(index),
    })
}

/// The operations of a JSON Patch that turn `live` into `wanted`.
pub(crate) fn operations(live: &Json, wanted: &Json) -> Vec<Json> {
    let mut operations = Vec::new();
    for outer in ["", "/metadata"] {
        let sides = [live, wanted].map(|side| side.pointer(outer).and_then(Json::as_object));
        let [Some(live), Some(wanted)] = sides else { continue };
        let pointer = |key: &str| format!("{outer}/{}", key.replace('~', "~0").replace('/', "~1"));
        for key in live.keys().filter(|key| !wanted.contains_key(*key)) {
            operations.push(json!({ "op": "remove", "path": pointer(key) }));
        }
        // The metadata goes key by key, as the server's own part of it may have changed since.
        for (key, value) in wanted.iter().filter(|(key, _)| *key != "metadata") {
            if live.get(key) != Some(value) {
                operations.push(json!({ "op": "add", "path": pointer(key), "value": value }));
            }
        }
    }
    operations
}

/// The operation with which the server answers 409 if the object has changed since it was read.
pub(crate) fn unchanged_since(live: &Json) -> Json {
    let version = live.pointer("/metadata/resourceVersion");
    json!({ "op": "replace", "path": "/metadata/resourceVersion", "value": version })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::fields::Holder;

    #[test]
    fn what_is_declared_goes_over_what_is_live_and_the_rest_can_be_removed() {
        let item = |name: &str| format!(r#"k:{{"name":"{name}"}}"#);
        let by_tool = json!({ "f:selector": {}, "f:env": { item("a"): { "f:value": {} }, item("x"): { "f:name": {} } } });
        let by_controller = json!({ "f:env": { item("injected"): { "f:name": {} } } });
        let fields = Fields::of([(Holder::Tool, &by_tool), (Holder::Controller, &by_controller)]);
        let live = json!({
            "selector": { "a": "1", "b": "2" },
            "env": [{ "name": "injected" }, { "name": "a", "value": "1" }, { "name": "x" }],
        });
        let declared = json!({ "selector": { "a": "1" }, "env": [{ "name": "a", "from": "b" }] });
        let all = merged(Some(&live), &declared, &fields);
        assert_eq!(all["selector"], declared["selector"]);
        assert_eq!(all["env"][1], json!({ "name": "a", "value": "1", "from": "b" }));
        let least = without(&all, &undeclared(&all, &declared, &fields));
        assert_eq!(least["env"], json!([{ "name": "injected" }, { "name": "a", "from": "b" }]));
    }

    #[test]
    fn a_patch_holds_only_what_differs() {
        let live =
            json!({ "metadata": { "uid": "1", "labels": { "a": "1" } }, "a/b": 1, "spec": 1 });
        let wanted = json!({ "metadata": { "uid": "1", "labels": {} }, "spec": 1 });
        let expected = [
            json!({ "op": "remove", "path": "/a~1b" }),
            json!({ "op": "add", "path": "/metadata/labels", "value": {} }),
        ];
        assert_eq!(operations(&live, &wanted), expected);
    }
}

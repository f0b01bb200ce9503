//! Keys that are no longer declared, and that an apply left on the object.
//!
//! An apply removes only what no other manager owns. After an import or a `kubectl edit`,
//! `kubectl` owns keys that Kyku declared, and will never give them up.

use std::cmp::Reverse;

use kyku::Json;
use kyku::provider::{KeyPath, Segment};
use serde_json::{Map, json};

/// The maps that others add entries of their own to, so that they are never removed whole.
const SHARED: [&str; 6] = ["metadata", "spec", "labels", "annotations", "data", "binaryData"];

/// One place, in what was applied before, what is applied now, and what the server holds.
#[derive(Clone, Copy)]
pub(crate) struct Versions<'a> {
    pub previous: &'a Json,
    pub declared: Option<&'a Json>,
    pub live: &'a Json,
}

/// The JSON Patch that removes the leftovers that the managers who `yield` hold, if there are any.
pub(crate) fn removal(object: Versions<'_>, yields: impl Fn(&str) -> bool) -> Option<Json> {
    let mut paths = Vec::new();
    for entry in object.live.pointer("/metadata/managedFields")?.as_array()? {
        if entry.get("manager").and_then(Json::as_str).is_some_and(&yields)
            && let Some(owned) = entry.get("fieldsV1")
        {
            collect(owned, object, &KeyPath::default(), &mut paths);
        }
    }
    // Later items go first, so that no removal moves another's target.
    paths.sort_by_key(|path| Reverse(path.clone()));
    paths.dedup();
    let version = object.live.pointer("/metadata/resourceVersion").filter(|_| !paths.is_empty())?;
    // With the version, the server answers 409 if the object has changed since.
    let guard = json!({ "op": "replace", "path": "/metadata/resourceVersion", "value": version });
    let removals = paths.iter().map(|path| json!({ "op": "remove", "path": pointer(path) }));
    Some([guard].into_iter().chain(removals).collect())
}

/// Walks a manager's fields: `f:name` is a key, `k:{…}` a list's item by its keys, `v:…` by its value.
fn collect(owned: &Json, at: Versions<'_>, path: &KeyPath, found: &mut Vec<KeyPath>) {
    for (step, owned) in owned.as_object().into_iter().flatten() {
        let (Some((_, previous)), Some((segment, live))) =
            (select(at.previous, step), select(at.live, step))
        else {
            continue;
        };
        let declared = at.declared.and_then(|json| select(json, step)).map(|(_, json)| json);
        let (path, is_shared) = match &segment {
            Segment::Key(key) => {
                (path.key(key), live.is_object() && SHARED.contains(&key.as_str()))
            }
            Segment::Index(index) => (path.index(*index), false),
        };
        if declared.is_some() || is_shared {
            collect(owned, Versions { previous, declared, live }, &path, found);
        } else {
            found.push(path);
        }
    }
}

fn select<'a>(json: &'a Json, step: &str) -> Option<(Segment, &'a Json)> {
    let (how, what) = step.split_once(':')?;
    if how == "f" {
        return Some((Segment::Key(what.to_owned()), json.get(what)?));
    }
    let wanted: Json = serde_json::from_str(what).ok()?;
    let mut items = json.as_array()?.iter().enumerate();
    let (index, item) = items.find(|(_, item)| match (how, &wanted) {
        ("k", Json::Object(keys)) => has_keys(item, keys),
        _ => **item == wanted,
    })?;
    Some((Segment::Index(index), item))
}

/// A port's `protocol` is one of its keys, and the only key with a default.
fn has_keys(item: &Json, keys: &Map<String, Json>) -> bool {
    keys.iter().all(|(key, wanted)| match item.get(key) {
        Some(value) => value == wanted,
        None => key == "protocol" && wanted == "TCP",
    })
}

fn pointer(path: &KeyPath) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Segment::Index(index) => format!("/{index}"),
    };
    path.segments().iter().map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_declared_and_is_held_by_kubectl_is_removed() {
        let ports = json!([{ "port": 80 }, { "port": 81 }, { "port": 82 }]);
        let previous = json!({
            "metadata": { "labels": { "a/b": "1" } },
            "spec": { "replicas": 2, "ports": ports },
        });
        let declared = json!({ "spec": { "ports": [{ "port": 81 }] } });
        let port = |number| format!(r#"k:{{"port":{number},"protocol":"TCP"}}"#);
        let live = json!({
            "metadata": {
                "resourceVersion": "7",
                "labels": { "a/b": "1", "theirs": "1" },
                "managedFields": [
                    { "manager": "autoscaler", "fieldsV1": { "f:spec": { "f:replicas": {} } } },
                    { "manager": "kubectl", "fieldsV1": {
                        "f:metadata": { "f:labels": { ".": {}, "f:a/b": {}, "f:theirs": {} } },
                        "f:spec": { "f:ports": { port(80): {}, port(81): {}, port(82): {} } },
                    } },
                ],
            },
            "spec": { "replicas": 5, "ports": ports },
        });
        let patch = |declared| {
            let versions = Versions { previous: &previous, declared: Some(declared), live: &live };
            removal(versions, |manager| manager == "kubectl")
        };
        let expected = json!([
            { "op": "replace", "path": "/metadata/resourceVersion", "value": "7" },
            { "op": "remove", "path": "/spec/ports/2" },
            { "op": "remove", "path": "/spec/ports/0" },
            { "op": "remove", "path": "/metadata/labels/a~1b" },
        ]);
        assert_eq!(patch(&declared), Some(expected));
        assert_eq!(patch(&previous), None);
    }
}

//! JSON merge patches (RFC 7396), the form in which every change is first worked out.

use kyku::Json;
use kyku::provider::{KeyPath, Segment};
use serde_json::Map;

/// The patch that takes the `changed` keys to what `config` says. A list goes whole, and what is
/// no longer declared is `null`.
pub(crate) fn of(changed: &[KeyPath], config: &Json) -> Json {
    let mut patch = Json::Object(Map::new());
    for path in changed {
        let (mut keys, mut value) = (Vec::new(), config);
        for segment in path.segments() {
            let (Segment::Key(key), Json::Object(entries)) = (segment, value) else {
                break;
            };
            keys.push(key.as_str());
            value = entries.get(key).unwrap_or(&Json::Null);
        }
        *slot(&mut patch, keys) = value.clone();
    }
    patch
}

/// `current` with `patch` applied, for the calls that take a whole value.
pub(crate) fn applied(current: &Json, patch: &Json) -> Json {
    let Json::Object(changes) = patch else {
        return patch.clone();
    };
    let mut entries = current.as_object().cloned().unwrap_or_default();
    for (key, change) in changes {
        let old = entries.remove(key).unwrap_or_default();
        if !change.is_null() {
            entries.insert(key.clone(), applied(&old, change));
        }
    }
    Json::Object(entries)
}

/// The patched values of the keys that `patch` touches, and the `updateMask` that names them.
pub(crate) fn masked(current: &Json, patch: &Json) -> (Json, String) {
    let keys: Vec<&str> = patch.as_object().into_iter().flatten().map(|(key, _)| &**key).collect();
    (kyku_http::rest::pick(&applied(current, patch), &keys), keys.join(","))
}

/// The value at these dotted keys, or `null`.
pub(crate) fn get<'a>(json: &'a Json, keys: &str) -> &'a Json {
    let mut steps = keys.split('.');
    let step =
        |json: &'a Json, key: &str| json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?));
    steps.try_fold(json, step).unwrap_or(&Json::Null)
}

/// Sets the value at these dotted keys, making the objects on the way.
pub(crate) fn set(json: &mut Json, keys: &str, value: impl Into<Json>) {
    *slot(json, keys.split('.')) = value.into();
}

/// Takes the value under `key` out of an object.
pub(crate) fn take(json: &mut Json, key: &str) -> Option<Json> {
    json.as_object_mut()?.remove(key)
}

fn slot<'a, 'k>(mut json: &'a mut Json, keys: impl IntoIterator<Item = &'k str>) -> &'a mut Json {
    for key in keys {
        let position = key.parse::<usize>().ok().filter(|position| json.get(position).is_some());
        if position.is_none() && !json.is_object() {
            *json = Json::Object(Map::new());
        }
        // Neither can fail: the position exists, and an object gains the key.
        #[allow(clippy::indexing_slicing)]
        let inner = match position {
            Some(position) => &mut json[position],
            None => &mut json[key],
        };
        json = inner;
    }
    json
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_holds_what_changed_and_nulls_what_went() {
        let config = json!({ "a": { "b": 1, "same": 2 }, "list": [{ "x": 1 }, { "x": 2 }] });
        let changed = [
            KeyPath::dotted("a.b"),
            KeyPath::dotted("a.gone"),
            KeyPath::dotted("redirect.https"),
            KeyPath::dotted("list").index(1).key("x"),
        ];
        let patch = of(&changed, &config);
        let list = &config["list"];
        assert_eq!(patch, json!({ "a": { "b": 1, "gone": null }, "redirect": null, "list": list }));

        let current = json!({ "a": { "b": 0, "gone": 1, "theirs": 3 }, "redirect": {}, "id": 7 });
        let (body, mask) = masked(&current, &patch);
        assert_eq!(body, json!({ "a": { "b": 1, "theirs": 3 }, "list": list }));
        assert_eq!(mask, "a,list,redirect");
    }

    #[test]
    fn dotted_keys_reach_into_lists_and_never_panic() {
        let mut json = json!({ "disks": [{ "boot": true }], "text": "x" });
        set(&mut json, "disks.0.size", 20);
        set(&mut json, "text.inner", 1);
        assert_eq!(
            json,
            json!({ "disks": [{ "boot": true, "size": 20 }], "text": { "inner": 1 } })
        );
        assert_eq!(get(&json, "disks.0.size"), 20);
        assert!(get(&json, "disks.1.size").is_null());
    }
}

//! Comparing a live object with its declaration as the server would.

use kyku::Json;
use kyku::provider::{Drift, KeyPath, Kind, List, Object, Segment};

use super::fields::{Fields, Holder, items};
use crate::{kinds, quantity};

/// The lists that the server merges by key, and in which order has a meaning all the same.
const ORDERED: [&str; 3] = ["env", "initContainers", "containers"];

/// What a difference is, and so who must look for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    /// A value is another, or is gone. A kind's table finds these itself, knowing their spellings.
    Value,
    /// Only the server's view shows it: an order, a part of one whole, a lost `false`.
    Shape,
}

/// What the tables cannot find.
pub(crate) fn of_object(declared: &Json, object: &Object) -> Vec<Drift> {
    let holdings = items(Some(&object.facts)).iter().filter_map(|holding| {
        Some((serde::Deserialize::deserialize(holding.get(0)?).ok()?, holding.get(1)?))
    });
    let fields = Fields::of(holdings.collect::<Vec<(Holder, _)>>());
    let found = differences(declared, &object.config, &fields).into_iter();
    found.filter(|(_, sort)| *sort == Sort::Shape).map(|(path, _)| Drift::at(path)).collect()
}

/// Where `live` is no longer as it was applied. What a controller holds is no difference, and a
/// null in `declared` stands for any value.
pub(crate) fn differences(declared: &Json, live: &Json, fields: &Fields) -> Vec<(KeyPath, Sort)> {
    let mut found = Vec::new();
    for (key, declared) in declared.as_object().into_iter().flatten() {
        if fields.is_held() && key != kinds::WAIT {
            visit(
                declared,
                live.get(key),
                fields.key(key),
                KeyPath::default().key(key),
                &mut found,
            );
        }
    }
    found
}

fn visit(
    declared: &Json,
    live: Option<&Json>,
    fields: &Fields,
    path: KeyPath,
    found: &mut Vec<(KeyPath, Sort)>,
) {
    // Whoever changes or removes a value takes it from its manager.
    if declared.is_null() || (fields.is_whole() && (fields.by_own || fields.by_controller)) {
        return;
    }
    match (declared, live.filter(|live| !live.is_null())) {
        (Json::Object(entries), _) if !entries.is_empty() && !fields.is_whole() => {
            for (key, value) in entries {
                let live = live.and_then(|live| live.get(key));
                visit(value, live, fields.key(key), path.key(key), found);
            }
        }
        (Json::Array(declared), Some(Json::Array(live))) if fields.has_items() => {
            visit_items(declared, live, fields, &path, found);
        }
        // The server keeps no empty list, and no record of one.
        (Json::Array(declared), None) if declared.is_empty() => {}
        // It leaves out some blank values too, but then someone still holds them.
        (_, None) if is_blank(declared) => {
            found.extend((!fields.is_held()).then_some((path, Sort::Shape)))
        }
        (_, None) => found.push((path, Sort::Value)),
        (_, Some(live)) if fields.is_whole() && has_more(declared, live) => {
            found.push((path, Sort::Shape));
        }
        (_, Some(live)) => found.extend((!holds(declared, live)).then_some((path, Sort::Value))),
    }
}

fn visit_items(
    declared: &[Json],
    live: &[Json],
    fields: &Fields,
    path: &KeyPath,
    found: &mut Vec<(KeyPath, Sort)>,
) {
    let mut positions = Vec::new();
    for (index, item) in declared.iter().enumerate().filter(|(_, item)| !item.is_null()) {
        match live.iter().enumerate().find(|(_, live)| fields.pairs(item, live)) {
            Some((position, live)) => {
                positions.push(position);
                visit(item, Some(live), fields.item(live), path.index(index), found);
            }
            None => found.push((path.index(index), Sort::Shape)),
        }
    }
    let is_ordered = matches!(path.segments().last(), Some(Segment::Key(key)) if ORDERED.contains(&key.as_str()));
    if is_ordered && !positions.is_sorted() {
        found.push((path.clone(), Sort::Shape));
    }
}

fn is_blank(json: &Json) -> bool {
    *json == false || *json == "" || *json == 0 || json.as_object().is_some_and(|it| it.is_empty())
}

/// Whether `live` has all that is declared.
fn holds(declared: &Json, live: &Json) -> bool {
    match (declared, live) {
        (Json::Null, _) => true,
        (Json::Object(entries), Json::Object(others)) => entries.iter().all(|(key, value)| {
            let is_left_out =
                || value.is_null() || is_blank(value) || *value == Json::Array(Vec::new());
            others.get(key).map_or_else(is_left_out, |other| holds(value, other))
        }),
        (Json::Array(items), Json::Array(others)) => {
            items.len() == others.len() && items.iter().zip(others).all(|(a, b)| holds(a, b))
        }
        _ => declared == live || quantity::canonical(declared) == quantity::canonical(live),
    }
}

/// Whether `live` has a key that is neither declared nor the server's own.
fn has_more(declared: &Json, live: &Json) -> bool {
    match (declared, live) {
        (Json::Object(entries), Json::Object(others)) => others.iter().any(|(key, other)| {
            entries.get(key).map_or_else(|| !is_default(key, other), |it| has_more(it, other))
        }),
        (Json::Array(items), Json::Array(others)) => {
            items.iter().zip(others).any(|(item, other)| has_more(item, other))
        }
        _ => false,
    }
}

/// What the server fills in, inside the built-in values that it treats as one.
fn is_default(key: &str, value: &Json) -> bool {
    match key {
        "apiGroup" | "apiVersion" | "status" => true,
        "protocol" => value == "TCP",
        "kind" => value == "PersistentVolumeClaim",
        "volumeMode" => value == "Filesystem",
        "divisor" => value == "0",
        "scope" => value == "*",
        "expirationSeconds" => value == 3600,
        "metadata" | "resources" => is_blank(value),
        _ => value.is_null(),
    }
}

/// Leaves out the items that others have added to a merged list of Kyku's, where the kind's table
/// would compare the list as one value.
pub(crate) fn drop_others_items(kind: &Kind, live: &mut Json, fields: &Fields, path: &KeyPath) {
    if !fields.by_own || !(fields.by_tool || fields.by_controller) {
        return;
    }
    match live {
        Json::Object(entries) => {
            for (key, value) in entries {
                drop_others_items(kind, value, fields.key(key), &path.key(key));
            }
        }
        Json::Array(items) if fields.has_items() => {
            if !matches!(kind.list_at(path), List::Keyed(_)) {
                items.retain(|item| fields.item(item).by_own);
            }
            for (index, item) in items.iter_mut().enumerate() {
                let fields = fields.item(item);
                drop_others_items(kind, item, fields, &path.index(index));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// What differs in a `spec`, of which this holder has these fields.
    fn found(declared: Json, live: Json, holder: Holder, held: Json) -> Vec<(String, Sort)> {
        let fields = Fields::of([(holder, &json!({ "f:spec": held }))]);
        let all = differences(&json!({ "spec": declared }), &json!({ "spec": live }), &fields);
        all.into_iter().map(|(path, sort)| (path.to_string(), sort)).collect()
    }

    #[test]
    fn more_in_one_whole_is_drift_only_if_a_person_put_it_there() {
        let with = |holder, live: Json| {
            let declared = json!({ "to": [{ "port": 80, "hidden": null }] });
            found(declared, json!({ "to": [live] }), holder, json!({ "f:to": {} }))
        };
        let widened = json!({ "port": 80, "namespaceSelector": {} });
        assert_eq!(with(Holder::Tool, widened.clone()), [("spec.to".to_owned(), Sort::Shape)]);
        assert_eq!(with(Holder::Controller, widened.clone()), []);
        assert_eq!(with(Holder::Own, widened), []);
        assert_eq!(with(Holder::Tool, json!({ "port": 80, "protocol": "TCP", "hidden": "x" })), []);
        assert_eq!(
            with(Holder::Tool, json!({ "port": 81 })),
            [("spec.to".to_owned(), Sort::Value)]
        );
    }

    #[test]
    fn a_false_that_is_gone_is_drift_unless_the_server_left_it_out() {
        let with = |held| found(json!({ "a": { "on": false } }), json!({}), Holder::Own, held);
        assert_eq!(with(json!({ "f:a": { "f:on": {} } })), []);
        assert_eq!(with(json!({ "f:b": {} })), [("spec.a.on".to_owned(), Sort::Shape)]);
    }

    #[test]
    fn order_counts_among_variables_and_not_among_volumes() {
        let with = |list: &str, live: &[&str]| {
            let named = |names: &[&str]| json!({ list: names.iter().map(|it| json!({ "name": it })).collect::<Json>() });
            let held = json!({ format!("f:{list}"): { r#"k:{"name":"a"}"#: { "f:name": {} } } });
            found(named(&["a", "b"]), named(live), Holder::Own, held)
        };
        assert_eq!(with("env", &["b", "a"]), [("spec.env".to_owned(), Sort::Shape)]);
        assert_eq!(with("env", &["x", "a", "y", "b"]), []);
        assert_eq!(with("volumes", &["b", "a"]), []);
    }
}

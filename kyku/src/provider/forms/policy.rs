//! JSON access policies.

use crate::Json;

/// The keys whose value means the same as a list of just that value.
const LIST_KEYS: &[&str] = &[
    "Statement",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "AWS",
    "Service",
    "Federated",
    "CanonicalUser",
];

/// A policy document, given as JSON or as its text, as a tree in which every list is sorted and
/// every value that could be a list is one.
pub fn json_policy(json: &Json) -> Json {
    let parsed = json
        .as_str()
        .and_then(|text| serde_json::from_str::<Json>(text.trim_start_matches('\u{feff}')).ok());
    match parsed.as_ref().unwrap_or(json) {
        policy @ Json::Object(_) => normal(policy),
        _ => json.clone(),
    }
}

fn normal(json: &Json) -> Json {
    match json {
        Json::Array(items) => sorted(items.iter().map(normal)),
        Json::Object(_) => map_entries(json, |key, value| match key {
            "Condition" => map_entries(value, |_, tests| map_entries(tests, |_, it| condition(it))),
            _ if LIST_KEYS.contains(&key) && !value.is_array() => sorted([normal(value)]),
            _ => normal(value),
        }),
        other => other.clone(),
    }
}

/// A condition compares text, so `true` and `"true"` are one value.
fn condition(values: &Json) -> Json {
    let values = values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice);
    sorted(values.iter().map(|value| crate::value::expr::text_of(value).into()))
}

fn map_entries(json: &Json, form: impl Fn(&str, &Json) -> Json) -> Json {
    let Some(entries) = json.as_object() else {
        return json.clone();
    };
    let mut entries: Vec<_> =
        entries.iter().map(|(key, it)| (key.clone(), form(key, it))).collect();
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    entries.into_iter().collect()
}

fn sorted(items: impl IntoIterator<Item = Json>) -> Json {
    let mut items: Vec<Json> = items.into_iter().collect();
    items.sort_by_cached_key(Json::to_string);
    items.dedup();
    Json::Array(items)
}

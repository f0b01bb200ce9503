//! Keeping what was chosen among a lookup's findings, so that what others add replaces nothing.

use kyku::Json;

use crate::state::Record;

/// The record's choice, if it still stands. `pick` is what a new object would get, and each of
/// `groups` holds things that would do equally well.
pub(super) fn kept(
    record: &Record,
    slot: &str,
    declared: &str,
    pick: Option<&Json>,
    groups: &[Vec<String>],
) -> Option<Json> {
    let all: Vec<_> = groups.iter().flatten().cloned().collect();
    if let Some(pin) = record.pins.get(slot) {
        let choice = match serde_json::from_str(&pin.resolved) {
            Ok(list @ Json::Array(_)) => list,
            _ => pin.resolved.as_str().into(),
        };
        return (pin.declared == declared && is_among(&choice, &all)).then_some(choice);
    }
    // An older record has no pin, and so does not say what was declared. Its config holds the choice.
    let config = record.config.reveal_known();
    match pick {
        Some(Json::String(pick)) => {
            let peers = groups.iter().find(|group| group.contains(pick))?;
            find(&config, &|json| json.is_string() && is_among(json, peers))
        }
        Some(Json::Array(_)) => find(&config, &|json| json.is_array() && is_among(json, &all)),
        _ => None,
    }
}

/// Whether the text, or each text of the list, is one of `candidates`.
fn is_among(choice: &Json, candidates: &[String]) -> bool {
    match choice {
        Json::String(text) => candidates.contains(text),
        Json::Array(items) => {
            !items.is_empty() && items.iter().all(|it| it.is_string() && is_among(it, candidates))
        }
        _ => false,
    }
}

fn find(json: &Json, is_wanted: &dyn Fn(&Json) -> bool) -> Option<Json> {
    match json {
        _ if is_wanted(json) => Some(json.clone()),
        Json::Array(items) => items.iter().find_map(|item| find(item, is_wanted)),
        Json::Object(entries) => entries.values().find_map(|value| find(value, is_wanted)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::state::Pin;

    #[test]
    fn a_choice_stands_while_it_exists_and_is_asked_for_alike() {
        let groups = [vec!["a1".to_owned(), "a2".to_owned()], vec!["b1".to_owned()]];
        let pinned = |declared: &str, resolved: &str| Record {
            pins: [("slot".into(), Pin { declared: declared.into(), resolved: resolved.into() })]
                .into(),
            ..Record::default()
        };
        let older = |config: Json| Record { config: config.into(), ..Record::default() };
        let (one, list) = (Some(json!("a1")), Some(json!(["a1", "b1"])));
        for (record, pick, expected) in [
            (pinned("zone 0", "a2"), &one, Some(json!("a2"))),
            (pinned("zone 0", "b1"), &None, Some(json!("b1"))),
            (pinned("zone 0", r#"["a2","b1"]"#), &list, Some(json!(["a2", "b1"]))),
            (pinned("zone 0", "gone"), &one, None),
            (pinned("zone 0", r#"["a2","gone"]"#), &list, None),
            (pinned("zone 1", "a2"), &one, None),
            (older(json!({ "nics": [{ "subnet": "a2" }] })), &one, Some(json!("a2"))),
            (older(json!({ "subnet": "b1" })), &one, None),
            (older(json!({ "subnets": ["a2", "b1"] })), &list, Some(json!(["a2", "b1"]))),
            (older(json!({ "subnets": ["a2", "gone"], "tags": [] })), &list, None),
        ] {
            assert_eq!(kept(&record, "slot", "zone 0", pick.as_ref(), &groups), expected);
        }
    }
}

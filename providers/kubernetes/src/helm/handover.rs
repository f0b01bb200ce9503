//! Letting Helm win over `kubectl`.
//!
//! Helm either fails on any conflict or overrules every manager, controllers too. So the fields that
//! people have edited are given back to it before an upgrade. No value changes by that.

use kyku::Json;
use kyku::provider::ApiResult;
use serde_json::json;

use super::contents::{Live, Members};
use crate::api::fields::{Holder, Item, Managers, items};
use crate::api::leftovers::{Leftovers, Versions};
use crate::api::{Objects, Patch, merge, text};

pub(super) async fn to_helm(objects: &Objects<'_>, members: &Members) -> ApiResult<()> {
    for member in members.values() {
        if let Live::There(place, live) = &member.live
            && let Some(entries) = entries(objects.managers, live, &member.rendered)
        {
            let replace =
                json!({ "op": "replace", "path": "/metadata/managedFields", "value": entries });
            let patch = json!([merge::unchanged_since(live), replace]);
            objects.client.patch(&place.url, Patch::Operations, &patch).await??;
        }
    }
    Ok(())
}

/// The object's `managedFields` without the tools', if it has any of those. What they held of the
/// rendered object becomes Helm's, so that it goes when the chart drops it. The rest is nobody's.
fn entries(managers: Managers<'_>, live: &Json, rendered: &Json) -> Option<Vec<Json>> {
    let all = items(live.pointer("/metadata/managedFields")).iter().cloned();
    let (tools, mut kept): (Vec<_>, Vec<_>) =
        all.partition(|it| managers.holder(it) == Holder::Tool);
    if tools.is_empty() {
        return None;
    }
    let fields = managers.fields(live);
    let versions = Versions { previous: rendered, declared: Some(rendered), live };
    let displacing = Leftovers::of(versions, &fields).displacing;
    let mut others = merge::undeclared(live, rendered, &fields);
    others.retain(|path| !displacing.contains(path));
    let of_chart = merge::without(live, &others);

    let is_applied = |it: &&mut Json| {
        managers.holder(it) == Holder::Own && text(it, "/operation") == Some("Apply")
    };
    if let Some(own) = kept.iter_mut().find(is_applied).and_then(|it| it.get_mut("fieldsV1")) {
        for held in tools.iter().filter_map(|entry| entry.get("fieldsV1")) {
            add_those_in(&of_chart, held, own);
        }
    }
    // The server takes an empty list to mean no change, and one empty entry to mean none.
    Some(if kept.is_empty() { vec![json!({})] } else { kept })
}

/// Adds to `own` those of the `held` fields that `value` has.
fn add_those_in(value: &Json, held: &Json, own: &mut Json) {
    let Json::Object(own) = own else { return };
    for (step, inner) in held.as_object().into_iter().flatten() {
        let found = match (step.strip_prefix("f:"), Item::of_step(step)) {
            (Some(key), _) => value.get(key),
            (None, Some(item)) => items(Some(value)).iter().find(|it| item.names(it)),
            (None, None) => Some(value),
        };
        if let Some(found) = found {
            add_those_in(found, inner, own.entry(step).or_insert_with(|| json!({})));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::fields::HELM;

    #[test]
    fn helm_gets_what_the_chart_has_and_a_controller_keeps_its_own() {
        let entry = |manager, operation, spec| json!({ "manager": manager, "operation": operation, "fieldsV1": { "f:spec": spec } });
        let controller = entry("autoscaler", "Update", json!({ "f:replicas": {} }));
        let live = json!({
            "metadata": { "managedFields": [
                entry("helm", "Apply", json!({ "f:a": {} })),
                entry("kubectl-edit", "Update", json!({ "f:b": {}, "f:theirs": {} })),
                controller,
            ] },
            "spec": { "a": 1, "b": 3, "theirs": 1, "replicas": 5 },
        });
        let (managers, rendered) =
            (Managers { own: HELM, yielding: &[] }, json!({ "spec": { "a": 1, "b": 2 } }));
        let after = entries(managers, &live, &rendered).unwrap();
        assert_eq!(after, [entry("helm", "Apply", json!({ "f:a": {}, "f:b": {} })), controller]);
        assert_eq!(
            entries(managers, &json!({ "metadata": { "managedFields": after } }), &rendered),
            None
        );
    }
}

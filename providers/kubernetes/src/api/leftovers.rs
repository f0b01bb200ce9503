//! What an apply would leave on an object, and should not.
//!
//! An apply removes only what no other manager holds. After an import or a `kubectl edit`,
//! `kubectl` holds keys that Kyku declared, and will never give them up.

use kyku::Json;
use kyku::provider::{KeyPath, Segment};

use super::fields::{Fields, items};

/// The maps that others add entries of their own to, so that they are never removed whole.
const SHARED: [&str; 6] = ["metadata", "spec", "labels", "annotations", "data", "binaryData"];
/// The lists in which an item that a person gave another name or number is still the declared one.
/// Kept beside it, it would run a second container, or open a second port.
const RENAMED_IN_PLACE: [&str; 3] = ["containers", "initContainers", "ports"];
/// It is never removed, as the server would scale to one.
pub(crate) const REPLICAS: &str = "spec.replicas";

/// One place, in what was applied before, what is applied now, and what the server holds.
#[derive(Clone, Copy)]
pub(crate) struct Versions<'a> {
    pub previous: &'a Json,
    pub declared: Option<&'a Json>,
    pub live: &'a Json,
}

/// Places in the live object.
#[derive(Default)]
pub(crate) struct Leftovers {
    /// What was declared and no longer is, unless a controller holds it.
    pub removed: Vec<KeyPath>,
    /// The items that a person put in the place of a declared one.
    pub displacing: Vec<KeyPath>,
    /// Whether an apply would leave any of them.
    pub outlast_apply: bool,
}

impl Leftovers {
    pub(crate) fn of(object: Versions<'_>, fields: &Fields) -> Self {
        let mut found = Self::default();
        found.look_into(object, fields, &KeyPath::default());
        found
    }

    fn visit(&mut self, at: Versions<'_>, fields: &Fields, path: KeyPath) {
        let is_shared = fields.has_items() || (at.live.is_object() && is_named(&path, &SHARED));
        if at.declared.is_some() || is_shared || fields.by_controller {
            self.look_into(at, fields, &path);
        } else if fields.is_held() && !path.matches(REPLICAS) {
            self.outlast_apply |= fields.by_tool;
            self.removed.push(path);
        }
    }

    fn look_into(&mut self, at: Versions<'_>, fields: &Fields, path: &KeyPath) {
        if fields.has_items() {
            return self.look_at_items(at, fields, path);
        }
        for (key, previous) in at.previous.as_object().into_iter().flatten() {
            if let Some(live) = at.live.get(key) {
                let declared = at.declared.and_then(|declared| declared.get(key));
                self.visit(Versions { previous, declared, live }, fields.key(key), path.key(key));
            }
        }
    }

    fn look_at_items(&mut self, at: Versions<'_>, fields: &Fields, path: &KeyPath) {
        let (before, all_live) = (items(Some(at.previous)), items(Some(at.live)));
        let is_lost = |item: &Json| !all_live.iter().any(|live| fields.pairs(item, live));
        let has_lost_one = is_named(path, &RENAMED_IN_PLACE) && before.iter().any(is_lost);
        for (index, live) in all_live.iter().enumerate() {
            let held = fields.item(live);
            let declared = items(at.declared).iter().find(|item| fields.pairs(item, live));
            match before.iter().find(|item| fields.pairs(item, live)) {
                Some(previous) if declared.is_some() || !held.by_controller => {
                    self.visit(Versions { previous, declared, live }, held, path.index(index));
                }
                None if has_lost_one
                    && declared.is_none()
                    && held.by_tool
                    && !held.by_controller =>
                {
                    self.outlast_apply = true;
                    self.displacing.push(path.index(index));
                }
                _ => {}
            }
        }
    }
}

fn is_named(path: &KeyPath, names: &[&str]) -> bool {
    matches!(path.segments().last(), Some(Segment::Key(key)) if names.contains(&key.as_str()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::fields::Holder;

    fn texts(paths: &[KeyPath]) -> Vec<String> {
        paths.iter().map(KeyPath::to_string).collect()
    }

    fn held_ports(numbers: &[u16]) -> Json {
        let step = |number| format!(r#"k:{{"port":{number},"protocol":"TCP"}}"#);
        numbers.iter().map(|number| (step(number), json!({ "f:port": {} }))).collect()
    }

    fn ports(numbers: &[u16]) -> Json {
        numbers.iter().map(|number| json!({ "port": number })).collect()
    }

    #[test]
    fn only_what_was_declared_and_is_no_controllers_is_removed() {
        let previous = json!({
            "metadata": { "labels": { "a/b": "1" } },
            "spec": { "replicas": 2, "weight": 1, "ports": ports(&[80, 81, 82]) },
        });
        let declared = json!({ "spec": { "ports": ports(&[81]) } });
        let live = json!({
            "metadata": { "labels": { "a/b": "1", "theirs": "1" } },
            "spec": { "replicas": 5, "weight": 2, "ports": ports(&[80, 81, 82, 83]) },
        });
        let by_kubectl = json!({
            "f:metadata": { "f:labels": { ".": {}, "f:a/b": {}, "f:theirs": {} } },
            "f:spec": { "f:replicas": {}, "f:ports": held_ports(&[80, 81, 82, 83]) },
        });
        let by_controller = json!({ "f:spec": { "f:weight": {} } });
        let fields =
            Fields::of([(Holder::Tool, &by_kubectl), (Holder::Controller, &by_controller)]);
        let of = |declared| {
            Leftovers::of(
                Versions { previous: &previous, declared: Some(declared), live: &live },
                &fields,
            )
        };
        let found = of(&declared);
        assert_eq!(
            texts(&found.removed),
            ["metadata.labels.a/b", "spec.ports[0]", "spec.ports[2]"]
        );
        assert!(found.outlast_apply && found.displacing.is_empty());
        assert!(!of(&previous).outlast_apply);
    }

    #[test]
    fn a_port_that_a_person_renumbered_gives_way_and_a_controllers_does_not() {
        let (declared, live) = (json!({ "ports": ports(&[80]) }), json!({ "ports": ports(&[81]) }));
        let versions = Versions { previous: &declared, declared: Some(&declared), live: &live };
        let held = json!({ "f:ports": held_ports(&[81]) });
        let displacing =
            |holder| Leftovers::of(versions, &Fields::of([(holder, &held)])).displacing;
        assert_eq!(texts(&displacing(Holder::Tool)), ["ports[0]"]);
        assert!(displacing(Holder::Controller).is_empty());
    }
}

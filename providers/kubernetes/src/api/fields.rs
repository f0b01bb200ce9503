//! Who holds each field of an object, from its `managedFields`.
//!
//! They also tell how the server treats a value, for any kind and with no schema: a map or a list
//! that is held with nothing under it is one value, and a list whose items are named is merged.

use std::collections::BTreeMap;

use kyku::Json;
use serde::{Deserialize, Serialize};

use super::wire::text;

/// The field manager of all that Kyku writes.
pub(crate) const KYKU: &str = "kyku";
pub(crate) const HELM: &str = "helm";

/// Programs that write when a person runs them, and do not come back to it. The first is the
/// server's name for whoever wrote an object before managers were tracked.
const TOOLS: [&str; 7] =
    ["before-first-apply", KYKU, HELM, "kubectl", "k9s", "Terraform", "HashiCorp"];
const TOOL_PREFIXES: [&str; 3] = ["kubectl-", "terraform-provider-", "pulumi-"];

/// What a field manager is to the one that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Holder {
    Own,
    /// What is declared wins over it.
    Tool,
    /// What it holds is left to it.
    Controller,
}

#[derive(Clone, Copy)]
pub(crate) struct Managers<'a> {
    pub own: &'static str,
    /// The managers that the user has told to count as tools.
    pub yielding: &'a [String],
}

impl Managers<'_> {
    pub(crate) fn yields(self, manager: &str) -> bool {
        TOOLS.contains(&manager)
            || TOOL_PREFIXES.iter().any(|prefix| manager.starts_with(prefix))
            || self.yielding.iter().any(|named| named == manager)
    }

    /// Whose an entry of `managedFields` is.
    pub(crate) fn holder(self, entry: &Json) -> Holder {
        let manager = text(entry, "/manager").unwrap_or_default();
        // No later apply takes back what Kyku has patched in. Helm 3 only ever patches.
        let is_applied = text(entry, "/operation") == Some("Apply") || self.own == HELM;
        if manager == self.own && is_applied {
            Holder::Own
        } else if self.yields(manager) {
            Holder::Tool
        } else {
            Holder::Controller
        }
    }

    /// The fields that each manager holds of a live object, outside its status.
    pub(crate) fn holdings(self, live: &Json) -> Vec<(Holder, &Json)> {
        let entries = live.pointer("/metadata/managedFields").and_then(Json::as_array);
        let entries =
            entries.into_iter().flatten().filter(|it| text(it, "/subresource") != Some("status"));
        entries.filter_map(|entry| Some((self.holder(entry), entry.get("fieldsV1")?))).collect()
    }

    pub(crate) fn fields(self, live: &Json) -> Fields {
        Fields::of(self.holdings(live))
    }
}

/// One place in an object: who holds it or something in it, and the places in it that are held.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    pub by_own: bool,
    pub by_tool: bool,
    pub by_controller: bool,
    keys: BTreeMap<String, Fields>,
    /// By the step that names each.
    items: BTreeMap<String, (Item, Fields)>,
}

/// What tells an item of a list from the others.
#[derive(Debug)]
pub(crate) enum Item {
    Keys(serde_json::Map<String, Json>),
    Value(Json),
}

impl Item {
    /// Reads a step of `fieldsV1`: `k:{…}` names an item by its keys, and `v:…` by its value.
    pub(crate) fn of_step(step: &str) -> Option<Self> {
        match step.split_once(':')? {
            ("k", keys) => serde_json::from_str(keys).ok().map(Self::Keys),
            ("v", value) => serde_json::from_str(value).ok().map(Self::Value),
            _ => None,
        }
    }

    pub(crate) fn names(&self, item: &Json) -> bool {
        match self {
            Self::Keys(keys) => keys.iter().all(|(key, wanted)| has_key(item, key, wanted)),
            Self::Value(value) => value == item,
        }
    }
}

/// A key that an item leaves out has its default, which is known only of a port's `protocol`.
fn has_key(item: &Json, key: &str, wanted: &Json) -> bool {
    match item.get(key).filter(|value| !value.is_null()) {
        Some(value) => value == wanted,
        None => key != "protocol" || wanted == "TCP",
    }
}

impl Fields {
    pub(crate) fn of<'a>(holdings: impl IntoIterator<Item = (Holder, &'a Json)>) -> Self {
        let mut fields = Self::default();
        for (holder, held) in holdings {
            fields.add(holder, held);
        }
        fields
    }

    fn add(&mut self, holder: Holder, held: &Json) {
        match holder {
            Holder::Own => self.by_own = true,
            Holder::Tool => self.by_tool = true,
            Holder::Controller => self.by_controller = true,
        }
        for (step, inner) in held.as_object().into_iter().flatten() {
            if let Some(key) = step.strip_prefix("f:") {
                self.keys.entry(key.to_owned()).or_default().add(holder, inner);
            } else if let Some(item) = Item::of_step(step) {
                let entry = self.items.entry(step.clone()).or_insert((item, Self::default()));
                entry.1.add(holder, inner);
            }
        }
    }

    /// The place under a key. Nobody holds one that is not there.
    pub(crate) fn key(&self, key: &str) -> &Self {
        self.keys.get(key).unwrap_or(&UNHELD)
    }

    pub(crate) fn item(&self, live_item: &Json) -> &Self {
        let found = self.items.values().find(|(item, _)| item.names(live_item));
        found.map_or(&UNHELD, |(_, fields)| fields)
    }

    pub(crate) fn is_held(&self) -> bool {
        self.by_own || self.by_tool || self.by_controller
    }

    /// Whether it is held as one value.
    pub(crate) fn is_whole(&self) -> bool {
        self.is_held() && self.keys.is_empty() && self.items.is_empty()
    }

    /// Whether it is a list that the server merges item by item.
    pub(crate) fn has_items(&self) -> bool {
        !self.items.is_empty()
    }

    /// Whether a declared item of this list stands for the live one.
    pub(crate) fn pairs(&self, declared: &Json, live: &Json) -> bool {
        match self.items.values().next() {
            Some((Item::Keys(keys), _)) => keys
                .keys()
                .all(|key| live.get(key).is_none_or(|wanted| has_key(declared, key, wanted))),
            _ => declared == live,
        }
    }
}

static UNHELD: Fields = Fields {
    by_own: false,
    by_tool: false,
    by_controller: false,
    keys: BTreeMap::new(),
    items: BTreeMap::new(),
};

/// The items of a list. Anything else has none.
pub(crate) fn items(list: Option<&Json>) -> &[Json] {
    list.and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_apply_of_its_own_is_kykus() {
        let yielding = ["mine".to_owned()];
        let managers = Managers { own: KYKU, yielding: &yielding };
        for (manager, operation, expected) in [
            ("kyku", "Apply", Holder::Own),
            ("kyku", "Update", Holder::Tool),
            ("kubectl-edit", "Update", Holder::Tool),
            ("helm", "Apply", Holder::Tool),
            ("mine", "Apply", Holder::Tool),
            ("kube-controller-manager", "Update", Holder::Controller),
        ] {
            let entry = json!({ "manager": manager, "operation": operation });
            assert_eq!(managers.holder(&entry), expected, "{manager}");
        }
    }

    #[test]
    fn a_port_without_a_protocol_is_the_tcp_one() {
        let held = json!({ r#"k:{"port":53,"protocol":"UDP"}"#: { ".": {}, "f:port": {} } });
        let ports = Fields::of([(Holder::Tool, &held)]);
        let port = |protocol: &str| json!({ "port": 53, "protocol": protocol });
        assert!(ports.pairs(&json!({ "port": 53 }), &port("TCP")));
        assert!(!ports.pairs(&json!({ "port": 53 }), &port("UDP")));
        assert!(ports.item(&port("UDP")).by_tool && !ports.item(&port("TCP")).is_held());
    }
}

//! Reading any live object for a `K8sLookup`.

use kyku::Json;
use kyku::provider::{ApiResult, Health, KeyPath, Object};
use serde::{Deserialize, Serialize};

use super::fields::items;
use super::health;
use super::objects::Objects;
use super::wire::{self, text};
use crate::catalog::ObjectType;
use crate::kinds::{self, LAST_APPLIED_ANNOTATION, OTHER};

/// The key of a query that holds its [`Awaited`].
pub(crate) const AWAITED: &str = "waitFor";

/// What a lookup waits for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Awaited {
    Existence,
    Condition(String),
    Field { path: String, equals: Option<String> },
}

impl Objects<'_> {
    pub(crate) async fn look_up(&self, query: &Json) -> ApiResult<Option<Object>> {
        let awaited = query.get(AWAITED).map(Awaited::deserialize).transpose()?;
        let live = match self.locate(&OTHER, None, query).await? {
            Some(place) => self.get(&place).await?,
            None => None,
        };
        let Some(mut live) = live else {
            let absent = Health::Pending("it does not exist yet".to_owned());
            return Ok(awaited.map(|_| Object::default().health(absent)));
        };
        let unmet = awaited.and_then(|awaited| awaited.unmet_by(&live));
        let mut object = Object::new(text(&live, "/metadata/uid").unwrap_or_default(), Json::Null)
            .health(unmet.map_or(Health::Ready, Health::Pending))
            .attribute("name", text(&live, "/metadata/name"))
            .attribute("address", health::address(&live))
            .attribute("is_live", true);
        if ObjectType::of(&live).is_some_and(|of| kinds::of(of).name == kinds::SECRET.name) {
            object = object.attribute("data", wire::decoded(&live));
            wire::take(&mut live, "", "data");
        }
        wire::take(&mut live, "/metadata", "managedFields");
        wire::take(&mut live, "/metadata/annotations", LAST_APPLIED_ANNOTATION);
        Ok(Some(object.attribute("object", live)))
    }
}

impl Awaited {
    /// What the object still lacks. No value is quoted, as it may be a Secret's.
    fn unmet_by(&self, live: &Json) -> Option<String> {
        match self {
            Self::Existence => None,
            Self::Condition(name) => unmet_condition(name, live),
            Self::Field { path, equals } => {
                let value = field_path(path).find(live).filter(|it| !it.is_null() && *it != "");
                match (value, equals) {
                    (None, _) => Some(format!("it has no `{path}` yet")),
                    (Some(value), Some(wanted)) if text_of(value) != *wanted => {
                        Some(format!("its `{path}` is not {wanted:?} yet"))
                    }
                    _ => None,
                }
            }
        }
    }
}

fn unmet_condition(name: &str, live: &Json) -> Option<String> {
    let mut conditions = items(live.pointer("/status/conditions")).iter();
    let is_named = |it: &&Json| text(it, "/type").is_some_and(|it| it.eq_ignore_ascii_case(name));
    let Some(condition) = conditions.find(is_named) else {
        return Some(format!("it has no condition {name} yet"));
    };
    let seen = condition.get("observedGeneration").or(live.pointer("/status/observedGeneration"));
    let generations = [seen, live.pointer("/metadata/generation")].map(|it| it?.as_u64());
    if matches!(generations, [Some(seen), Some(latest)] if seen < latest) {
        return Some("its controller has not seen its latest change yet".to_owned());
    }
    let why = text(condition, "/message").map(|it| format!(": {it}")).unwrap_or_default();
    (text(condition, "/status") != Some("True")).then(|| format!("it is not {name} yet{why}"))
}

/// Reads `status.ingress[0].ip` or `data[tls.crt]`: brackets hold a position, or a key with dots.
pub(crate) fn field_path(text: &str) -> KeyPath {
    let mut path = KeyPath::default();
    for piece in text.split(']') {
        let (dotted, bracketed) = piece.split_once('[').unwrap_or((piece, ""));
        for key in dotted.split('.').filter(|key| !key.is_empty()) {
            path = path.key(key);
        }
        path = match bracketed.parse() {
            Ok(index) => path.index(index),
            Err(_) if bracketed.is_empty() => path,
            Err(_) => path.key(bracketed.trim_matches(['"', '\''])),
        };
    }
    path
}

pub(crate) fn text_of(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_has_keys_positions_and_keys_with_dots() {
        let live = json!({ "status": { "all": [{ "a.b": 7 }] } });
        for path in ["status.all[0][a.b]", ".status.all[0]['a.b']", "status[all][0].[\"a.b\"]"] {
            assert_eq!(field_path(path).find(&live), Some(&json!(7)), "{path}");
        }
        let unmet = |equals: &str| {
            let path = "status.all[0][a.b]".to_owned();
            Awaited::Field { path, equals: Some(equals.to_owned()) }.unmet_by(&live)
        };
        assert_eq!(unmet("7"), None);
        assert_eq!(unmet("8").unwrap(), "its `status.all[0][a.b]` is not \"8\" yet");
    }

    #[test]
    fn a_condition_counts_only_for_the_latest_generation() {
        let unmet = |status: &str, seen: u64| {
            let condition =
                json!({ "type": "Ready", "status": status, "observedGeneration": seen });
            let live =
                json!({ "metadata": { "generation": 2 }, "status": { "conditions": [condition] } });
            unmet_condition("ready", &live)
        };
        assert_eq!(unmet("True", 2), None);
        assert!(unmet("True", 1).unwrap().contains("latest change"));
        assert_eq!(unmet("False", 2).unwrap(), "it is not ready yet");
    }
}

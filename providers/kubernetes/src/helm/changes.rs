//! What differs between two renderings of an object, with its secrets hidden.
//!
//! A template can make anything of a secret: a hash, a login, a line of a file. So the chart is
//! rendered once more with other secrets, and whatever then comes out differently is hidden.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use kyku::Json;
use kyku::provider::{ContentField, ContentValue, KeyPath};

use super::manifest::{Key, Manifest, is_secret};
use crate::api::lookup::text_of;
use crate::api::text;

/// A shorter secret is inside other text by chance, and is hidden only where it is all of a value.
const SHORTEST_PIECE: usize = 4;
/// A run of letters and digits this long is a hash or an encoding.
const SHORTEST_DIGEST: usize = 32;

pub(super) struct Secrecy<'a> {
    /// The chart as it renders with other secrets, or as it is if the values have none.
    /// `None` if it would not render so.
    pub control: Option<&'a Manifest>,
    /// The secrets of the values and of the rendered Secrets, old and new.
    pub secrets: Vec<String>,
    /// Whether the deployed revision was given secrets.
    pub had_secrets: bool,
}

impl Secrecy<'_> {
    pub(super) fn fields(&self, key: &Key, old: &Json, new: &Json) -> Vec<ContentField> {
        let control = self.control.and_then(|control| control.get(key)).map(leaves);
        let holds_secrets = is_secret(new);
        let (old, new) = (leaves(old), leaves(new));
        let mut fields = Vec::new();
        for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (before, after) = (old.get(path).copied(), new.get(path).copied());
            if before == after {
                continue;
            }
            let is_derived = control.as_ref().is_none_or(|it| it.get(path).copied() != after);
            let is_hidden = is_derived || (holds_secrets && !path.is_within("metadata.labels"));
            // The old chart cannot be rendered again, so nothing clears what only it had.
            let was_hidden =
                self.had_secrets && (after.is_none() || before.is_some_and(has_digest));
            let (before, after) =
                (self.side(before, is_hidden || was_hidden), self.side(after, is_hidden));
            fields.push(ContentField::new(path.clone(), before, after));
        }
        fields
    }

    fn side(&self, value: Option<&Json>, is_hidden: bool) -> ContentValue {
        match value {
            None => ContentValue::Absent,
            Some(json @ (Json::String(_) | Json::Number(_))) if is_hidden || self.is_in(json) => {
                ContentValue::Hidden
            }
            Some(json) => ContentValue::Shown(json.clone()),
        }
    }

    fn is_in(&self, value: &Json) -> bool {
        let text = text_of(value);
        self.secrets.iter().any(|secret| {
            let spellings = [secret.clone(), BASE64_STANDARD_NO_PAD.encode(secret)];
            text == *secret
                || (secret.len() >= SHORTEST_PIECE && spellings.iter().any(|it| text.contains(it)))
        })
    }
}

fn has_digest(value: &Json) -> bool {
    // An image's digest is no secret's.
    let text = value.as_str().and_then(|text| text.split("@sha256:").next()).unwrap_or_default();
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= SHORTEST_DIGEST)
}

/// Each value that holds no other, by its path. An item that has a name goes by that.
fn leaves(object: &Json) -> BTreeMap<KeyPath, &Json> {
    let (mut leaves, mut open) = (BTreeMap::new(), vec![(KeyPath::default(), object)]);
    while let Some((path, value)) = open.pop() {
        match value {
            Json::Null => {}
            Json::Object(entries) if !entries.is_empty() => {
                open.extend(entries.iter().map(|(key, value)| (path.key(key), value)));
            }
            Json::Array(items) if !items.is_empty() => {
                let names: BTreeSet<_> = items.iter().filter_map(|it| text(it, "/name")).collect();
                for (index, item) in items.iter().enumerate() {
                    let name = text(item, "/name").filter(|_| names.len() == items.len());
                    open.push((name.map_or_else(|| path.index(index), |it| path.key(it)), item));
                }
            }
            leaf => {
                leaves.insert(path, leaf);
            }
        }
    }
    leaves
}

/// Another secret of the same shape, so that a chart's checks of it still pass.
pub(super) fn disguised(secret: &Json) -> Json {
    let next = |c: char| match c {
        'z' => 'a',
        'Z' => 'A',
        '9' => '1',
        _ if c.is_ascii_alphanumeric() => char::from(c as u8 + 1),
        _ => c,
    };
    match secret {
        Json::String(text) => {
            let other: String = text.chars().map(next).collect();
            if other == *text { format!("{other}a") } else { other }.into()
        }
        Json::Number(number) => number.as_i64().map_or(0, |it| it ^ 1).into(),
        Json::Bool(flag) => (!flag).into(),
        Json::Array(items) => items.iter().map(disguised).collect(),
        Json::Object(entries) => {
            entries.iter().map(|(key, it)| (key.clone(), disguised(it))).collect()
        }
        Json::Null => Json::Null,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::helm::manifest::parse;

    fn settings(data: Json) -> Manifest {
        let object = json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "a" }, "data": data });
        parse(&object.to_string(), "shop").unwrap()
    }

    #[test]
    fn what_a_secret_went_into_is_hidden_on_both_sides() {
        let old = settings(
            json!({ "plain": "a", "shout": "OLD", "was": "x hunter2", "gone": "2RETNUH", "sum": "f".repeat(64) }),
        );
        let new = settings(json!({ "plain": "b", "shout": "NEW", "was": "open", "sum": "none" }));
        let control =
            settings(json!({ "plain": "b", "shout": "OFX", "was": "open", "sum": "none" }));
        let shown = |control| {
            let secrecy =
                Secrecy { control, secrets: vec!["hunter2".to_owned()], had_secrets: true };
            let (key, new) = new.first_key_value().unwrap();
            let sides =
                secrecy.fields(key, &old[key], new).into_iter().flat_map(|it| [it.old, it.new]);
            let each = sides.filter_map(|side| match side {
                ContentValue::Shown(json) => Some(text_of(&json)),
                _ => None,
            });
            each.collect::<Vec<_>>()
        };
        assert_eq!(shown(Some(&control)), ["a", "b", "none", "open"]);
        assert!(shown(None).is_empty());
    }

    #[test]
    fn a_disguise_differs_and_keeps_its_shape() {
        assert_eq!(disguised(&json!(["Az9-", "!", 4])), json!(["Ba1-", "!a", 5]));
    }
}

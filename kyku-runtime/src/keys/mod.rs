//! What a kind's table says about a config: its one spelling, its identity and its scope.

pub mod ignore;
pub mod names;
mod union;

use std::sync::Arc;

use kyku::Json;
use kyku::provider::{KeyPath, Kind, List, Marking, Segment};
pub use union::unite;

use crate::data::Data;

/// What no two objects can share: a provider, a kind, and the values of the kind's identity keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity(Arc<str>, &'static str, String);

/// The identity of an object with this config, if the kind has one and it is known.
pub fn identity(provider: &Arc<str>, kind: &'static Kind, config: &Data) -> Option<Identity> {
    let mut values = Vec::new();
    for keys in kind.identity {
        let path = KeyPath::dotted(keys);
        let json = config.at(&path).map_or(Some(Json::Null), Data::reveal)?;
        values.push(normal(kind, &path, json));
    }
    if values.iter().all(Json::is_null) {
        return None;
    }
    Some(Identity(Arc::clone(provider), kind.name, Json::from(values).to_string()))
}

/// The keys of `config` that say where to list, if all of them are known.
pub fn scope_of(kind: &Kind, config: &Data) -> Option<Json> {
    let mut scope = Data::Map(Default::default());
    for path in kind.scope.iter().map(|keys| KeyPath::dotted(keys)) {
        scope.set(path.segments(), config.at(&path).cloned());
    }
    scope.reveal()
}

/// Whether the kind's objects show whose they are.
pub fn has_mark(kind: &Kind) -> bool {
    matches!(kind.marking, Marking::Tags | Marking::Fixed)
}

/// Whether a create that has shown no effect may yet have one. With no mark and no lag, it cannot.
pub fn can_land_late(kind: &Kind) -> bool {
    has_mark(kind) || !kind.settle.is_zero()
}

/// Whether the value at `path` is compared just as it is written.
pub fn is_verbatim(kind: &Kind, path: &KeyPath) -> bool {
    kind.rule(path, |key| key.verbatim.then_some(())).is_some()
}

/// The one spelling of the value at `path`.
pub fn normal(kind: &Kind, path: &KeyPath, json: Json) -> Json {
    if is_verbatim(kind, path) {
        return json;
    }
    let json = match kind.form(path, |key| key.canonical) {
        Some(canonical) => canonical(&json),
        None => json,
    };
    match json {
        Json::Object(entries) => {
            let mut kept = serde_json::Map::new();
            for (key, value) in entries {
                let value = normal(kind, &path.key(&key), value);
                if !value.is_null() || is_verbatim(kind, &path.key(&key)) {
                    kept.insert(key, value);
                }
            }
            kept.into()
        }
        Json::Array(items) => {
            let mut items: Vec<_> = items
                .into_iter()
                .enumerate()
                .map(|(index, item)| normal(kind, &path.index(index), item))
                .collect();
            if kind.list_at(path) == List::Set {
                items.sort_by_cached_key(Json::to_string);
                items.dedup();
            }
            items.into()
        }
        scalar => scalar,
    }
}

/// Whether the two paths are one, or one lies inside the other.
pub fn overlaps(a: &KeyPath, b: &KeyPath) -> bool {
    a.segments().starts_with(b.segments()) || b.segments().starts_with(a.segments())
}

/// The start of a path, up to its first list. Positions differ between the sides of a diff.
pub fn outside_lists(path: &KeyPath) -> KeyPath {
    let mut start = KeyPath::default();
    for segment in path.segments() {
        match segment {
            Segment::Key(key) => start = start.key(key),
            Segment::Index(_) => break,
        }
    }
    start
}

//! Where an object carries Kyku's mark.

use kyku::Json;
use kyku::provider::{Mark, Update};
use serde_json::Map;

use super::patch::{get, set};

/// The part of an object that holds the mark.
#[derive(Clone, Copy)]
pub(crate) enum Carrier {
    /// The labels at these dotted keys.
    Labels(&'static str),
    /// The end of its `description`.
    Description,
    /// None does, so it is known by its name.
    Nothing,
}

impl Carrier {
    /// Adds the mark to a request or a patch.
    pub fn put(self, body: &mut Json, mark: &Mark) {
        match self {
            Self::Labels(keys) => {
                for (key, value) in mark.labels() {
                    set(body, &format!("{keys}.{key}"), value);
                }
            }
            Self::Description => {
                let text = get(body, "description").as_str().unwrap_or_default();
                let marked = mark.describe(Mark::from_description(text).0);
                set(body, "description", marked);
            }
            Self::Nothing => {}
        }
    }

    /// Takes the mark out of a reply.
    pub fn take(self, item: &mut Json) -> Option<Mark> {
        match self {
            Self::Labels(keys) => {
                let (ours, theirs): (Map<_, _>, Map<_, _>) =
                    entries(item, keys).into_iter().partition(|(key, _)| Mark::is_reserved(key));
                set(item, keys, theirs);
                Mark::from_labels(
                    ours.iter().filter_map(|(key, value)| Some((key, value.as_str()?))),
                )
            }
            Self::Description => {
                let described = get(item, "description").as_str().unwrap_or_default();
                let (text, mark) = Mark::from_description(described);
                let text = text.to_owned();
                set(item, "description", text);
                mark
            }
            Self::Nothing => None,
        }
    }

    /// The patch that rewrites the mark on `current`, and nothing else.
    pub fn rewrite(self, current: &Json, mark: &Mark) -> Json {
        let mut patch = Json::Null;
        match self {
            Self::Labels(keys) => set(&mut patch, keys, entries(current, keys)),
            Self::Description => {
                set(&mut patch, "description", get(current, "description").clone())
            }
            Self::Nothing => {}
        }
        self.put(&mut patch, mark);
        patch
    }

    /// Makes a patch keep the mark, and the labels that others added. It then names every label,
    /// so it is right whether the API merges labels or replaces them.
    pub fn keep(self, patch: &mut Json, current: &Json, update: &Update<'_>) {
        let keys = if let Self::Labels(keys) = self { keys } else { "labels" };
        if update.changes(keys) {
            let mut labels = entries(current, keys);
            for key in entries(update.previous, keys).keys() {
                labels.insert(key.clone(), Json::Null);
            }
            labels.extend(entries(patch, keys));
            labels.extend(entries(update.target.config, keys));
            set(patch, keys, labels);
        }
        if matches!(self, Self::Description) && update.changes("description") {
            self.put(patch, update.mark);
        }
    }
}

fn entries(json: &Json, keys: &str) -> Map<String, Json> {
    get(json, keys).as_object().cloned().unwrap_or_default()
}

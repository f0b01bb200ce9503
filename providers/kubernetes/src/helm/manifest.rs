//! The objects that a chart has rendered.

use std::collections::BTreeMap;
use std::fmt;

use kyku::{Json, Result};

use crate::api::fields::items;
use crate::api::{self, text};
use crate::catalog::ObjectType;
use crate::{kinds, yaml};

/// What tells an object of a release from the others, whatever its version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    of: String,
    /// `None` in the release's own namespace, or in none.
    namespace: Option<String>,
    name: String,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{}/{namespace}/{}", self.of, self.name),
            None => write!(f, "{}/{}", self.of, self.name),
        }
    }
}

/// Each object has a namespace, and a Secret has only `data`.
pub(super) type Manifest = BTreeMap<Key, Json>;

pub(super) fn parse(rendered: &str, namespace: &str) -> Result<Manifest> {
    let mut manifest = Manifest::new();
    let mut open = yaml::read_rendered(rendered)?;
    while let Some(mut object) = open.pop() {
        if text(&object, "/kind").is_some_and(|kind| kind.ends_with("List")) {
            open.extend(items(object.get("items")).iter().cloned());
        }
        let (Some(of), Some(name)) = (ObjectType::of(&object), text(&object, "/metadata/name"))
        else {
            continue;
        };
        let is_global = of.built_in().is_some_and(|known| !known.namespaced);
        let own = text(&object, "/metadata/namespace");
        let own =
            own.filter(|it| !is_global && !it.is_empty() && *it != namespace).map(str::to_owned);
        let key = Key { of: of.to_string(), namespace: own.clone(), name: name.to_owned() };
        if is_secret(&object) {
            api::encode_string_data(&mut object);
        }
        api::set(&mut object, &["metadata", "namespace"], own.as_deref().unwrap_or(namespace));
        manifest.entry(key).or_insert(object);
    }
    Ok(manifest)
}

pub(super) fn is_secret(object: &Json) -> bool {
    ObjectType::of(object).is_some_and(|of| kinds::of(of).name == kinds::SECRET.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_is_read_as_leniently_as_helm_reads_it() {
        let rendered = "---\n# Source: empty\n---\napiVersion: v1\nkind: List\nitems:\n\
            - { apiVersion: v1, kind: Secret, metadata: { name: a, name: b }, stringData: { k: v } }\n\
            - { apiVersion: a.io/v1, kind: Widget, metadata: { name: c, namespace: other } }\n";
        let manifest = parse(rendered, "shop").unwrap();
        let keys: Vec<_> = manifest.keys().map(Key::to_string).collect();
        assert_eq!(keys, ["Secret/b", "Widget.a.io/other/c"]);
        let secret = manifest.values().next().unwrap();
        assert_eq!(text(secret, "/data/k"), Some("dg=="));
        assert_eq!(text(secret, "/metadata/namespace"), Some("shop"));
    }
}

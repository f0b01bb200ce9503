//! Where to look for objects that state has lost.
//!
//! The search keeps to the namespaces that the stack uses. Its credentials may reach no further,
//! and another copy of the same program may run in the next one.

use std::collections::BTreeSet;

use kyku::Json;
use kyku::provider::{Neighbour, Search};
use serde_json::json;

use super::wire::{set, text};
use crate::catalog::{BUILT_IN, ObjectType};
use crate::kinds::{self, DEFINITION, HELM_RELEASE, NAMESPACE, OTHER};

pub(super) fn scopes(search: &Search<'_>) -> Vec<Json> {
    let namespaces: BTreeSet<_> = search.neighbours.iter().filter_map(namespace_of).collect();
    if search.kind.name == HELM_RELEASE.name {
        return namespaces.iter().map(|name| json!({ "namespace": name })).collect();
    }
    if search.kind.name == OTHER.name {
        let types = other_types(search.neighbours).into_iter();
        let places = |(api_version, kind, is_namespaced)| {
            let scope = json!({ "apiVersion": api_version, "kind": kind });
            if is_namespaced { in_each(&namespaces, &scope) } else { vec![scope] }
        };
        return types.flat_map(places).collect();
    }
    if search.kind.scope.is_empty() { vec![json!({})] } else { in_each(&namespaces, &json!({})) }
}

fn namespace_of(neighbour: &Neighbour) -> Option<&str> {
    let pointer = match neighbour.kind.name {
        name if name == NAMESPACE.name => "/metadata/name",
        name if name == HELM_RELEASE.name => "/namespace",
        _ => "/metadata/namespace",
    };
    text(&neighbour.config, pointer)
}

fn in_each(namespaces: &BTreeSet<&str>, scope: &Json) -> Vec<Json> {
    let inside = |name: &&str| {
        let mut scope = scope.clone();
        set(&mut scope, &["metadata", "namespace"], *name);
        scope
    };
    namespaces.iter().map(inside).collect()
}

/// The `apiVersion` and `kind` of each type that has no table of its own, and whether it has a
/// namespace: the built-in ones, and those that the stack uses or defines.
fn other_types(neighbours: &[Neighbour]) -> BTreeSet<(String, String, bool)> {
    let owned = |of: ObjectType<'_>, is_namespaced| {
        (of.api_version.to_owned(), of.kind.to_owned(), is_namespaced)
    };
    let built_in = BUILT_IN.iter().filter(|known| kinds::of(known.of).name == OTHER.name);
    let mut types: BTreeSet<_> = built_in.map(|known| owned(known.of, known.namespaced)).collect();
    for Neighbour { kind, config, .. } in neighbours {
        if kind.name == DEFINITION.name {
            types.extend(defined_by(config));
        } else if kind.name == OTHER.name
            && let Some(of) = ObjectType::of(config).filter(|of| of.built_in().is_none())
        {
            types.insert(owned(of, text(config, "/metadata/namespace").is_some()));
        }
    }
    types
}

fn defined_by(definition: &Json) -> Option<(String, String, bool)> {
    let at = |pointer| text(definition, pointer);
    let api_version = format!("{}/{}", at("/spec/group")?, at("/spec/versions/0/name")?);
    Some((api_version, at("/spec/names/kind")?.to_owned(), at("/spec/scope") != Some("Cluster")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::CONFIG_MAP;

    fn neighbours() -> [Neighbour; 4] {
        let spec = json!({ "group": "a.io", "names": { "kind": "Widget" }, "scope": "Cluster", "versions": [{ "name": "v2" }] });
        [
            (&NAMESPACE, json!({ "metadata": { "name": "a" } })),
            (&HELM_RELEASE, json!({ "namespace": "b" })),
            (&CONFIG_MAP, json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "namespace": "b" } })),
            (&DEFINITION, json!({ "spec": spec })),
        ]
        .map(|(kind, config)| Neighbour::new(kind, None, config))
    }

    #[test]
    fn each_namespace_in_use_is_searched_once() {
        let neighbours = neighbours();
        assert_eq!(
            scopes(&Search::new(&HELM_RELEASE, &neighbours)),
            [json!({ "namespace": "a" }), json!({ "namespace": "b" })]
        );
        assert_eq!(
            scopes(&Search::new(&CONFIG_MAP, &neighbours)),
            ["a", "b"].map(|name| json!({ "metadata": { "namespace": name } }))
        );
        assert_eq!(scopes(&Search::new(&NAMESPACE, &neighbours)), [json!({})]);
    }

    #[test]
    fn other_objects_are_searched_by_type_and_no_type_twice() {
        let found = scopes(&Search::new(&OTHER, &neighbours()));
        let count = |kind: &str| found.iter().filter(|it| text(it, "/kind") == Some(kind)).count();
        assert_eq!(["Job", "ClusterRole", "Widget", "ConfigMap"].map(count), [2, 1, 1, 0]);
    }
}

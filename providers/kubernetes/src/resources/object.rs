//! What lowering any typed object shares: its identity, its labels and its outputs.

use std::collections::BTreeMap;

use kyku::provider::{Kind, Part, PartRef, Parts};
use kyku::{Error, Result, Text, ToValue, Value, value};

use crate::names::{self, NameRule};
use crate::{K8sNamespace, NameOf, Yaml, catalog};

/// The `metadata` fields of a declaration.
pub(super) struct Metadata<'a> {
    pub name: Value,
    pub namespace: Option<&'a NameOf<K8sNamespace>>,
    pub annotations: &'a BTreeMap<String, Text>,
}

impl Metadata<'_> {
    /// An object of this kind, with the keys of `content` beside its metadata.
    pub(super) fn object(
        self,
        kind: &'static Kind,
        mut content: Value,
        parts: &mut Parts<'_>,
    ) -> Part {
        let namespace = self.namespace.map(|namespace| checked_namespace(namespace, parts));
        let metadata = value!({
            "name": self.name,
            "namespace": namespace,
            "labels": unless_empty(labels(parts)),
            "annotations": unless_empty(self.annotations),
        });
        content.insert("apiVersion", catalog::built_in(kind.name).map(|it| it.of.api_version));
        content.insert("kind", kind.name);
        content.insert("metadata", metadata);
        Part::new(kind, content)
    }
}

/// The declaration's name, or a default that follows `rule`.
pub(super) fn name(rule: &NameRule, parts: &mut Parts<'_>) -> Value {
    report(parts.explicit_name().map_or(Ok(()), |name| rule.check("the name", name)), parts);
    parts.name(rule.naming())
}

pub(super) fn checked_namespace(namespace: &NameOf<K8sNamespace>, parts: &mut Parts<'_>) -> Value {
    let checked = namespace.as_str().map(|name| names::LABEL.check("the namespace", name));
    report(checked.unwrap_or(Ok(())), parts);
    namespace.to_value()
}

/// The declaration's tags.
pub(super) fn labels(parts: &mut Parts<'_>) -> Value {
    report(names::check_labels(parts.tags()), parts);
    parts.tags().to_value()
}

fn report(checked: Result<()>, parts: &mut Parts<'_>) {
    if let Err(error) = checked {
        parts.error(error);
    }
}

/// Null for an empty map or list, so that it is left out.
pub(super) fn unless_empty(value: impl ToValue) -> Value {
    match value.to_value() {
        Value::Map(entries) if entries.is_empty() => Value::Null,
        Value::List(items) if items.is_empty() => Value::Null,
        value => value,
    }
}

/// A raw `spec` field as an overlay, or null.
pub(super) fn raw_spec(spec: Option<&Yaml>) -> Result<Value> {
    let spec = spec.map(Yaml::merged).transpose().map_err(|error| error.context("`spec`"))?;
    let mut spec = spec.unwrap_or_default();
    if spec.get("spec").is_some() {
        return Err(Error::new("`spec` has a key `spec` of its own")
            .help("give only what is inside it, or the whole object to a `K8sManifest`"));
    }
    drop_nulls(&mut spec);
    Ok(spec)
}

/// To the server, a null means that the key is not set.
pub(super) fn drop_nulls(value: &mut Value) {
    match value {
        Value::Map(entries) => {
            entries.retain(|_, value| !matches!(value, Value::Null));
            entries.values_mut().for_each(drop_nulls);
        }
        Value::List(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Adds the main part, with an output for each attribute of its kind.
pub(super) fn add(kind: &'static Kind, part: Part, parts: &mut Parts<'_>) -> PartRef {
    let main = parts.main(part);
    for attribute in kind.attributes {
        parts.output(attribute.name, main.attribute(attribute.name));
    }
    main
}

//! One object of a manifest.

use std::collections::BTreeMap;

use kyku::provider::Mark;
use kyku::{Error, Result, Value};

use crate::api::{Url, is_segment};
use crate::catalog::ObjectType;
use crate::resources::object::drop_nulls;
use crate::yaml::Document;
use crate::{kinds, names};

/// What `kubectl get` prints of an object's metadata, and only the server can set.
const SERVER_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];
/// Annotations that tools keep up.
const TOOL_ANNOTATIONS: [&str; 4] = [
    kinds::LAST_APPLIED_ANNOTATION,
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    kinds::REVISION_ANNOTATION,
];

pub(super) struct Entry {
    pub place: String,
    pub body: Value,
    api_version: String,
    kind: String,
    name: String,
}

impl Entry {
    /// The object of a document, or those of its list.
    pub(super) fn all_of(document: Document) -> Vec<Result<Self>> {
        let Document { place, value } = document;
        let is_list = text(&value, &["kind"]).is_some_and(|kind| kind.ends_with("List"))
            && at(&value, &["metadata", "name"]).is_none();
        let items = match (&value, value.get("items")) {
            (Value::List(items), _) => items.as_slice(),
            (_, Some(Value::List(items))) if is_list => items,
            (_, None | Some(Value::Null)) if is_list => &[],
            _ => return vec![Self::new(&place, value).map_err(|error| error.context(&place))],
        };
        let items = (1..).zip(items).map(|(number, item): (usize, _)| Document {
            place: format!("{place}, item {number}"),
            value: item.clone(),
        });
        items.flat_map(Self::all_of).collect()
    }

    fn new(place: &str, mut body: Value) -> Result<Self> {
        if !matches!(body, Value::Map(_)) {
            return Err(Error::new("this is not an object")
                .help("give an object's YAML or JSON, or a file's path as `Yaml::file(path)`"));
        }
        drop_nulls(&mut body);
        let api_version = required(&body, &["apiVersion"])?;
        let (kind, name) = (required(&body, &["kind"])?, required(&body, &["metadata", "name"])?);
        if Url::of_version(&api_version).is_err() {
            return Err(Error::new(format!("{api_version:?} is not an `apiVersion`"))
                .help("write it like \"v1\" or \"apps/v1\""));
        }
        if let Some(wrong) = [&kind, &name].into_iter().find(|text| !is_segment(text)) {
            return Err(Error::new(format!("{wrong:?} cannot be a name or a kind"))
                .help("use one with no `/` or `%`"));
        }
        match at(&body, &["metadata", "namespace"]) {
            None | Some(Value::Deferred(_)) => {}
            Some(Value::String(empty)) if empty.is_empty() => {
                remove(&mut body, &["metadata"], |key| key == "namespace");
            }
            Some(_) => {
                names::LABEL
                    .check("the namespace", &required(&body, &["metadata", "namespace"])?)?;
            }
        }
        remove(&mut body, &[], |key| key == "status" || key == kinds::WAIT);
        remove(&mut body, &["metadata"], |key| SERVER_METADATA.contains(&key));
        remove(&mut body, &["metadata", "annotations"], |key| TOOL_ANNOTATIONS.contains(&key));
        remove(&mut body, &["metadata", "labels"], Mark::is_reserved);
        let entry = Self { place: place.to_owned(), body, api_version, kind, name };
        entry.check_data()?;
        Ok(entry)
    }

    /// The server would refuse such a value, and quote it.
    fn check_data(&self) -> Result<()> {
        let has_data = self.api_version == "v1" && ["Secret", "ConfigMap"].contains(&&*self.kind);
        for field in kinds::CONTENT.iter().filter(|_| has_data) {
            let is_text = |value: &Value| matches!(value, Value::String(_) | Value::Deferred(_));
            let wrong = match self.body.get(field) {
                None | Some(Value::Deferred(_)) => continue,
                Some(Value::Map(entries)) => entries.iter().find(|(_, value)| !is_text(value)),
                Some(_) => return Err(Error::new(format!("`{field}` is not a map of keys"))),
            };
            if let Some((key, _)) = wrong {
                return Err(Error::new(format!("the entry {key:?} of `{field}` is not text"))
                    .help("put its value in quotes"));
            }
        }
        Ok(())
    }

    pub(super) fn object_type(&self) -> ObjectType<'_> {
        ObjectType { api_version: &self.api_version, kind: &self.kind }
    }

    /// For a definition, the printed type of its objects, and whether they have a namespace.
    pub(super) fn defines(&self) -> Option<(String, bool)> {
        let spec = self.body.get("spec").filter(|_| self.kind == kinds::DEFINITION.name)?;
        let (kind, group) = (text(spec, &["names", "kind"])?, text(spec, &["group"])?);
        Some((format!("{kind}.{group}"), text(spec, &["scope"]) != Some("Cluster")))
    }

    pub(super) fn has_rollout(&self) -> bool {
        self.object_type().built_in().is_some_and(|known| known.of.group() == "apps")
    }

    /// Fills in the namespace, which is `None` for a kind that has none, and the resource's labels.
    pub(super) fn settle(&mut self, namespace: Option<&Value>, labels: &Value) {
        let Some(metadata) = map_at(&mut self.body, &["metadata"]) else { return };
        match namespace {
            Some(default) => drop(metadata.entry("namespace".into()).or_insert(default.clone())),
            None => drop(metadata.remove("namespace")),
        }
        let own = metadata.entry("labels".into()).or_insert_with(|| kyku::value!({}));
        if let (Value::Map(own), Value::Map(labels)) = (own, labels) {
            for (key, value) in labels {
                own.entry(key.clone()).or_insert_with(|| value.clone());
            }
        }
        metadata.retain(|_, value| !matches!(value, Value::Map(entries) if entries.is_empty()));
    }

    /// Its name in state, which holds when documents are reordered or change their version.
    pub(super) fn part_name(&self, default_namespace: &Value) -> String {
        let own = text(&self.body, &["metadata", "namespace"]);
        match own.filter(|own| Some(*own) != default_namespace.as_str()) {
            Some(namespace) => format!("{}/{namespace}/{}", self.object_type(), self.name),
            None => format!("{}/{}", self.object_type(), self.name),
        }
    }
}

fn at<'a>(value: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| value.get(key))
}

fn text<'a>(value: &'a Value, path: &[&str]) -> Option<&'a str> {
    at(value, path)?.as_str()
}

fn required(object: &Value, path: &[&str]) -> Result<String> {
    let key = path.join(".");
    Err(match at(object, path) {
        Some(Value::String(text)) => return Ok(text.clone()),
        Some(Value::Deferred(_)) => Error::new(format!("`{key}` is an output or a secret"))
            .help("write it out: it tells the object from others when planning"),
        Some(_) => Error::new(format!("`{key}` is not text")).help("put its value in quotes"),
        None => Error::new(format!("the object has no `{key}`"))
            .help("every object needs `apiVersion`, `kind` and `metadata.name`"),
    })
}

fn map_at<'a>(value: &'a mut Value, path: &[&str]) -> Option<&'a mut BTreeMap<String, Value>> {
    let Value::Map(entries) = value else { return None };
    match path.split_first() {
        Some((key, rest)) => map_at(entries.get_mut(*key)?, rest),
        None => Some(entries),
    }
}

fn remove(object: &mut Value, path: &[&str], unwanted: impl Fn(&str) -> bool) {
    if let Some(entries) = map_at(object, path) {
        entries.retain(|key, _| !unwanted(key));
    }
}

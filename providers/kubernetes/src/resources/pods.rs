//! What Deployments and StatefulSets share: a pod template, and restarting with their settings.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use kyku::provider::{PartRef, Parts};
use kyku::{Checks, Error, Output, Outputs, ResourceId, Text, ToValue, Value, value};

use super::object::unless_empty;
use crate::{ConfigSource, EnvValue, names};

/// The outputs of a [`K8sDeployment`](crate::K8sDeployment) or a
/// [`K8sStatefulSet`](crate::K8sStatefulSet).
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sWorkloadOutputs {
    /// What `import` takes: `namespace/name`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its namespace.
    pub namespace: Output<String>,
    /// The labels that select its pods.
    pub selector: Output<BTreeMap<String, String>>,
}

kyku::__no_id!(K8sWorkloadOutputs);

/// The fields of a workload that describe its pods.
pub(super) struct Pods<'a> {
    pub image: &'a Text,
    pub ports: &'a [u16],
    pub env: &'a BTreeMap<String, EnvValue>,
    pub env_from: &'a [ConfigSource],
    pub mounts: &'a BTreeMap<String, ConfigSource>,
    pub command: &'a [Text],
    pub args: &'a [Text],
    pub container: &'a str,
    pub service_account: Option<&'a Text>,
    pub selector: &'a BTreeMap<String, String>,
    /// The volumes that are defined outside the template: each one's name and folder.
    pub claims: Vec<(&'a str, &'a str)>,
}

/// The [`Pods`] of a workload, whose fields have the same names.
macro_rules! pods_of {
    ($workload:expr, $claims:expr) => {
        Pods {
            image: &$workload.image,
            ports: &$workload.ports,
            env: &$workload.env,
            env_from: &$workload.env_from,
            mounts: &$workload.mounts,
            command: &$workload.command,
            args: &$workload.args,
            container: &$workload.container,
            service_account: $workload.service_account.as_ref(),
            selector: &$workload.selector,
            claims: $claims,
        }
    };
}
pub(super) use pods_of;

impl Pods<'_> {
    pub(super) fn validate(&self, checks: &mut Checks) {
        if let Some(image) = self.image.as_str()
            && (image.is_empty() || image.contains(char::is_whitespace))
        {
            let error = Error::new(format!("`image`: {image:?} is not the name of an image"));
            checks.error(error.help("write it like \"nginx:1.27\""));
        }
        checks.field("container", names::LABEL.check("the name", self.container));
        checks.field("selector", names::check_labels(self.selector));
        checks.distinct("ports", self.ports);
        for port in self.ports {
            checks.field("ports", names::check_port(*port));
        }
        let folders = self.mounts.keys().map(String::as_str);
        checks.distinct("mounts", folders.chain(self.claims.iter().map(|(_, folder)| *folder)));
    }

    /// The `selector` and `template` of the workload with this name.
    pub(super) fn spec(&self, name: &Value, parts: &Parts<'_>) -> Value {
        let selector = match unless_empty(self.selector) {
            Value::Null => value!({ "app.kubernetes.io/name": name }),
            given => given,
        };
        let mut labels = parts.tags().to_value();
        if let (Value::Map(labels), Value::Map(selector)) = (&mut labels, selector.clone()) {
            labels.extend(selector);
        }

        let (mut volumes, mut mounts) = (Vec::new(), Vec::new());
        for (index, (folder, source)) in self.mounts.iter().enumerate() {
            let volume = format!("mount-{index}");
            volumes.push(source.as_volume(&volume));
            mounts.push(value!({ "name": volume, "mountPath": folder, "readOnly": true }));
        }
        let claims = self.claims.iter();
        mounts.extend(claims.map(|(name, folder)| value!({ "name": name, "mountPath": folder })));

        let ports = self.ports.iter().map(|port| value!({ "containerPort": port }));
        let env_from = self.env_from.iter().map(ConfigSource::as_variables);
        let container = value!({
            "name": self.container,
            "image": self.image,
            "command": unless_empty(self.command),
            "args": unless_empty(self.args),
            "ports": unless_empty(ports.collect::<Value>()),
            "env": unless_empty(self.variables()),
            "envFrom": unless_empty(env_from.collect::<Value>()),
            "volumeMounts": unless_empty(mounts),
        });
        value!({
            "selector": { "matchLabels": selector },
            "template": {
                "metadata": { "labels": labels },
                "spec": {
                    "containers": [container],
                    "volumes": unless_empty(volumes),
                    "serviceAccountName": self.service_account,
                },
            },
        })
    }

    /// The container's `env`. The kubelet expands `$(NAME)` only from the entries before it.
    fn variables(&self) -> Vec<Value> {
        let uses = |value: &EnvValue, name: &str| {
            let text = value.0.get("value").map(Value::pieces).unwrap_or_default();
            let text = text.iter().flat_map(Value::pieces).collect::<Vec<_>>();
            text.iter().filter_map(Value::as_str).any(|text| text.contains(&format!("$({name})")))
        };
        let mut waiting: Vec<_> = self.env.iter().collect();
        let mut entries = Vec::new();
        while !waiting.is_empty() {
            let is_free = |(name, value): &(&String, &EnvValue)| {
                waiting.iter().all(|(other, _)| other == name || !uses(value, other))
            };
            let (name, value) = waiting.remove(waiting.iter().position(is_free).unwrap_or(0));
            let mut entry = value.0.clone();
            entry.insert("name", name);
            entries.push(entry);
        }
        entries
    }
}

/// The revision of each Secret and ConfigMap that was lowered so far. A handle exists only after
/// its declaration, so a workload finds here all that it can refer to.
#[derive(Default)]
pub(crate) struct Revisions(Mutex<BTreeMap<ResourceId, Value>>);

impl Revisions {
    pub(super) fn add(&self, id: &ResourceId, object: &PartRef) {
        let mut revisions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        revisions.insert(id.clone(), object.attribute("revision"));
    }

    /// An overlay for a workload's `spec` that changes its pod template whenever a Secret or a
    /// ConfigMap changes that one of these layers of the `spec` refers to.
    pub(super) fn restart_with(&self, layers: [&Value; 3]) -> Value {
        let templates: Value = layers.iter().map(|layer| layer.get("template")).collect();
        let revisions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let used: Vec<_> = templates.sources().iter().filter_map(|id| revisions.get(id)).collect();
        if used.is_empty() {
            return Value::Null;
        }
        // Sorted by value, so that a new id restarts nothing.
        let joined = used.to_value().map(|mut revisions: Vec<String>| {
            revisions.sort();
            revisions.join(",")
        });
        value!({ "template": { "metadata": { "annotations": { "kyku-config": joined } } } })
    }
}

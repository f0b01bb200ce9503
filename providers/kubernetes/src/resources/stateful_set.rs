//! StatefulSets.

use std::collections::BTreeMap;

use kyku::provider::Parts;
use kyku::{Checks, Error, Resource, Result, Supports, Text, ToValue, Value, value};

use super::object::{self, Metadata, unless_empty};
use super::pods::{Pods, pods_of};
use crate::kinds::{STATEFUL_SET, WAIT};
use crate::{
    ConfigSource, EnvValue, K8sNamespace, K8sService, K8sStatefulSetCustomConfig,
    K8sWorkloadOutputs, Kubernetes, NameOf, Yaml, names, quantity,
};

/// Pods that each keep their name and their volumes.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sWorkloadOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sStatefulSet {
    /// Its namespace.
    #[resource(replace, default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// The image of its container.
    pub image: Text,
    /// How many pods it runs. Leave it out to let an autoscaler decide; a new one starts with 1.
    pub replicas: Option<u32>,
    /// The TCP ports that the container listens on.
    #[resource(default)]
    pub ports: Vec<u16>,
    /// The environment variables of the container.
    #[resource(default)]
    pub env: BTreeMap<String, EnvValue>,
    /// Secrets and ConfigMaps whose keys all become environment variables.
    #[resource(default)]
    pub env_from: Vec<ConfigSource>,
    /// Secrets and ConfigMaps whose keys become files, by the folder that holds them.
    #[resource(default)]
    pub mounts: BTreeMap<String, ConfigSource>,
    /// What to run, in place of the entry point of the image.
    #[resource(default)]
    pub command: Vec<Text>,
    /// The arguments, in place of those of the image.
    #[resource(default)]
    pub args: Vec<Text>,
    /// The name by which `spec` and `custom_config` reach the container.
    #[resource(default = "app")]
    pub container: String,
    /// The service account that the pods run as.
    pub service_account: Option<Text>,
    /// The labels that tell its pods from others. Without it, `app.kubernetes.io/name` is its name.
    #[resource(default)]
    pub selector: BTreeMap<String, String>,
    /// Whether an apply waits for the rollout.
    #[resource(default = true)]
    pub wait: bool,
    /// The volumes that each pod gets. Kubernetes keeps them when the StatefulSet is deleted.
    #[resource(default)]
    pub storage: Vec<K8sStorage>,
    /// The headless Service that gives the pods their host names. Without it, the one of its name.
    #[resource(takes = "a `&K8sService`, or a name")]
    pub service_name: Option<NameOf<K8sService>>,
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
    /// Any other keys of its `spec`. They win over the fields, and `custom_config` wins over them.
    pub spec: Option<Yaml>,
}

/// A volume that each pod of a [`K8sStatefulSet`] gets.
#[derive(Clone, Debug, Resource)]
#[resource(nested)]
#[non_exhaustive]
pub struct K8sStorage {
    /// Its name, which starts that of each claim.
    #[resource(default = "data")]
    pub name: String,
    /// The folder at which the container sees it.
    pub path: String,
    /// Its size, such as `"10Gi"`.
    pub size: String,
    /// Its storage class, if not the cluster's default.
    pub class: Option<Text>,
}

impl K8sStatefulSet {
    fn pods(&self) -> Pods<'_> {
        pods_of!(self, self.storage.iter().map(|it| (it.name.as_str(), it.path.as_str())).collect())
    }

    fn validate(&self, checks: &mut Checks) {
        self.pods().validate(checks);
        checks.distinct("storage", self.storage.iter().map(|volume| &volume.name));
        for K8sStorage { name, size, .. } in &self.storage {
            checks.field("storage", names::LABEL.check("the name", name));
            if quantity::thousandths(size).is_none_or(|amount| amount == 0) {
                let error = Error::new(format!("`storage`: {size:?} is not a size"));
                checks.error(error.help("write it like \"500Mi\" or \"10Gi\""));
            }
        }
    }
}

impl K8sStorage {
    fn claim(&self) -> Value {
        value!({
            "metadata": { "name": self.name },
            "spec": {
                "accessModes": ["ReadWriteOnce"],
                "storageClassName": self.class,
                "resources": { "requests": { "storage": self.size.trim() } },
            },
        })
    }
}

impl Supports<K8sStatefulSet> for Kubernetes {
    type CustomConfig = K8sStatefulSetCustomConfig;

    fn lower(&self, set: &K8sStatefulSet, parts: &mut Parts<'_>) -> Result<()> {
        let name = object::name(&names::STATEFUL_SET, parts);
        let mut spec = set.pods().spec(&name, parts);
        spec.insert("replicas", set.replicas);
        spec.insert(
            "serviceName",
            set.service_name.as_ref().map_or(name.clone(), ToValue::to_value),
        );
        let claims: Value = set.storage.iter().map(K8sStorage::claim).collect();
        spec.insert("volumeClaimTemplates", unless_empty(claims));
        let raw = object::raw_spec(set.spec.as_ref())?;
        let restart = self.revisions.restart_with([&spec, &raw, parts.custom_config()]);

        let metadata =
            Metadata { name, namespace: Some(&set.namespace), annotations: &set.annotations };
        let content = value!({ "spec": spec, WAIT: set.wait });
        let part = metadata.object(&STATEFUL_SET, content, parts).merged(restart).merged(raw);
        object::add(&STATEFUL_SET, part, parts);
        Ok(())
    }
}

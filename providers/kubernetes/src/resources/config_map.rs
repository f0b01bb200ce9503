//! ConfigMaps.

use std::collections::BTreeMap;

use kyku::provider::Parts;
use kyku::{Checks, Output, Outputs, Resource, Result, Supports, Text, value};

use super::object::{self, Metadata, unless_empty};
use crate::{EnvValue, K8sConfigMapCustomConfig, K8sNamespace, Kubernetes, NameOf, kinds, names};

/// Settings for pods. The workloads that refer to it restart when its data changes.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sConfigMapOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sConfigMap {
    /// Its namespace.
    #[resource(replace, default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// Its entries.
    #[resource(default)]
    pub data: BTreeMap<String, Text>,
    /// Its entries that are not text, in base64.
    #[resource(default)]
    pub binary_data: BTreeMap<String, Text>,
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
}

/// The outputs of a [`K8sConfigMap`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sConfigMapOutputs {
    /// What `import` takes: `namespace/name`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its namespace.
    pub namespace: Output<String>,
    /// Text that changes whenever its data does.
    pub revision: Output<String>,
}

kyku::__no_id!(K8sConfigMapOutputs);

impl K8sConfigMapOutputs {
    /// One entry, for a workload's `env`.
    pub fn key(&self, key: &str) -> EnvValue {
        EnvValue::key_of("configMapKeyRef", &self.name, key)
    }
}

impl K8sConfigMap {
    fn validate(&self, checks: &mut Checks) {
        names::check_entries(&self.data, &self.binary_data, checks);
    }
}

impl Supports<K8sConfigMap> for Kubernetes {
    type CustomConfig = K8sConfigMapCustomConfig;

    fn lower(&self, config: &K8sConfigMap, parts: &mut Parts<'_>) -> Result<()> {
        let metadata = Metadata {
            name: object::name(&names::SUBDOMAIN, parts),
            namespace: Some(&config.namespace),
            annotations: &config.annotations,
        };
        let content = value!({
            "data": unless_empty(&config.data),
            "binaryData": unless_empty(&config.binary_data),
        });
        let part = metadata.object(&kinds::CONFIG_MAP, content, parts);
        let main = object::add(&kinds::CONFIG_MAP, part, parts);
        self.revisions.add(parts.id(), &main);
        Ok(())
    }
}

//! Secrets.

use std::collections::BTreeMap;
use std::fmt;

use kyku::provider::Parts;
use kyku::{Checks, Output, Outputs, Resource, Result, Supports, Text, value};

use super::object::{self, Metadata, unless_empty};
use crate::{EnvValue, K8sNamespace, K8sSecretCustomConfig, Kubernetes, NameOf, kinds, names};

/// Secrets for pods. All its data is encrypted in state, and the workloads that refer to it
/// restart when that changes.
#[derive(Clone, Resource)]
#[resource(outputs = K8sSecretOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sSecret {
    /// Its namespace.
    #[resource(replace, default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// Its entries, as plain text.
    #[resource(default)]
    pub data: BTreeMap<String, Text>,
    /// Its entries that are not text, in base64.
    #[resource(default)]
    pub binary_data: BTreeMap<String, Text>,
    /// Its type, such as `"kubernetes.io/tls"`.
    #[resource(replace, default = "Opaque")]
    pub secret_type: String,
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
}

/// The outputs of a [`K8sSecret`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sSecretOutputs {
    /// What `import` takes: `namespace/name`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its namespace.
    pub namespace: Output<String>,
    /// Text that changes whenever its data does. It is a count, and tells nothing of the data.
    pub revision: Output<String>,
}

kyku::__no_id!(K8sSecretOutputs);

impl K8sSecretOutputs {
    /// One entry, for a workload's `env`. The workload holds a reference, never the value.
    pub fn key(&self, key: &str) -> EnvValue {
        EnvValue::key_of("secretKeyRef", &self.name, key)
    }
}

impl K8sSecret {
    fn validate(&self, checks: &mut Checks) {
        names::check_entries(&self.data, &self.binary_data, checks);
    }
}

/// Its data is left out, as plain text is secret here too.
impl fmt::Debug for K8sSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("K8sSecret").field("namespace", &self.namespace).finish_non_exhaustive()
    }
}

impl Supports<K8sSecret> for Kubernetes {
    type CustomConfig = K8sSecretCustomConfig;

    fn lower(&self, secret: &K8sSecret, parts: &mut Parts<'_>) -> Result<()> {
        let metadata = Metadata {
            name: object::name(&names::SUBDOMAIN, parts),
            namespace: Some(&secret.namespace),
            annotations: &secret.annotations,
        };
        let content = value!({
            "type": secret.secret_type,
            "stringData": unless_empty(&secret.data),
            "data": unless_empty(&secret.binary_data),
        });
        let part = metadata.object(&kinds::SECRET, content, parts);
        let main = object::add(&kinds::SECRET, part, parts);
        self.revisions.add(parts.id(), &main);
        Ok(())
    }
}

//! Namespaces.

use std::collections::BTreeMap;

use kyku::provider::Parts;
use kyku::{Output, Outputs, Resource, Result, Supports, Text, value};

use super::object::{self, Metadata};
use crate::{K8sNamespaceCustomConfig, Kubernetes, kinds, names};

/// A namespace. Deleting it deletes all that is in it, whoever made that.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sNamespaceOutputs)]
#[non_exhaustive]
pub struct K8sNamespace {
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
}

/// The outputs of a [`K8sNamespace`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sNamespaceOutputs {
    /// What `import` takes: its name.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
}

kyku::__no_id!(K8sNamespaceOutputs);

impl Supports<K8sNamespace> for Kubernetes {
    type CustomConfig = K8sNamespaceCustomConfig;

    fn lower(&self, namespace: &K8sNamespace, parts: &mut Parts<'_>) -> Result<()> {
        let name = object::name(&names::LABEL, parts);
        let metadata = Metadata { name, namespace: None, annotations: &namespace.annotations };
        object::add(
            &kinds::NAMESPACE,
            metadata.object(&kinds::NAMESPACE, value!({}), parts),
            parts,
        );
        Ok(())
    }
}

//! Deployments.

use std::collections::BTreeMap;

use kyku::provider::Parts;
use kyku::{Checks, Resource, Result, Supports, Text, value};

use super::object::{self, Metadata};
use super::pods::{Pods, pods_of};
use crate::kinds::{DEPLOYMENT, WAIT};
use crate::{
    ConfigSource, EnvValue, K8sDeploymentCustomConfig, K8sNamespace, K8sWorkloadOutputs,
    Kubernetes, NameOf, Yaml, names,
};

/// Pods that keep no state, and are replaced by a rolling update.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sWorkloadOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sDeployment {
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
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
    /// Any other keys of its `spec`. They win over the fields, and `custom_config` wins over them.
    pub spec: Option<Yaml>,
}

impl K8sDeployment {
    fn pods(&self) -> Pods<'_> {
        pods_of!(self, Vec::new())
    }

    fn validate(&self, checks: &mut Checks) {
        self.pods().validate(checks);
    }
}

impl Supports<K8sDeployment> for Kubernetes {
    type CustomConfig = K8sDeploymentCustomConfig;

    fn lower(&self, deployment: &K8sDeployment, parts: &mut Parts<'_>) -> Result<()> {
        let name = object::name(&names::DEPLOYMENT, parts);
        let mut spec = deployment.pods().spec(&name, parts);
        spec.insert("replicas", deployment.replicas);
        let raw = object::raw_spec(deployment.spec.as_ref())?;
        let restart = self.revisions.restart_with([&spec, &raw, parts.custom_config()]);

        let namespace = Some(&deployment.namespace);
        let metadata = Metadata { name, namespace, annotations: &deployment.annotations };
        let content = value!({ "spec": spec, WAIT: deployment.wait });
        let part = metadata.object(&DEPLOYMENT, content, parts).merged(restart).merged(raw);
        object::add(&DEPLOYMENT, part, parts);
        Ok(())
    }
}

//! The resources, a file each, and the values that their fields take.

mod config_map;
mod deployment;
mod helm_release;
mod ingress;
mod lookup;
mod manifest;
mod namespace;
mod object;
mod pods;
mod references;
mod secret;
mod service;
mod stateful_set;

pub use config_map::{K8sConfigMap, K8sConfigMapOutputs};
pub use deployment::K8sDeployment;
pub use helm_release::{K8sHelmRelease, K8sHelmReleaseCustomConfig, K8sHelmReleaseOutputs};
pub use ingress::{K8sIngress, K8sIngressOutputs, K8sRoute};
pub use lookup::{K8sLookup, K8sLookupCustomConfig, K8sLookupOutputs, K8sWait};
pub use manifest::{K8sManifest, K8sManifestCustomConfig, K8sManifestOutputs};
pub use namespace::{K8sNamespace, K8sNamespaceOutputs};
pub use pods::K8sWorkloadOutputs;
pub(crate) use pods::Revisions;
pub use references::{ConfigSource, EnvValue, NameOf, Workload};
pub use secret::{K8sSecret, K8sSecretOutputs};
pub use service::{K8sPort, K8sService, K8sServiceOutputs, PortProtocol, ServiceType};
pub use stateful_set::{K8sStatefulSet, K8sStorage};

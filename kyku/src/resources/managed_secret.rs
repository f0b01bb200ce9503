//! Secrets kept by the cloud.

use crate::{Output, Outputs, Resource, Secret};

/// A secret in the cloud's secret store.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = ManagedSecretOutputs)]
#[non_exhaustive]
pub struct ManagedSecret {
    /// The secret. A change adds a version.
    pub value: Secret<String>,
}

/// The outputs of a [`ManagedSecret`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct ManagedSecretOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// The cloud's name for the current version.
    pub version: Output<String>,
    /// Its name.
    pub name: Output<String>,
}

crate::__no_id!(ManagedSecretOutputs);

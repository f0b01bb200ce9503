//! What workloads run as.

use super::Role;
use crate::{Checks, Output, Outputs, Ref, Resource};

/// What a workload runs as: an IAM role with its instance profile, or a service account.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = IdentityOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Identity {
    /// What it may do.
    #[resource(default)]
    pub roles: Vec<Ref<Role>>,
}

/// The outputs of an [`Identity`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct IdentityOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// How policies name it.
    pub principal: Output<String>,
    /// The IAM role's name. AWS only.
    pub name: Output<String>,
    /// The name of its instance profile. AWS only.
    pub instance_profile_name: Output<String>,
    /// The service account's address. GCP only.
    pub email: Output<String>,
}

crate::__no_id!(IdentityOutputs);

impl Identity {
    fn validate(&self, checks: &mut Checks) {
        checks.distinct("roles", self.roles.iter().map(Ref::id));
    }
}

//! Sets of permissions.

use super::{Bucket, ManagedSecret};
use crate::{Checks, Error, Handle, Output, Outputs, Ref, Resource, Text};

/// A set of permissions that identities can be given.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = RoleOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Role {
    /// Access to particular buckets and secrets.
    #[resource(default)]
    pub grants: Vec<Grant>,
    /// The cloud's own actions, allowed on every resource.
    #[resource(default)]
    pub permissions: Vec<String>,
    /// The cloud's own actions, allowed on given resources. AWS only.
    #[resource(default)]
    pub statements: Vec<Statement>,
    /// The ARNs of policies that exist already, such as AWS's own. AWS only.
    #[resource(default)]
    pub managed_policies: Vec<String>,
}

/// Allows some of the cloud's own actions on some resources.
#[derive(Clone, Debug, Resource)]
#[resource(nested, check = Self::validate)]
#[non_exhaustive]
pub struct Statement {
    /// The actions, such as `"sqs:SendMessage"`.
    pub actions: Vec<String>,
    /// The ARNs of the resources.
    pub resources: Vec<Text>,
}

impl Statement {
    fn validate(&self, checks: &mut Checks) {
        if self.actions.is_empty() || self.resources.is_empty() {
            let error = Error::new("a `Statement` allows nothing");
            checks.error(error.help("give it at least one action and one resource"));
        }
        check_actions("actions", &self.actions, checks);
    }
}

/// The outputs of a [`Role`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct RoleOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
}

crate::__no_id!(RoleOutputs);

/// Access to one bucket or secret.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grant {
    /// What may be done.
    pub access: Access,
    /// To what.
    pub target: GrantTarget,
}

/// What a [`Grant`] allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Reading.
    Read,
    /// Writing.
    Write,
}

/// What a [`Grant`] is about.
#[derive(Clone, Debug)]
pub enum GrantTarget {
    /// A bucket's objects.
    Bucket(Ref<Bucket>),
    /// A secret's versions.
    Secret(Ref<ManagedSecret>),
}

impl Grant {
    /// Allows reading a `&Bucket` or a `&ManagedSecret`.
    pub fn read(target: impl Into<GrantTarget>) -> Self {
        Self { access: Access::Read, target: target.into() }
    }

    /// Allows writing to a `&Bucket` or a `&ManagedSecret`.
    pub fn write(target: impl Into<GrantTarget>) -> Self {
        Self { access: Access::Write, target: target.into() }
    }
}

impl From<&Grant> for Grant {
    fn from(grant: &Grant) -> Self {
        grant.clone()
    }
}

impl<P> From<&Handle<Bucket, P>> for GrantTarget {
    fn from(bucket: &Handle<Bucket, P>) -> Self {
        Self::Bucket(bucket.reference.clone())
    }
}

impl<P> From<&Handle<ManagedSecret, P>> for GrantTarget {
    fn from(secret: &Handle<ManagedSecret, P>) -> Self {
        Self::Secret(secret.reference.clone())
    }
}

impl Role {
    /// Whether it allows anything but through `managed_policies`.
    pub fn has_own_rules(&self) -> bool {
        !(self.grants.is_empty() && self.permissions.is_empty() && self.statements.is_empty())
    }

    fn validate(&self, checks: &mut Checks) {
        if !self.has_own_rules() && self.managed_policies.is_empty() {
            checks.error(
                Error::new("the role allows nothing").help("give it `grants` or `permissions`"),
            );
        }
        for grant in &self.grants {
            match &grant.target {
                GrantTarget::Bucket(bucket) => checks.same_cloud("grants", bucket),
                GrantTarget::Secret(secret) => checks.same_cloud("grants", secret),
            }
        }
        check_actions("permissions", &self.permissions, checks);
        checks.distinct("managed_policies", &self.managed_policies);
    }
}

fn check_actions(field: &str, actions: &[String], checks: &mut Checks) {
    checks.distinct(field, actions);
    for action in actions {
        if action.is_empty() || action.contains(char::is_whitespace) {
            checks.error(
                Error::new(format!("`{field}`: {action:?} is not one action"))
                    .help("give each of the cloud's own actions as an entry of its own"),
            );
        }
    }
}

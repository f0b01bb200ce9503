//! Objects that Kyku did not make, and never changes or deletes.
//!
//! Declaring one gives the same handle as declaring the resource itself. A provider offers it with
//! `Supports<ExistingVpc>`, whose main part is a [`Part::lookup`](crate::provider::Part::lookup)
//! and whose outputs are those of its own `Vpc`.

use super::dns_zone::check_domain;
use super::{DnsZone, Region, SshKey, Vpc};
use crate::provider::forms;
use crate::{Checks, Error, Resource, Result};

/// A network that exists already, found by `name` or `provider_id`.
#[derive(Clone, Debug, Resource)]
#[resource(finds = Vpc, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingVpc {
    /// Its name in the cloud.
    pub name: Option<String>,
    /// The cloud's id for it.
    pub provider_id: Option<String>,
    /// The region for what is put in it.
    pub region: Region,
}

/// A DNS zone that exists already, found by its domain.
#[derive(Clone, Debug, Resource)]
#[resource(finds = DnsZone, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingDnsZone {
    /// Its domain.
    pub domain: String,
    /// The cloud's id for it, where several zones have that domain.
    pub provider_id: Option<String>,
}

/// An SSH key that exists already, found by `name` or `provider_id`.
#[derive(Clone, Debug, Resource)]
#[resource(finds = SshKey, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingSshKey {
    /// Its name in the cloud.
    pub name: Option<String>,
    /// The cloud's id for it.
    pub provider_id: Option<String>,
}

/// How an existing object is to be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup<'a> {
    /// By the cloud's id.
    Id(&'a str),
    /// By name. More than one match is an error.
    Name(&'a str),
}

impl<'a> Lookup<'a> {
    fn new(name: Option<&'a str>, id: Option<&'a str>) -> Result<Self> {
        match (name.map(str::trim), id.map(str::trim)) {
            (Some(name), None) if !name.is_empty() => Ok(Self::Name(name)),
            (None, Some(id)) if !id.is_empty() => Ok(Self::Id(id)),
            (Some(_), Some(_)) => Err(Error::new("the lookup has both `name` and `provider_id`")
                .help("remove one of them")),
            _ => Err(Error::new("the lookup does not say what to find")
                .help("give the object's `name` or its `provider_id`")),
        }
    }
}

impl ExistingVpc {
    /// How to find it. It fails for a declaration that `validate` refuses.
    pub fn lookup(&self) -> Result<Lookup<'_>> {
        Lookup::new(self.name.as_deref(), self.provider_id.as_deref())
    }

    fn validate(&self, checks: &mut Checks) {
        if let Err(error) = self.lookup() {
            checks.error(error);
        }
    }
}

impl ExistingDnsZone {
    /// The domain in lower case, with no final dot.
    pub fn domain(&self) -> String {
        forms::domain(&self.domain)
    }

    fn validate(&self, checks: &mut Checks) {
        checks.field("domain", check_domain(&self.domain));
    }
}

impl ExistingSshKey {
    /// How to find it. It fails for a declaration that `validate` refuses.
    pub fn lookup(&self) -> Result<Lookup<'_>> {
        Lookup::new(self.name.as_deref(), self.provider_id.as_deref())
    }

    fn validate(&self, checks: &mut Checks) {
        if let Err(error) = self.lookup() {
            checks.error(error);
        }
    }
}

//! Objects that Kyku did not make, and never changes or deletes.
//!
//! Declaring one gives the same handle as declaring the resource itself. A provider offers it with
//! `Supports<ExistingVpc>`, whose main part is a [`Part::lookup`](crate::provider::Part::lookup)
//! and whose outputs are those of its own `Vpc`.
//!
//! `name` and `provider_id` take an output too. The field then reads as `None`, and the object is
//! looked up in the plan if the output is known by then, and otherwise in the apply.

use super::dns_zone::check_domain;
use super::{DnsZone, Region, SecurityGroup, SshKey, Vpc};
use crate::field::Later;
use crate::provider::forms;
use crate::{Checks, Error, Ref, Resource, Result, ToValue, Value};

/// A network that exists already, found by `name` or `provider_id`.
#[derive(Clone, Debug, Resource)]
#[resource(finds = Vpc, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingVpc {
    /// Its name in the cloud, as text or an output.
    #[resource(__output_in = later_name)]
    pub name: Option<String>,
    /// The cloud's id for it, as text or an output.
    #[resource(__output_in = later_id)]
    pub provider_id: Option<String>,
    /// The region for what is put in it.
    #[resource(takes = "text, not an output: the region decides which objects are declared in it")]
    pub region: Region,
    later_name: Later,
    later_id: Later,
}

/// A DNS zone that exists already, found by its domain.
#[derive(Clone, Debug, Resource)]
#[resource(finds = DnsZone, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingDnsZone {
    /// Its domain.
    #[resource(takes = "text, not an output: write the domain out, and pass `provider_id` too")]
    pub domain: String,
    /// The cloud's id for it, as text or an output, where several zones have that domain.
    #[resource(__output_in = later_id)]
    pub provider_id: Option<String>,
    later_id: Later,
}

/// An SSH key that exists already, found by `name` or `provider_id`.
#[derive(Clone, Debug, Resource)]
#[resource(finds = SshKey, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingSshKey {
    /// Its name in the cloud, as text or an output.
    #[resource(__output_in = later_name)]
    pub name: Option<String>,
    /// The cloud's id for it, as text or an output.
    #[resource(__output_in = later_id)]
    pub provider_id: Option<String>,
    later_name: Later,
    later_id: Later,
}

/// A security group that exists already, found by `name` or `provider_id`. AWS and Hetzner only.
#[derive(Clone, Debug, Resource)]
#[resource(finds = SecurityGroup, check = Self::validate)]
#[non_exhaustive]
pub struct ExistingSecurityGroup {
    /// The network that it is in, which also gives its region.
    pub network: Ref<Vpc>,
    /// Its name in the cloud, as text or an output.
    #[resource(__output_in = later_name)]
    pub name: Option<String>,
    /// The cloud's id for it, as text or an output.
    #[resource(__output_in = later_id)]
    pub provider_id: Option<String>,
    later_name: Later,
    later_id: Later,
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
            (Some(_), Some(_)) => Err(has_both()),
            _ => Err(Error::new("the lookup does not say what to find")
                .help("give the object's `name` or its `provider_id`")),
        }
    }
}

fn has_both() -> Error {
    Error::new("the lookup has both `name` and `provider_id`").help("remove one of them")
}

/// The output's text. A query without it could match an object that nobody meant.
fn required(field: &'static str, output: &Value) -> Value {
    output.try_map(move |text: Option<String>| match text.as_deref().map(str::trim) {
        Some(text) if !text.is_empty() => Ok(text.to_owned()),
        _ => Err(Error::new(format!("the output that `{field}` is given is empty"))
            .help("check that its resource has that output, as it is declared")),
    })
}

macro_rules! found_by_name_or_id {
    ($($type:ty),*) => {$(
        impl $type {
            /// How to find it. It fails for a declaration that `validate` refuses, and for one
            /// that is given an output, which [`query`](Self::query) takes.
            pub fn lookup(&self) -> Result<Lookup<'_>> {
                if self.later_name.get().or(self.later_id.get()).is_some() {
                    return Err(Error::new("this provider cannot look an object up by an output")
                        .help("give `name` or `provider_id` as plain text"));
                }
                Lookup::new(self.name.as_deref(), self.provider_id.as_deref())
            }

            /// An object of one entry: its id under `id_key`, or else its name under `name_key`.
            /// It fails for a declaration that `validate` refuses.
            pub fn query(&self, id_key: &str, name_key: &str) -> Result<Value> {
                let has_text = self.name.is_some() || self.provider_id.is_some();
                let (key, wanted) = match (self.later_id.get(), self.later_name.get()) {
                    (None, None) => match self.lookup()? {
                        Lookup::Id(id) => (id_key, id.to_value()),
                        Lookup::Name(name) => (name_key, name.to_value()),
                    },
                    (Some(id), None) if !has_text => (id_key, required("provider_id", id)),
                    (None, Some(name)) if !has_text => (name_key, required("name", name)),
                    _ => return Err(has_both()),
                };
                Ok(crate::value!({ key: wanted }))
            }

            fn validate(&self, checks: &mut Checks) {
                if let Err(error) = self.query("id", "name") {
                    checks.error(error);
                }
            }
        }
    )*};
}

found_by_name_or_id!(ExistingVpc, ExistingSshKey, ExistingSecurityGroup);

impl ExistingDnsZone {
    /// The domain in lower case, with no final dot.
    pub fn domain(&self) -> String {
        forms::domain(&self.domain)
    }

    /// Its `provider_id`, whether that is plain text or an output.
    pub fn wanted_id(&self) -> Option<Value> {
        match self.later_id.get() {
            Some(id) => Some(required("provider_id", id)),
            None => self.provider_id.as_ref().map(ToValue::to_value),
        }
    }

    fn validate(&self, checks: &mut Checks) {
        checks.field("domain", check_domain(&self.domain));
    }
}

//! Lookups of live objects.

use kyku::provider::{Part, Parts};
use kyku::{
    Checks, Error, Json, Output, Outputs, Resource, Result, Secret, Supports, Text, ToValue, Value,
    value,
};

use super::object;
use crate::api::lookup::{AWAITED, Awaited, field_path, text_of};
use crate::api::{Url, is_segment};
use crate::kinds::LOOKUP;
use crate::{K8sNamespace, Kubernetes, NameOf};

/// Any object that is in the cluster, whoever made it. It is read on each run, and never changed.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sLookupOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sLookup {
    /// Its `apiVersion`.
    #[resource(default = "v1")]
    pub api_version: String,
    /// Its `kind`.
    pub kind: String,
    /// Its name, as text or an output.
    pub name: Text,
    /// Its namespace, if its kind has one.
    #[resource(default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// What an apply waits for, up to `timeout`. Without it, an object that is missing is an error.
    #[resource(takes = r#"a `K8sWait`, such as `K8sWait::condition("Ready")`"#)]
    pub wait_for: Option<K8sWait>,
}

/// What a [`K8sLookup`] waits for. Each also waits for the object to exist.
#[derive(Clone, Debug)]
pub struct K8sWait(Awaited);

impl K8sWait {
    /// No more than that.
    pub fn exists() -> Self {
        Self(Awaited::Existence)
    }

    /// Its condition of this type is `True`.
    pub fn condition(name: impl Into<String>) -> Self {
        Self(Awaited::Condition(name.into()))
    }

    /// It has a value at this [path](K8sLookupOutputs::field).
    pub fn field(path: impl Into<String>) -> Self {
        Self(Awaited::Field { path: path.into(), equals: None })
    }

    /// It has this value at this [path](K8sLookupOutputs::field).
    pub fn value(path: impl Into<String>, value: impl Into<String>) -> Self {
        Self(Awaited::Field { path: path.into(), equals: Some(value.into()) })
    }
}

/// The outputs of a [`K8sLookup`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sLookupOutputs {
    /// Its `uid`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Where a Service or an Ingress is reached.
    pub address: Output<String>,
    /// All of it, but for a Secret's data.
    pub object: Output<Json>,
    /// A Secret's entries that are text, decoded.
    pub data: Secret<Json>,
    /// False in the sandbox, where the object is empty, and any field or key reads as "simulated".
    pub is_live: Output<bool>,
}

kyku::__no_id!(K8sLookupOutputs);

impl K8sLookupOutputs {
    /// The value at a path such as `status.ingress[0].ip` or `data[app.conf]`, as text. It is an
    /// error if there is none.
    pub fn field(&self, path: &str) -> Output<String> {
        let segments = field_path(path);
        let select = |value: Value, segment| value.select(Clone::clone(segment));
        let value = segments.segments().iter().fold(self.object.to_value(), select);
        Output::from_value(self.required(value, format!("the object has no `{path}`")))
    }

    /// One entry of a Secret. It is an error if there is none.
    pub fn key(&self, key: &str) -> Secret<String> {
        let value = self.data.entry(key).to_value();
        Secret::from_value(self.required(value, format!("the Secret has no text under {key:?}")))
    }

    fn required(&self, value: Value, fault: String) -> Value {
        value!([self.is_live, value]).try_map(move |(is_live, value): (bool, Json)| match value {
            _ if !is_live => Ok("simulated".to_owned()),
            Json::Null => Err(Error::new(&fault).help(
                "check it with `kubectl get`; if it comes later, give the lookup `wait_for: K8sWait::field(..)`",
            )),
            value => Ok(text_of(&value)),
        })
    }
}

kyku::refuse_custom_config!(
    /// A [`K8sLookup`] takes no `custom_config`: it sends nothing.
    pub K8sLookupCustomConfig,
    "`K8sLookup` takes no `custom_config`: it only reads"
);

impl K8sLookup {
    fn validate(&self, checks: &mut Checks) {
        if Url::of_version(&self.api_version).is_err() {
            let error = Error::new(format!("{:?} is not an `apiVersion`", self.api_version));
            checks.error(error.help("write it like \"v1\" or \"apps/v1\""));
        }
        for name in self.name.as_str().into_iter().chain([self.kind.as_str()]) {
            if !is_segment(name) {
                let error = Error::new(format!("{name:?} cannot be a name or a kind"));
                checks.error(error.help("use one with no `/` or `%`"));
            }
        }
    }
}

impl Supports<K8sLookup> for Kubernetes {
    type CustomConfig = K8sLookupCustomConfig;

    fn lower(&self, lookup: &K8sLookup, parts: &mut Parts<'_>) -> Result<()> {
        let awaited = lookup.wait_for.as_ref().map(|wait| serde_json::to_value(&wait.0));
        let query = value!({
            "apiVersion": lookup.api_version,
            "kind": lookup.kind,
            "metadata": {
                "name": lookup.name,
                "namespace": object::checked_namespace(&lookup.namespace, parts),
            },
            AWAITED: awaited.transpose()?,
        });
        object::add(&LOOKUP, Part::lookup(&LOOKUP, query), parts);
        Ok(())
    }
}

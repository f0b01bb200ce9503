//! How one object names another.

use std::fmt;

use kyku::{Handle, IntoField, Output, Ref, Resource, Secret, Text, ToValue, Value};

use crate::{K8sConfigMap, K8sDeployment, K8sSecret, K8sStatefulSet, Kubernetes};

/// The name of an `R`: its handle, or text for one that the stack does not declare.
pub struct NameOf<R> {
    name: Value,
    declared: Option<Ref<R>>,
}

impl<R: 'static> NameOf<R> {
    /// The name, if it was given as plain text.
    pub(crate) fn as_str(&self) -> Option<&str> {
        self.name.as_str()
    }

    /// The declaration, if it was given as a handle.
    pub(crate) fn declared(&self) -> Option<&R> {
        self.declared.as_ref()?.declared()
    }
}

impl<R> Clone for NameOf<R> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), declared: self.declared.clone() }
    }
}

impl<R> fmt::Debug for NameOf<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

impl<R> ToValue for NameOf<R> {
    fn to_value(&self) -> Value {
        self.name.clone()
    }
}

impl<R: Resource> From<&Handle<R, Kubernetes>> for NameOf<R> {
    fn from(handle: &Handle<R, Kubernetes>) -> Self {
        let declared = IntoField::<Ref<R>, Kubernetes>::into_field(handle);
        Self { name: declared.output("name"), declared: Some(declared) }
    }
}

impl<R> From<&NameOf<R>> for NameOf<R> {
    fn from(name: &Self) -> Self {
        name.clone()
    }
}

macro_rules! name_from {
    ($($type:ty),*) => {$(
        impl<R> From<$type> for NameOf<R> {
            fn from(name: $type) -> Self {
                Self { name: name.to_value(), declared: None }
            }
        }
    )*};
}

name_from!(&str, String, &String, Output<String>, &Output<String>);

/// The value of an environment variable: text, an output, a secret, or one key of a
/// [Secret](crate::K8sSecretOutputs::key) or a [ConfigMap](crate::K8sConfigMapOutputs::key).
#[derive(Clone, Debug)]
pub struct EnvValue(
    /// An entry of a container's `env`, less its name.
    pub(crate) Value,
);

impl EnvValue {
    pub(crate) fn key_of(reference: &str, object: &Output<String>, key: &str) -> Self {
        Self(kyku::value!({ "valueFrom": { reference: { "name": object, "key": key } } }))
    }
}

macro_rules! env_from {
    ($($(<$generic:ident>)? [$type:ty]),*) => {$(
        impl $(<$generic>)? From<$type> for EnvValue {
            fn from(value: $type) -> Self {
                Self(kyku::value!({ "value": Value::concat(vec![value.to_value()]) }))
            }
        }
    )*};
}

env_from!([&str], [String], [&String], [Text], [&Text], [bool], [i32], [u16], [u32]);
env_from!(<T> [Output<T>], <T> [&Output<T>], <T> [Secret<T>], <T> [&Secret<T>]);

/// A whole [`K8sSecret`] or [`K8sConfigMap`], by its handle.
#[derive(Clone, Debug)]
pub struct ConfigSource {
    name: Value,
    is_secret: bool,
}

impl ConfigSource {
    /// An entry of a container's `envFrom`.
    pub(crate) fn as_variables(&self) -> Value {
        let reference = if self.is_secret { "secretRef" } else { "configMapRef" };
        kyku::value!({ reference: { "name": self.name } })
    }

    /// An entry of a pod's `volumes`.
    pub(crate) fn as_volume(&self, volume: &str) -> Value {
        if self.is_secret {
            kyku::value!({ "name": volume, "secret": { "secretName": self.name } })
        } else {
            kyku::value!({ "name": volume, "configMap": { "name": self.name } })
        }
    }
}

impl From<&Handle<K8sSecret, Kubernetes>> for ConfigSource {
    fn from(secret: &Handle<K8sSecret, Kubernetes>) -> Self {
        Self { name: secret.name.to_value(), is_secret: true }
    }
}

impl From<&Handle<K8sConfigMap, Kubernetes>> for ConfigSource {
    fn from(config: &Handle<K8sConfigMap, Kubernetes>) -> Self {
        Self { name: config.name.to_value(), is_secret: false }
    }
}

/// The pods of a [`K8sDeployment`] or a [`K8sStatefulSet`], by its handle.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(crate) selector: Value,
}

impl From<&Handle<K8sDeployment, Kubernetes>> for Workload {
    fn from(workload: &Handle<K8sDeployment, Kubernetes>) -> Self {
        Self { selector: workload.selector.to_value() }
    }
}

impl From<&Handle<K8sStatefulSet, Kubernetes>> for Workload {
    fn from(workload: &Handle<K8sStatefulSet, Kubernetes>) -> Self {
        Self { selector: workload.selector.to_value() }
    }
}

//! The kinds that every cluster serves, so that they need no discovery.

use std::fmt;

use kyku::Json;

/// An object's `apiVersion` and `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ObjectType<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
}

/// A stable kind of Kubernetes itself.
#[derive(Debug)]
pub(crate) struct BuiltIn {
    pub of: ObjectType<'static>,
    pub plural: &'static str,
    pub namespaced: bool,
}

impl<'a> ObjectType<'a> {
    pub(crate) fn of(object: &'a Json) -> Option<Self> {
        Some(Self {
            api_version: object.get("apiVersion")?.as_str()?,
            kind: object.get("kind")?.as_str()?,
        })
    }

    /// The API group. The core group's name is empty.
    pub(crate) fn group(self) -> &'a str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// The built-in kind of this group and name, whatever the version.
    pub(crate) fn built_in(self) -> Option<&'static BuiltIn> {
        built_in(self.kind).filter(|known| known.of.group() == self.group())
    }
}

/// A name that holds across versions: `Deployment`, or `Certificate.cert-manager.io`.
impl fmt::Display for ObjectType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.built_in().is_some() || self.group().is_empty() {
            f.write_str(self.kind)
        } else {
            write!(f, "{}.{}", self.kind, self.group())
        }
    }
}

pub(crate) fn built_in(kind: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|known| known.of.kind == kind)
}

const fn namespaced(
    api_version: &'static str,
    kind: &'static str,
    plural: &'static str,
) -> BuiltIn {
    BuiltIn { of: ObjectType { api_version, kind }, plural, namespaced: true }
}

const fn global(api_version: &'static str, kind: &'static str, plural: &'static str) -> BuiltIn {
    BuiltIn { of: ObjectType { api_version, kind }, plural, namespaced: false }
}

const ADMISSION: &str = "admissionregistration.k8s.io/v1";
const NETWORKING: &str = "networking.k8s.io/v1";
const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// State holds the [printed names](ObjectType) of these without their group, so adding a row here
/// renames the parts of that kind.
pub(crate) static BUILT_IN: &[BuiltIn] = &[
    namespaced("v1", "ConfigMap", "configmaps"),
    namespaced("v1", "LimitRange", "limitranges"),
    global("v1", "Namespace", "namespaces"),
    global("v1", "PersistentVolume", "persistentvolumes"),
    namespaced("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
    namespaced("v1", "Pod", "pods"),
    namespaced("v1", "ResourceQuota", "resourcequotas"),
    namespaced("v1", "Secret", "secrets"),
    namespaced("v1", "Service", "services"),
    namespaced("v1", "ServiceAccount", "serviceaccounts"),
    global(ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
    global(ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"),
    global("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions"),
    global("apiregistration.k8s.io/v1", "APIService", "apiservices"),
    namespaced("apps/v1", "DaemonSet", "daemonsets"),
    namespaced("apps/v1", "Deployment", "deployments"),
    namespaced("apps/v1", "StatefulSet", "statefulsets"),
    namespaced("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
    namespaced("batch/v1", "CronJob", "cronjobs"),
    namespaced("batch/v1", "Job", "jobs"),
    namespaced(NETWORKING, "Ingress", "ingresses"),
    global(NETWORKING, "IngressClass", "ingressclasses"),
    namespaced(NETWORKING, "NetworkPolicy", "networkpolicies"),
    global("node.k8s.io/v1", "RuntimeClass", "runtimeclasses"),
    namespaced("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
    global(RBAC, "ClusterRole", "clusterroles"),
    global(RBAC, "ClusterRoleBinding", "clusterrolebindings"),
    namespaced(RBAC, "Role", "roles"),
    namespaced(RBAC, "RoleBinding", "rolebindings"),
    global("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses"),
    global("storage.k8s.io/v1", "CSIDriver", "csidrivers"),
    global("storage.k8s.io/v1", "StorageClass", "storageclasses"),
];

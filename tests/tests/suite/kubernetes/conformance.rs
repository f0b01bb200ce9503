//! The conformance suite, over all that Kubernetes offers.

use kyku_kubernetes::Kubernetes;
use kyku_tests::conformance::{Case, Step};
use serde_json::{Value, json};

use super::site::Site;

/// The case whose subject, named `one`, drifts by this patch.
fn case(stack: &'static str, kind: &'static str, patch: Value) -> Case<Site> {
    Case::new(stack).drift(move |site: &Site, _| site.edit(&format!("{kind}/one"), patch.clone()))
}

kyku_tests::conformance! {
    provider: Kubernetes::from_env();
    namespace("K8sNamespace"): Site::new() => Case::new("kubernetes/namespace").drift(|site: &Site, _| {
        site.edit(&format!("namespace/{}-one", site.namespace), json!({ "metadata": { "labels": { "team": "x" } } }));
    });
    config_map("K8sConfigMap"): Site::new() => case("kubernetes/config_map", "configmap", json!({ "data": { "colour": "x" } }));
    secret("K8sSecret"): Site::new() => case("kubernetes/secret", "secret", json!({ "stringData": { "word": "x" } }));
    deployment("K8sDeployment"): Site::new() => case("kubernetes/deployment", "deployment", json!({ "spec": { "replicas": 3 } }));
    stateful_set("K8sStatefulSet"): Site::new() => case("kubernetes/stateful_set", "statefulset", json!({ "spec": { "replicas": 3 } }));
    service("K8sService"): Site::new() => case("kubernetes/service", "service", json!({ "spec": { "selector": { "app": "x" } } }));
    ingress("K8sIngress"): Site::new() => case("kubernetes/ingress", "ingress", json!({ "spec": { "ingressClassName": "x" } }));
    manifest("K8sManifest"): Site::new() => case("kubernetes/manifest", "configmap", json!({ "data": { "colour": "x" } }))
        .without(Step::Replace, "an object with another name is another part of it")
        .by_strays("it has no one id");
    helm_release("K8sHelmRelease"): Site::new() => Case::new("kubernetes/helm_release").drift(|site: &Site, _| {
        site.helm("uninstall one");
    });
}

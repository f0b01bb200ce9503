//! The providers of protocol 6, in the namespace `SITE` of the cluster that `KUBE_CONFIG_PATH` names.

use std::collections::BTreeMap;

use kyku::prelude::*;
use kyku_terraform::configure;

use crate::stacks::terraform::providers::helm::*;
use crate::stacks::terraform::providers::kubernetes::*;
use crate::stacks::variable;

pub fn declare(stack: &Stack, stage: u32) -> Result<()> {
    let space = infra! { stack.provider(configure!(KubernetesProvider {})) =>
        let space = resource KubernetesNamespaceV1 {
            id: "space",
            metadata: { name: variable("SITE"), labels: { tier: if stage < 2 { "test" } else { "live" } } },
        };
        let namespace = &space.metadata.name;
        resource KubernetesConfigMapV1 {
            id: "settings",
            metadata: {
                name: if stage < 3 { "settings" } else { "settings-2" },
                namespace: namespace,
                annotations: { "example.com/stage": stage.to_string() },
            },
            data: { colour: if stage < 2 { "red" } else { "blue" }, size: (stage < 4).then_some("large") },
            ignore_changes: ["metadata[0].annotations"],
            create_before_destroy: true,
        };
        resource KubernetesSecretV1 {
            id: "login",
            metadata: { name: "login", namespace: namespace },
            type: if stage < 3 { "Opaque" } else { "kubernetes.io/basic-auth" },
            data: { username: "app", password: if stage < 2 { "first-password" } else { "second-password" } },
        };
        resource KubernetesManifest {
            id: "budget",
            manifest: {
                apiVersion: "policy/v1",
                kind: "PodDisruptionBudget",
                metadata: { name: if stage < 3 { "budget" } else { "budget-2" }, namespace: namespace },
                spec: {
                    minAvailable: if stage < 2 { 1 } else { 2 },
                    selector: {
                        matchExpressions: [{ key: "app", operator: "In", values: ["web", "api"] }],
                    },
                },
            },
        };
        // In a dynamic value `None` is sent as null, which to this provider is not a removal.
        let text = (stage < 4).then(|| Output::known("temporary".to_owned()));
        let mut data = BTreeMap::from([("target", Some(space.metadata.uid.clone())), ("nulled", text.clone())]);
        if text.is_some() {
            data.insert("removed", text);
        }
        let pointer = resource KubernetesManifest {
            id: "pointer",
            manifest: {
                apiVersion: "v1",
                kind: "ConfigMap",
                metadata: { name: "pointer", namespace: namespace },
                data: data,
            },
        };
        stack.output("kind", pointer.object.entry("kind"));
        if stage >= 5 {
            resource KubernetesConfigMapV1 {
                id: "adopted",
                metadata: { name: "legacy", namespace: namespace },
                data: { kept: "yes", added: "too" },
            };
        }
        space
    };
    infra! { stack.provider(configure!(HelmProvider {})) =>
        resource HelmRelease {
            id: "release",
            name: if stage < 3 { "greeter" } else { "welcomer" },
            namespace: &space.metadata.name,
            chart: variable("CHART"),
            values: (stage < 4).then_some(["password: from-values\n"]),
            set: [{ name: "greeting", value: if stage < 2 { "hello" } else { "welcome" } }],
        };
    }
    Ok(())
}

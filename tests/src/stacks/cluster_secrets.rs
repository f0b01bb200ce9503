//! Values on Kubernetes that are secret at one time, or in one place, and plain in another.

use kyku::prelude::*;
use kyku_kubernetes::*;

use super::{Entry, variable};

pub const STACKS: &[Entry] =
    &[("cluster-secrets/promoted", promoted), ("cluster-secrets/common-word", common_word)];

/// At the stage `secret`, a ConfigMap's value and a container's variable become `CANARY`.
fn promoted(stack: &Stack, stage: &str) -> Result<()> {
    let namespace = variable("TEST_NAMESPACE");
    let link =
        if stage == "secret" { Text::from(Secret::from_env("CANARY")) } else { Text::from("open") };
    infra! { stack.provider(Kubernetes::from_env()) =>
        resource K8sConfigMap { id: "settings", namespace: &namespace, data: { "link": &link, "colour": "red" } };
        resource K8sDeployment { id: "web", namespace: &namespace, image: "app:1", env: { "LINK": &link }, wait: false };
    }
    Ok(())
}

/// A database whose user has the name of its image.
fn common_word(stack: &Stack, stage: &str) -> Result<()> {
    let namespace = variable("TEST_NAMESPACE");
    infra! { stack.provider(Kubernetes::from_env()) =>
        let login = resource K8sSecret { id: "login", namespace: &namespace, data: { "POSTGRES_USER": "postgres" } };
        resource K8sDeployment {
            id: "database",
            namespace: &namespace,
            image: if stage == "upgraded" { "postgres:17" } else { "postgres:16" },
            env: { "POSTGRES_USER": login.key("POSTGRES_USER") },
            wait: false,
        };
        let service = resource K8sService {
            id: "service",
            name: "shop-postgres",
            namespace: &namespace,
            selector: { "app": "database" },
            ports: [K8sPort { port: 5432 }],
            depends_on: [&login],
        };
        stack.output("host", &service.name);
    }
    Ok(())
}

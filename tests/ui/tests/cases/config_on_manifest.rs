use kyku::prelude::*;
use kyku_kubernetes::{K8sManifest, Kubernetes};

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Kubernetes::from_env()) =>
        resource K8sManifest { id: "extra", manifest: "kind: List", custom_config: { replicas: 2 } };
    }
}

fn main() {}

use kyku::prelude::*;
use kyku_kubernetes::{K8sHelmRelease, Kubernetes};

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Kubernetes::from_env()) =>
        resource K8sHelmRelease { id: "chart", chart: "./chart", custom_config: { replicas: 2 } };
    }
}

fn main() {}

//! What one preview is made of.

use kyku::prelude::*;
use kyku_kubernetes::*;

pub fn declare(stack: &Stack) {
    let name = stack.env();
    infra! { stack.provider(Kubernetes::from_env()) =>
        let namespace = resource K8sNamespace { id: "namespace", name: format!("{name}-preview") };
        let page = resource K8sConfigMap {
            id: "page",
            name: "page",
            namespace: &namespace,
            data: { "index.html": template!("index.html", name) },
        };
        let credentials = resource K8sSecret {
            id: "credentials",
            namespace: &namespace,
            data: { "SESSION_KEY": Secret::generate("session-key") },
        };
        let web = resource K8sDeployment {
            id: "web",
            name: "web",
            namespace: &namespace,
            image: "nginx:1.29",
            ports: [80],
            mounts: { "/usr/share/nginx/html": &page },
            env_from: [&credentials],
        };
        let service = resource K8sService {
            id: "service",
            name: "web",
            namespace: &namespace,
            workload: &web,
            ports: [K8sPort { port: 80 }],
        };
        stack.output("url", interpolate!("http://{service.name}.{namespace.name}"));
    }
}

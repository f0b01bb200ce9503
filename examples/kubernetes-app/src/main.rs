//! A web application on the cluster that `kubectl` would use.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_kubernetes::*;

fn main() -> ExitCode {
    kyku_runtime::main(|stack| {
        let cluster = stack.provider(Kubernetes::from_env());

        infra! { cluster =>
            let namespace = resource K8sNamespace { id: "shop" };
            let settings = resource K8sConfigMap {
                id: "settings",
                namespace: &namespace,
                data: { "GREETING": "hello", "COLOUR": "green" },
            };
            let credentials = resource K8sSecret {
                id: "credentials",
                namespace: &namespace,
                data: { "password": Secret::generate("cache-password") },
            };

            let cache = resource K8sStatefulSet {
                id: "cache",
                namespace: &namespace,
                image: "valkey/valkey:8",
                args: ["--requirepass", "$(PASSWORD)"],
                env: { "PASSWORD": credentials.key("password") },
                ports: [6379],
            };
            let cache_service = resource K8sService {
                id: "cache-service",
                namespace: &namespace,
                workload: &cache,
                ports: [K8sPort { port: 6379 }],
            };

            // Its pods restart whenever `settings` or `credentials` changes.
            let web = resource K8sDeployment {
                id: "web",
                namespace: &namespace,
                image: "nginx:1.29",
                replicas: 2,
                ports: [80],
                env_from: [&settings],
                env: { "CACHE": &cache_service.address, "PASSWORD": credentials.key("password") },
                custom_config: {
                    minReadySeconds: 0,
                    revisionHistoryLimit: 3,
                    template: {
                        spec: {
                            containers: [{ name: "app", resources: { limits: { cpu: "0.5" } } }],
                        },
                    },
                },
            };
            let service = resource K8sService {
                id: "web-service",
                namespace: &namespace,
                workload: &web,
                ports: [K8sPort { port: 80 }],
            };
            let ingress = resource K8sIngress {
                id: "front",
                namespace: &namespace,
                routes: [K8sRoute { host: "shop.example.com", service: &service }],
            };
            resource K8sManifest {
                id: "budget",
                namespace: &namespace,
                manifest: include_str!("budget.yaml"),
            };
            stack.output("address", &ingress.address);
        }
    })
}

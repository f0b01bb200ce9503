//! A server on Hetzner, its name in Google's DNS, and a DigitalOcean cluster whose workload is told
//! where to find it. One apply makes them all, each as soon as what it needs is there.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_digitalocean::Digitalocean;
use kyku_gcp::Gcp;
use kyku_hetzner::Hetzner;
use kyku_kubernetes::{K8sConfigMap, K8sNamespace, Kubernetes};

fn main() -> ExitCode {
    kyku_runtime::main(|stack| {
        let server = infra! { stack.provider(Hetzner::from_env()) =>
            let network = resource Vpc {
                id: "render-network",
                cidr: "10.0.0.0/16",
                region: "eu-central",
            };
            let firewall = resource SecurityGroup {
                id: "render-firewall",
                network: &network,
                ingress: [Rule::tcp(443).from("0.0.0.0/0")],
            };
            resource Vm {
                id: "render",
                network: &network,
                instance_type: "large",
                image: "ubuntu-24.04",
                security_groups: [&firewall],
            }
        };

        let record = infra! { stack.provider(Gcp::from_env()) =>
            let zone = resource DnsZone { id: "zone", domain: "example.com" };
            resource DnsRecord {
                id: "render-name",
                zone: &zone,
                host: "render",
                values: [&server.public_ip],
            }
        };

        let cluster = infra! { stack.provider(Digitalocean::from_env()) =>
            let network = resource Vpc {
                id: "cluster-network",
                cidr: "10.1.0.0/16",
                region: "eu-central",
            };
            resource KubernetesCluster {
                id: "cluster",
                network: &network,
                version: "1.34",
                node_pools: [NodePool { name: "main" }],
            }
        };

        infra! { stack.provider(Kubernetes::from_cluster(&cluster.connection)) =>
            let namespace = resource K8sNamespace { id: "shop" };
            resource K8sConfigMap {
                id: "upstreams",
                namespace: &namespace,
                data: { "RENDER_HOST": &record.fqdn, "RENDER_IP": &server.public_ip },
            };
        }
        stack.output("render", &record.fqdn);
    })
}

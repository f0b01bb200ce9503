//! One site, declared once, on whichever cloud `--env` names: `cargo run -- plan --env gcp`.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_aws::Aws;
use kyku_digitalocean::Digitalocean;
use kyku_gcp::Gcp;
use kyku_hetzner::Hetzner;

/// Put your own here. Nobody has this one's private half.
const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP";

fn main() -> ExitCode {
    kyku_runtime::main(|stack| {
        let address = match stack.env() {
            "aws" => site(&stack.provider(Aws::from_env().region("us-east"))),
            "digitalocean" => site(&stack.provider(Digitalocean::from_env())),
            "gcp" => site(&stack.provider(Gcp::from_env())),
            "hetzner" | "default" => site(&stack.provider(Hetzner::from_env())),
            other => {
                return Err(Error::new(format!("no cloud is called {other:?}"))
                    .help("use aws, digitalocean, gcp or hetzner"));
            }
        };
        stack.output("address", address);
        Ok(())
    })
}

fn site<P>(cloud: &Scope<P>) -> Output<String>
where
    P: Supports<Vpc>
        + Supports<SecurityGroup>
        + Supports<SshKey>
        + Supports<Vm>
        + Supports<LoadBalancer>,
{
    infra! { cloud =>
        let network = resource Vpc { id: "network", cidr: "10.20.0.0/16", region: "us-east" };
        let firewall = resource SecurityGroup {
            id: "firewall",
            network: &network,
            ingress: [Rule::tcp(8080).from("0.0.0.0/0"), Rule::tcp(22).from("203.0.113.0/24")],
        };
        let key = resource SshKey { id: "admin", public_key: PUBLIC_KEY };

        let servers = ["web-0", "web-1"].map(|id| resource Vm {
            id,
            network: &network,
            instance_type: "small",
            image: "ubuntu-24.04",
            security_groups: [&firewall],
            ssh_keys: [&key],
        });
        let balancer = resource LoadBalancer {
            id: "balancer",
            network: &network,
            listeners: [Listener::http(80).to(8080)],
            health_path: "/healthz",
            targets: &servers,
        };
        balancer.address.clone()
    }
}

//! A network, a firewall, a key and two servers on Hetzner.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_hetzner::Hetzner;

/// Put your own here, such as `include_str!("id_ed25519.pub")`. Nobody has this one's private half.
const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP";

fn main() -> ExitCode {
    kyku_runtime::main(infra)
}

fn infra(stack: &Stack) {
    let cloud = stack.provider(Hetzner::from_env());
    // Made at the first apply, and kept encrypted in state.
    let token = Secret::generate("app-token");

    infra! { cloud =>
        let vpc = resource Vpc {
            id: "network",
            cidr: "10.0.0.0/16",
            region: "eu-central",
            custom_config: { expose_routes_to_vswitch: false },
        };
        let firewall = resource SecurityGroup {
            id: "firewall",
            network: &vpc,
            ingress: [Rule::tcp(443).from("0.0.0.0/0"), Rule::tcp(22).from("203.0.113.0/24")],
        };
        let key = resource SshKey { id: "admin", public_key: PUBLIC_KEY };

        for n in 0..2 {
            let web = resource Vm {
                id: format!("web-{n}"),
                network: &vpc,
                instance_type: "small",
                image: "ubuntu-24.04",
                security_groups: [&firewall],
                ssh_keys: [&key],
                user_data: interpolate!("#!/bin/sh\necho APP_TOKEN={token} >/etc/app.env\n"),
                custom_config: { public_net: { enable_ipv6: false } },
            };
            stack.output(format!("web-{n}"), &web.public_ip);
        }
    }
    stack.output("app_token", &token);
}

#[test]
fn no_firewall_opens_ssh_to_the_world() -> Result<()> {
    let stack = kyku_runtime::testing::TestStack::new(infra)?;
    let mut rules = stack.declared::<SecurityGroup>().flat_map(|(_, group)| &group.ingress);
    assert!(!rules.any(|rule| rule.covers(22) && rule.is_open_to_all()));
    Ok(())
}

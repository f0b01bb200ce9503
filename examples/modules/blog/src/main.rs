//! The same module as in `shop`, on DigitalOcean.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_digitalocean::{Digitalocean, DigitaloceanVmCustomConfig};
use web_service::WebService;

fn main() -> ExitCode {
    kyku_runtime::main(infra)
}

fn infra(stack: &Stack) {
    infra! { stack.provider(Digitalocean::from_env()) =>
        let network = resource Vpc { id: "network", cidr: "10.1.0.0/16", region: "us-east" };
        let blog = resource WebService {
            id: "blog",
            network: &network,
            replicas: 1,
            server_config: custom_config!(DigitaloceanVmCustomConfig { backups: true }),
        };
        stack.output("url", &blog.url);
    }
}

#[test]
fn no_firewall_opens_ssh_to_the_world() -> Result<()> {
    let stack = kyku_runtime::testing::TestStack::new(infra)?;
    let mut rules = stack.declared::<SecurityGroup>().flat_map(|(_, group)| &group.ingress);
    assert!(!rules.any(|rule| rule.covers(22) && rule.is_open_to_all()));
    Ok(())
}

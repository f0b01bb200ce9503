//! Two web services from one module, on Hetzner.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_hetzner::{Hetzner, HetznerVmCustomConfig};
use web_service::WebService;

fn main() -> ExitCode {
    kyku_runtime::main(infra)
}

fn infra(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "eu-central" };
        let api = resource WebService {
            id: "api",
            network: &network,
            protect: stack.env() == "prod",
        };
        let front = resource WebService {
            id: "front",
            network: &network,
            replicas: 3,
            server_config: custom_config!(HetznerVmCustomConfig {
                public_net: { enable_ipv6: false },
            }),
            depends_on: [&api],
        };
        stack.output("api", &api.url);
        stack.output("front", &front.url);
        stack.output("api_key", &api.session_key);
        stack.output("front_key", &front.session_key);
    }
}

#[cfg(test)]
mod tests {
    use kyku_runtime::testing::TestStack;

    use super::*;

    #[test]
    fn each_use_has_its_own_servers_and_key() -> Result<()> {
        let mut stack = TestStack::new(infra)?;
        let ids: Vec<_> = stack.declared::<Vm>().map(|(id, _)| id).collect();
        assert_eq!(ids, ["api/vm-0", "api/vm-1", "front/vm-0", "front/vm-1", "front/vm-2"]);
        stack.apply()?;
        assert_ne!(stack.output::<String>("api_key")?, stack.output::<String>("front_key")?);
        Ok(())
    }

    #[test]
    fn production_cannot_be_destroyed() -> Result<()> {
        let mut stack = TestStack::in_env("prod", infra)?;
        stack.apply()?;
        assert!(stack.destroy().unwrap_err().to_string().contains("api/vm-0: it is protected"));
        Ok(())
    }
}

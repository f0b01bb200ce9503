//! Stacks whose edit, the stage `update`, takes several calls.

use kyku::prelude::*;
use kyku_aws::AwsVpcCustomConfig;

use super::{default_network, provider};
use crate::stacks::updated;

/// The stage is the secret's id and a part of its value. The stage `removed` has none.
pub fn secret(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        if stage != "removed" {
            resource ManagedSecret { id: stage, name: "shared", value: Secret::new(format!("the canary of {stage}")), tags: { "stage": stage } };
        }
    }
    Ok(())
}

pub fn volumes(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let [a, b, c] = ["a", "b", "c"].map(|id| resource Volume { id, network: &vpc, size_gb: 1 });
        resource Vm { id: "server", network: &vpc, instance_type: "small", image: "ubuntu-24.04", volumes: updated(stage, vec![&a], vec![&b, &c]) };
    }
    Ok(())
}

pub fn targets(stack: &Stack, stage: &str) -> Result<()> {
    let aws = provider(stack);
    let vpc = default_network(&aws);
    infra! { aws =>
        let [a, b] = ["a", "b"].map(|id| resource Vm { id, network: &vpc, instance_type: "small", image: "ubuntu-24.04" });
        resource LoadBalancer { id: "balancer", network: &vpc, listeners: [Listener::http(80)], targets: [updated(stage, &a, &b)] };
    }
    Ok(())
}

pub fn access(stack: &Stack, stage: &str) -> Result<()> {
    infra! { provider(stack) =>
        resource Bucket { id: "files", name: format!("files-{}", crate::stacks::variable("ACCOUNT")), region: "us-east", public: updated(stage, true, false) };
    }
    Ok(())
}

pub fn dns_settings(stack: &Stack, stage: &str) -> Result<()> {
    let off = custom_config!(AwsVpcCustomConfig { EnableDnsSupport: { Value: false }, EnableDnsHostnames: { Value: false } });
    infra! { provider(stack) =>
        resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "us-east", custom_config: updated(stage, custom_config!(AwsVpcCustomConfig {}), off) };
    }
    Ok(())
}

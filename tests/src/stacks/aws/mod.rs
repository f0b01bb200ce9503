//! Stacks on AWS.

mod custom;
mod estate;
mod pairs;
#[cfg(feature = "kubernetes")]
mod real;
mod situations;
mod steps;

use kyku::prelude::*;
use kyku_aws::Aws;

use super::Entry;

pub const STACKS: &[Entry] = &[
    ("aws/vpc", pairs::vpc),
    ("aws/vm", pairs::vm),
    ("aws/volume", pairs::volume),
    ("aws/public_ip", |stack, stage| {
        super::pairs::public_ip(&provider(stack), stage, ("us-east", "us-west"))
    }),
    ("aws/security_group", pairs::security_group),
    ("aws/ssh_key", pairs::ssh_key),
    ("aws/load_balancer", pairs::load_balancer),
    ("aws/database", pairs::database),
    ("aws/dns_zone", pairs::dns_zone),
    ("aws/dns_record", |stack, stage| super::pairs::dns_record(&provider(stack), stage)),
    ("aws/kubernetes_cluster", pairs::kubernetes_cluster),
    ("aws/bucket", pairs::bucket),
    ("aws/managed_secret", |stack, stage| super::pairs::managed_secret(&provider(stack), stage)),
    ("aws/identity", pairs::identity),
    ("aws/role", pairs::role),
    ("aws/tenancy", situations::tenancy),
    ("aws/server_keys", situations::server_keys),
    ("aws/volume_keys", situations::volume_keys),
    ("aws/database_keys", situations::database_keys),
    ("aws/firewalls", situations::firewalls),
    ("aws/key_file", situations::key_file),
    ("aws/records", situations::records),
    ("aws/trust", situations::trust),
    ("aws/cluster_version", situations::cluster_version),
    ("aws/kept_bucket", situations::kept_bucket),
    ("aws/lookups", situations::lookups),
    ("aws/tenant", situations::tenant),
    ("aws/estate", estate::estate),
    ("aws/steps/secret", steps::secret),
    ("aws/steps/volumes", steps::volumes),
    ("aws/steps/targets", steps::targets),
    ("aws/steps/access", steps::access),
    ("aws/steps/dns_settings", steps::dns_settings),
    #[cfg(feature = "kubernetes")]
    ("aws/custom", custom::stack),
    ("aws/real", real::stack),
    ("aws/mistakes", situations::mistakes),
];

/// It calls EC2 as `kyku init` has it, unless the test sets `EC2_SDK`.
pub fn provider(stack: &Stack) -> Scope<Aws> {
    let aws = Aws::from_env();
    stack.provider(if super::variable("EC2_SDK").is_empty() { aws.without_sdk() } else { aws })
}

fn network(aws: &Scope<Aws>) -> Handle<Vpc, Aws> {
    infra! { aws => resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "us-east" } }
}

/// The network that a test's account starts with, which saves some thirty calls. A real one has none.
fn default_network(aws: &Scope<Aws>) -> Handle<Vpc, Aws> {
    if super::live_domain().is_some() {
        return network(aws);
    }
    infra! { aws => resource ExistingVpc { id: "network", name: "ready-made", region: "us-east" } }
}

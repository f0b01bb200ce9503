//! Managed Kubernetes clusters.

use super::{Size, Vpc};
use crate::provider::ClusterConnection;
use crate::{Checks, Error, Output, Outputs, Ref, Resource};

/// A managed Kubernetes cluster.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = KubernetesClusterOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct KubernetesCluster {
    /// The network that it is in, which also gives its region.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// Its version, such as `"1.33"`. It matches by prefix, and can only rise.
    pub version: String,
    /// Its groups of nodes.
    pub node_pools: Vec<NodePool>,
}

/// The outputs of a [`KubernetesCluster`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct KubernetesClusterOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// The API server's URL.
    pub endpoint: Output<String>,
    /// What the Kubernetes provider needs to reach it. It holds no token.
    pub connection: Output<ClusterConnection>,
    /// Its name.
    pub name: Output<String>,
    /// The certificate of the API server's authority, as PEM text.
    pub certificate_authority: Output<String>,
    /// The URL of the issuer of its service accounts' tokens. AWS only.
    pub oidc_issuer: Output<String>,
    /// The firewall of its nodes and control plane. AWS only.
    pub security_group_id: Output<String>,
    /// The name of its nodes' IAM role. AWS only.
    pub node_role_name: Output<String>,
    /// The ARN of its nodes' IAM role. AWS only.
    pub node_role_arn: Output<String>,
}

crate::__no_id!(KubernetesClusterOutputs);

/// A group of like nodes.
#[derive(Clone, Debug, Resource)]
#[resource(nested)]
#[non_exhaustive]
pub struct NodePool {
    /// Its name, which is its key within the cluster.
    pub name: String,
    /// The size of each node. A change replaces this pool only.
    #[resource(default = "medium")]
    pub instance_type: Size,
    /// How many nodes it has, or the fewest if it scales.
    #[resource(default = 2)]
    pub count: u32,
    /// With this, it scales between `count` and this many nodes.
    pub max_count: Option<u32>,
}

impl KubernetesCluster {
    fn validate(&self, checks: &mut Checks) {
        checks.version(&self.version, "1.33");
        if self.node_pools.is_empty() {
            checks.error(
                Error::new("`node_pools` is empty")
                    .help("add one, such as `NodePool { name: \"default\" }`"),
            );
        }
        checks.distinct("node_pools", self.node_pools.iter().map(|pool| &pool.name));
        for NodePool { name, count, max_count, .. } in &self.node_pools {
            if name.is_empty()
                || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            {
                checks.error(
                    Error::new(format!("`node_pools`: {name:?} is not a plain name"))
                        .help("use lower-case letters, digits and `-`"),
                );
            }
            if max_count.is_some_and(|most| most < (*count).max(1)) {
                checks.error(
                    Error::new(format!(
                        "the pool {name:?} has a `max_count` of zero, or below its `count`"
                    ))
                    .help("raise `max_count`, or remove it for a pool of fixed size"),
                );
            }
        }
    }
}

//! `KubernetesCluster`: an EKS cluster, a node group for each pool, and an IAM role for each of the two.

use kyku::provider::decide::unsupported;
use kyku::provider::{ClusterConnection, Naming, Part, PartRef, Parts};
use kyku::resources::KubernetesCluster;
use kyku::{Result, Supports, Value, value};

use super::choice::{self, Subnets};
use super::identity::{self, role};
use super::network::Network;
use crate::catalog::{SIZES, partition};
use crate::kinds::eks::cluster::CLUSTER;
use crate::kinds::eks::node_group::NODE_GROUP;
use crate::{Aws, AwsKubernetesClusterCustomConfig, tags};

const NODE_POLICIES: &[&str] =
    &["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"];

fn roles(parts: &mut Parts<'_>, region: &str, tags: &Value) -> [PartRef; 2] {
    let roles = [
        ("cluster-role", "eks", &["AmazonEKSClusterPolicy"][..]),
        ("node-role", "ec2", NODE_POLICIES),
    ];
    roles.map(|(name, service, policies)| {
        let arns = policies
            .iter()
            .map(|policy| format!("arn:{}:iam::aws:policy/{policy}", partition(region)));
        parts
            .add(name, role(parts.name_with(name, identity::NAMING), service, arns.collect(), tags))
    })
}

/// Nodes must reach the internet to join. They are private only where that leaves them a way out.
fn node_subnets(cluster: &KubernetesCluster, network: &Network<'_>) -> (Value, Option<Value>) {
    if let Some(found) = network.found() {
        let pick = |all: Subnets| {
            let all = all.for_clusters();
            let private = all.spread(false);
            if private.is_empty() { all.spread(true) } else { private }
        };
        return (choice::subnets(&found, "node_subnets", pick), None);
    }
    let public = !cluster.network.declared().is_some_and(|vpc| vpc.nat);
    (network.subnets(public), network.routes(public))
}

/// The public subnets, and then the private ones.
fn cluster_subnets(network: &Network<'_>) -> Value {
    match network.found() {
        Some(found) => choice::subnets(&found, "cluster_subnets", |all| {
            let all = all.for_clusters();
            [all.spread(true), all.spread(false)].concat()
        }),
        None => value!([network.subnets(true), network.subnets(false)])
            .map(|sides: [Vec<String>; 2]| sides.concat()),
    }
}

impl Supports<KubernetesCluster> for Aws {
    type CustomConfig = AwsKubernetesClusterCustomConfig;

    fn lower(&self, cluster: &KubernetesCluster, parts: &mut Parts<'_>) -> Result<()> {
        let version = cluster.version.trim_start_matches('v');
        if version.split('.').count() != 2 {
            return Err(unsupported(
                "AWS",
                "version",
                "give a minor version, such as \"1.33\": EKS chooses the patch",
            ));
        }
        let (network, tags) = (Network::of(&cluster.network), tags::declared_plainly(parts));
        let [cluster_role, node_role] = roles(parts, network.region, &tags);
        let body = value!({
            "Region": network.region,
            "name": parts.name(Naming::up_to(100)),
            "version": version,
            "roleArn": cluster_role.attribute("arn"),
            "resourcesVpcConfig": { "subnetIds": cluster_subnets(&network) },
            "Tags": tags,
        });
        let main = parts.main(Part::new(&CLUSTER, body));

        let (subnets, routes) = node_subnets(cluster, &network);
        for pool in &cluster.node_pools {
            let body = value!({
                "Region": network.region,
                "clusterName": main,
                "nodegroupName": pool.name,
                "version": version,
                "nodeRole": node_role.attribute("arn"),
                "subnets": subnets,
                "instanceTypes": [SIZES.pinned(&pool.instance_type)?],
                "scalingConfig": {
                    "minSize": pool.count,
                    "maxSize": pool.max_count.unwrap_or(pool.count).max(1),
                    "desiredSize": pool.max_count.is_none().then_some(pool.count),
                },
                "Tags": tags,
            });
            let group = Part::new(&NODE_GROUP, body).after(&routes).configured_by("node_group");
            parts.add(&format!("pool-{}", pool.name), group);
        }

        for name in ["arn", "endpoint", "security_group", "oidc_issuer"] {
            parts.output(name, main.attribute(name));
        }
        parts.output("name", &main);
        parts.output("security_group_id", main.attribute("security_group"));
        parts.output("node_role_name", node_role.attribute("name"));
        parts.output("node_role_arn", node_role.attribute("arn"));
        let name = Value::concat(vec![value!(format!("{}/", network.region)), main.id()]);
        let [endpoint, authority] =
            ["endpoint", "certificate_authority"].map(|it| main.attribute(it));
        parts.output("certificate_authority", authority.map(ClusterConnection::pem));
        parts.output("connection", parts.cluster_connection(endpoint, authority, name));
        Ok(())
    }
}

//! The pure half: each portable resource as parts.

#[cfg(feature = "s3")]
mod bucket;
#[cfg(feature = "elb")]
mod certificate;
mod choice;
#[cfg(feature = "rds")]
mod database;
#[cfg(feature = "route53")]
mod dns;
#[cfg(feature = "iam")]
mod identity;
#[cfg(feature = "eks")]
mod kubernetes_cluster;
#[cfg(feature = "elb")]
mod load_balancer;
#[cfg(feature = "secretsmanager")]
mod managed_secret;
mod network;
#[cfg(feature = "iam")]
mod role;
mod security_group;
mod ssh_key;
mod vm;
mod volume;
mod vpc;

use kyku::provider::Pair;
use kyku::resources::*;

use crate::Aws;
use crate::kinds::{self, ec2};

/// The pair if its feature is on, and else a note that names the feature.
macro_rules! behind {
    ($feature:literal, $resource:ty, $kind:expr $(, $slot:literal => $part:expr)*) => {{
        #[cfg(feature = $feature)]
        let pair = Pair::offered::<Aws, $resource>($kind)$(.part($slot, $part))*;
        #[cfg(not(feature = $feature))]
        let pair = Pair::absent::<$resource>(concat!("turn on the `", $feature, "` feature of kyku-aws"));
        pair
    }};
}

pub(crate) fn pairs() -> Vec<Pair> {
    vec![
        Pair::offered::<Aws, Vpc>(&kinds::ec2::network::VPC),
        Pair::offered::<Aws, Vm>(&ec2::instance::INSTANCE),
        Pair::offered::<Aws, Volume>(&ec2::volume::VOLUME),
        Pair::offered::<Aws, SecurityGroup>(&ec2::group::GROUP),
        Pair::offered::<Aws, SshKey>(&ec2::key_pair::KEY_PAIR),
        behind!("elb", LoadBalancer, &kinds::elb::tables::BALANCER,
            "target_group" => &kinds::elb::tables::TARGET_GROUP,
            "https_listener" => &kinds::elb::tables::LISTENER),
        behind!("rds", Database, &kinds::rds::lifecycle::DATABASE),
        behind!("route53", DnsZone, &kinds::route53::zone::ZONE),
        behind!("route53", DnsRecord, &kinds::route53::record::RECORD),
        behind!("eks", KubernetesCluster, &kinds::eks::cluster::CLUSTER,
            "node_group" => &kinds::eks::node_group::NODE_GROUP),
        behind!("s3", Bucket, &kinds::s3::BUCKET),
        behind!("secretsmanager", ManagedSecret, &kinds::secret::SECRET),
        behind!("iam", Identity, &kinds::iam::role::ROLE),
        behind!("iam", Role, &kinds::iam::policy::POLICY),
    ]
}

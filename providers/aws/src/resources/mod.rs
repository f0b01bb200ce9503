//! The pure half: each portable resource as parts.

mod bucket;
mod certificate;
mod choice;
mod database;
mod dns;
mod identity;
mod kubernetes_cluster;
mod load_balancer;
mod managed_secret;
mod network;
mod public_ip;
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

pub(crate) fn pairs() -> Vec<Pair> {
    vec![
        Pair::offered::<Aws, Vpc>(&kinds::ec2::network::VPC),
        Pair::offered::<Aws, Vm>(&ec2::instance::INSTANCE),
        Pair::offered::<Aws, Volume>(&ec2::volume::VOLUME),
        Pair::offered::<Aws, PublicIp>(&ec2::address::ADDRESS),
        Pair::offered::<Aws, SecurityGroup>(&ec2::group::GROUP),
        Pair::offered::<Aws, SshKey>(&ec2::key_pair::KEY_PAIR),
        Pair::offered::<Aws, LoadBalancer>(&kinds::elb::tables::BALANCER)
            .part("target_group", &kinds::elb::tables::TARGET_GROUP)
            .part("https_listener", &kinds::elb::tables::LISTENER),
        Pair::offered::<Aws, Database>(&kinds::rds::lifecycle::DATABASE),
        Pair::offered::<Aws, DnsZone>(&kinds::route53::zone::ZONE),
        Pair::offered::<Aws, DnsRecord>(&kinds::route53::record::RECORD),
        Pair::offered::<Aws, KubernetesCluster>(&kinds::eks::cluster::CLUSTER)
            .part("node_group", &kinds::eks::node_group::NODE_GROUP),
        Pair::offered::<Aws, Bucket>(&kinds::s3::BUCKET),
        Pair::offered::<Aws, ManagedSecret>(&kinds::secret::SECRET),
        Pair::offered::<Aws, Identity>(&kinds::iam::role::ROLE),
        Pair::offered::<Aws, Role>(&kinds::iam::policy::POLICY),
    ]
}

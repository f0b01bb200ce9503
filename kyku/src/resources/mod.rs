//! The portable resources: the same fields on every cloud that offers them.
//!
//! Users declare them with [`infra!`](crate::infra) or their builders. Providers read their public
//! fields, which have passed the checks that hold on every cloud.

mod bucket;
mod cidr;
mod database;
mod dns_record;
mod dns_zone;
mod existing;
mod identity;
mod kubernetes_cluster;
mod listener;
mod load_balancer;
mod managed_secret;
mod names;
mod public_ip;
mod role;
mod rule;
mod security_group;
mod ssh_key;
mod vm;
mod volume;
mod vpc;
mod zone;

pub use bucket::{Bucket, BucketOutputs, Cors};
pub use cidr::Cidr;
pub use database::{Database, DatabaseOnDelete, DatabaseOutputs, Engine};
pub use dns_record::{DnsRecord, DnsRecordOutputs, RecordType};
pub use dns_zone::{DnsZone, DnsZoneOutputs};
pub use existing::{ExistingDnsZone, ExistingSecurityGroup, ExistingSshKey, ExistingVpc, Lookup};
pub use identity::{Identity, IdentityOutputs};
pub use kubernetes_cluster::{KubernetesCluster, KubernetesClusterOutputs, NodePool};
pub use listener::{Listener, ListenerProtocol, Tls};
pub use load_balancer::{LoadBalancer, LoadBalancerOutputs};
pub use managed_secret::{ManagedSecret, ManagedSecretOutputs};
pub use names::{Image, Region, Size};
pub use public_ip::{PublicIp, PublicIpOutputs};
pub use role::{Access, Grant, GrantTarget, Role, RoleOutputs, Statement};
pub use rule::{IntoPeer, Peer, Ports, Protocol, Rule};
pub use security_group::{SecurityGroup, SecurityGroupOutputs};
pub use ssh_key::{SshKey, SshKeyOutputs};
pub use vm::{Vm, VmOutputs};
pub use volume::{Volume, VolumeOnDelete, VolumeOutputs};
pub use vpc::{Vpc, VpcOutputs};
pub use zone::Zone;

/// Implements `From` for each way that a user holds text.
macro_rules! from_text {
    ($type:ty, $make:expr) => {
        $crate::resources::from_text!(@each $type, $make, &str, &&str, String, &String);

        impl From<&$type> for $type {
            fn from(value: &$type) -> Self {
                value.clone()
            }
        }
    };
    (@each $type:ty, $make:expr, $($text:ty),*) => {$(
        impl From<$text> for $type {
            fn from(text: $text) -> Self {
                $make(text.trim())
            }
        }
    )*};
}
use from_text;

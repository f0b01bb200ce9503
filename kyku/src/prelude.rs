//! Everything that declaring a stack or a module needs: `use kyku::prelude::*;`

pub use crate::config::{CustomConfig, PartConfig, raw};
pub use crate::resources::{
    Bucket, Cidr, Cors, Database, DnsRecord, DnsZone, ExistingDnsZone, ExistingSecurityGroup,
    ExistingSshKey, ExistingVpc, Grant, Identity, Image, KubernetesCluster, Listener, LoadBalancer,
    ManagedSecret, NodePool, Peer, PublicIp, Region, Role, Rule, SecurityGroup, Size, SshKey,
    Statement, Tls, Vm, Volume, Vpc,
};
pub use crate::{
    Checks, Error, Handle, Handler, Instance, Module, Output, Outputs, Report, Resource, Result,
    Scope, Secret, Stack, Supports, Text, custom_config, infra, interpolate, part_config, plain,
    template,
};

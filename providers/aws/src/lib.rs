//! The AWS provider for Kyku, on the official SDK.
//!
//! `Vpc`, `Vm`, `Volume`, `SecurityGroup` and `SshKey` are always built. Each other service is a
//! cargo feature, and `full` is all of them:
//!
//! | Feature | Resources |
//! |---|---|
//! | `elb` | `LoadBalancer` |
//! | `rds` | `Database` |
//! | `route53` | `DnsZone`, `DnsRecord` |
//! | `eks` | `KubernetesCluster` |
//! | `s3` | `Bucket` |
//! | `secretsmanager` | `ManagedSecret` |
//! | `iam` | `Identity`, `Role` |
//!
//! The feature `kms` adds no resource, but lets KMS keys open the stack's state.

mod api;
mod catalog;
mod generated;
mod json;
mod kinds;
#[cfg(feature = "kms")]
mod kms;
mod provider;
mod refusal;
mod resources;
mod session;
mod tags;
#[cfg(feature = "eks")]
mod token;
mod wire;

pub use generated::*;
#[cfg(feature = "kms")]
pub use kms::Kms;
pub use provider::Aws;

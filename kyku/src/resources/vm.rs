//! Virtual machines.

use super::{Identity, Image, SecurityGroup, Size, SshKey, Volume, Vpc};
use crate::{Checks, Error, Output, Outputs, Ref, Resource, Text};

/// A virtual machine.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = VmOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Vm {
    /// The network that it is in, which also gives its region.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// Its size. A stopped machine is resized in place, and a running one is replaced.
    pub instance_type: Size,
    /// What it boots.
    #[resource(replace)]
    pub image: Image,
    /// Which of the region's zones it is in, counting from 0.
    #[resource(replace, default = 0)]
    pub zone: u8,
    /// Whether it has public addresses.
    #[resource(replace, default = true)]
    pub public: bool,
    /// The firewalls that apply to it.
    #[resource(default)]
    pub security_groups: Vec<Ref<SecurityGroup>>,
    /// The keys that may log in. One at most on AWS.
    #[resource(replace, default)]
    pub ssh_keys: Vec<Ref<SshKey>>,
    /// A cloud-init file or script for its first boot.
    #[resource(replace)]
    pub user_data: Option<Text>,
    /// The size of its boot disk. AWS and GCP only.
    pub disk_gb: Option<u32>,
    /// What it runs as. AWS and GCP only.
    pub identity: Option<Ref<Identity>>,
    /// The volumes attached to it.
    #[resource(default)]
    pub volumes: Vec<Ref<Volume>>,
}

/// The outputs of a [`Vm`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct VmOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its public IPv4 address.
    pub public_ip: Output<String>,
    /// Its address in its network.
    pub private_ip: Output<String>,
    /// Its name. GCP only.
    pub name: Output<String>,
    /// Its URL in the API. GCP only.
    pub self_link: Output<String>,
}

impl Vm {
    fn validate(&self, checks: &mut Checks) {
        checks.positive("disk_gb", self.disk_gb);
        checks.distinct("security_groups", self.security_groups.iter().map(Ref::id));
        checks.distinct("ssh_keys", self.ssh_keys.iter().map(Ref::id));
        checks.distinct("volumes", self.volumes.iter().map(Ref::id));
        for volume in &self.volumes {
            if let Some(zone) = volume.declared().map(|volume| volume.zone)
                && zone != self.zone
            {
                let (id, own) = (volume.id(), self.zone);
                checks.error(
                    Error::new(format!(
                        "it is in zone {own}, and the volume `{id}` in zone {zone}"
                    ))
                    .help("give both the same `zone`"),
                );
            }
        }
        if self.public && self.security_groups.is_empty() {
            checks.warn(Error::new("this machine is public and has no security group").help(
                "some clouds leave every port open: add `security_groups`, or set `public: false`",
            ));
        }
    }
}

//! Virtual machines.

use std::net::Ipv4Addr;

use super::{Identity, Image, PublicIp, SecurityGroup, Size, SshKey, Volume, Vpc, Zone};
use crate::{Checks, Error, Output, Outputs, Ref, Resource, Text};

/// A virtual machine.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = VmOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Vm {
    /// The network that it is in, which also gives its region.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// Its size. A running machine is replaced to change it, unless it has `allow_stop`.
    pub instance_type: Size,
    /// What it boots.
    #[resource(replace)]
    pub image: Image,
    /// Which of the region's zones it is in: counting from 0, or by the cloud's own name.
    ///
    /// Given a name, this field reads as 0. [`zone()`](Self::zone()) gives either.
    #[resource(replace, default = 0, __name_in = zone_name, takes = "an index from 0, or the cloud's name for a zone")]
    pub zone: u8,
    zone_name: Option<String>,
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
    /// Whether Kyku may stop it, and start it again, for a change that would otherwise replace it.
    #[resource(default = false)]
    pub allow_stop: bool,
    /// The address that it is reached at, in place of one of its own. On Hetzner a change replaces it.
    pub public_ip: Option<Ref<PublicIp>>,
    /// Its address in its network, in place of one that the cloud picks. Not on DigitalOcean.
    #[resource(replace)]
    pub private_ip: Option<String>,
    /// The id of its subnet in an `ExistingVpc`. AWS only.
    #[resource(replace)]
    pub subnet: Option<Text>,
    /// Machines of a network that give the same name here are kept on different hosts. Hetzner only.
    pub placement_group: Option<String>,
    /// Whether the cloud backs it up. Hetzner and DigitalOcean only.
    #[resource(default = false)]
    pub backups: bool,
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
    /// Its public IPv6 address. Hetzner only.
    pub public_ipv6: Output<String>,
    /// Its address in its network.
    pub private_ip: Output<String>,
    /// Its name. GCP only.
    pub name: Output<String>,
    /// Its URL in the API. GCP only.
    pub self_link: Output<String>,
}

crate::__no_id!(VmOutputs);

impl Vm {
    /// Its zone, as it was declared.
    pub fn zone(&self) -> Zone<'_> {
        Zone::new(self.zone, self.zone_name.as_deref())
    }

    fn validate(&self, checks: &mut Checks) {
        checks.positive("disk_gb", self.disk_gb);
        checks.distinct("security_groups", self.security_groups.iter().map(Ref::id));
        checks.distinct("ssh_keys", self.ssh_keys.iter().map(Ref::id));
        checks.distinct("volumes", self.volumes.iter().map(Ref::id));
        for volume in &self.volumes {
            if let Some(zone) = volume.declared().map(Volume::zone)
                && zone != self.zone()
            {
                let (id, own) = (volume.id(), self.zone());
                checks.error(
                    Error::new(format!(
                        "it is in zone {own}, and the volume `{id}` in zone {zone}"
                    ))
                    .help("give both the same `zone`, written the same way"),
                );
            }
        }
        self.check_addresses(checks);
        if self.public && self.security_groups.is_empty() {
            checks.warn(Error::new("this machine is public and has no security group").help(
                "some clouds leave every port open: add `security_groups`, or set `public: false`",
            ));
        }
    }

    fn check_addresses(&self, checks: &mut Checks) {
        if self.public_ip.is_some() && !self.public {
            let error = Error::new("it has a `public_ip`, and `public` is false");
            checks.error(error.help("remove one of the two"));
        }
        let Some(text) = &self.private_ip else { return };
        let Ok(address) = text.parse::<Ipv4Addr>() else {
            let error = Error::new(format!("`private_ip`: {text:?} is not an IPv4 address"));
            return checks.error(error.help("write it as \"10.0.0.10\", with no prefix length"));
        };
        if let Some(Vpc { cidr, .. }) = self.network.declared()
            && cidr.parse().is_ok()
            && !cidr.contains(&format!("{address}/32").into())
        {
            let error = Error::new(format!("`private_ip`: {address} is outside its network"));
            checks.error(error.help(format!("use an address in {cidr}")));
        }
    }
}

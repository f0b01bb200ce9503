//! Public addresses.

use super::{Vpc, Zone};
use crate::{Output, Outputs, Ref, Resource};

/// A public IPv4 address that outlives the machines that have it.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = PublicIpOutputs)]
#[non_exhaustive]
pub struct PublicIp {
    /// The network whose region it is in.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// Which of the region's zones it is in: counting from 0, or by the cloud's own name.
    /// It matters on Hetzner only.
    ///
    /// Given a name, this field reads as 0. [`zone()`](Self::zone()) gives either.
    #[resource(replace, default = 0, __name_in = zone_name, takes = "an index from 0, or the cloud's name for a zone")]
    pub zone: u8,
    zone_name: Option<String>,
}

/// The outputs of a [`PublicIp`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct PublicIpOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// The address.
    pub address: Output<String>,
}

crate::__no_id!(PublicIpOutputs);

impl PublicIp {
    /// Its zone, as it was declared.
    pub fn zone(&self) -> Zone<'_> {
        Zone::new(self.zone, self.zone_name.as_deref())
    }
}

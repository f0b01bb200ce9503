//! Block storage.

use super::{Vpc, Zone};
use crate::{Checks, Output, Outputs, Ref, Resource};

/// A disk that outlives the machines it is attached to.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = VolumeOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Volume {
    /// The network whose region it is in.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// Which of the region's zones it is in: counting from 0, or by the cloud's own name.
    ///
    /// Given a name, this field reads as 0. [`zone()`](Self::zone()) gives either.
    #[resource(replace, default = 0, __name_in = zone_name, takes = "an index from 0, or the cloud's name for a zone")]
    pub zone: u8,
    zone_name: Option<String>,
    /// Its size, which can only grow.
    pub size_gb: u32,
    /// Whether Kyku may delete it, with its data.
    #[resource(default = "refuse", takes = r#""refuse" or "discard""#)]
    pub on_delete: VolumeOnDelete,
}

/// The outputs of a [`Volume`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct VolumeOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its path on the machine.
    pub device: Output<String>,
    /// Its name. GCP only.
    pub name: Output<String>,
    /// Its URL in the API. GCP only.
    pub self_link: Output<String>,
}

crate::__no_id!(VolumeOutputs);

crate::choice! {
    /// What happens when a plan would delete a [`Volume`].
    #[non_exhaustive]
    pub enum VolumeOnDelete {
        /// The plan fails.
        Refuse = "refuse",
        /// It is deleted, with its data.
        Discard = "discard",
    }
}

impl Volume {
    /// Its zone, as it was declared.
    pub fn zone(&self) -> Zone<'_> {
        Zone::new(self.zone, self.zone_name.as_deref())
    }

    fn validate(&self, checks: &mut Checks) {
        checks.positive("size_gb", Some(self.size_gb));
    }
}

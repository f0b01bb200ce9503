//! `Volume`: an encrypted EBS volume.

use kyku::provider::{Part, Parts};
use kyku::resources::Volume;
use kyku::{Result, Supports, value};

use super::network::Network;
use super::vpc::NAME_TAG;
use crate::kinds::ec2::volume::VOLUME;
use crate::{Aws, AwsVolumeCustomConfig, tags};

impl Supports<Volume> for Aws {
    type CustomConfig = AwsVolumeCustomConfig;

    fn lower(&self, volume: &Volume, parts: &mut Parts<'_>) -> Result<()> {
        let (network, tags) = (Network::of(&volume.network), tags::declared(parts));
        let body = value!({
            "Region": network.region,
            "AvailabilityZone": network.zone(volume.zone())?,
            "Size": volume.size_gb,
            "VolumeType": "gp3",
            "Encrypted": true,
            "Tags": tags::named(&tags, parts.name(NAME_TAG)),
            "on_delete": volume.on_delete.as_str(),
        });
        let main = parts.main(Part::new(&VOLUME, body));
        // NVMe devices are numbered in the order of their attachment, but this link stays.
        let device = |id: String| {
            format!("/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_{}", id.replace('-', ""))
        };
        parts.output("device", main.id().map(device));
        parts.output("arn", main.attribute("arn"));
        Ok(())
    }
}

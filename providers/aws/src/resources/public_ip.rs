//! `PublicIp`: an elastic address.

use kyku::provider::{Part, PartRef, Parts};
use kyku::resources::PublicIp;
use kyku::{Ref, Result, Supports, value};

use super::network::Network;
use super::vpc::NAME_TAG;
use crate::kinds::ec2::address::{ADDRESS, ASSOCIATION};
use crate::{Aws, AwsPublicIpCustomConfig, tags};

impl Supports<PublicIp> for Aws {
    type CustomConfig = AwsPublicIpCustomConfig;

    fn lower(&self, address: &PublicIp, parts: &mut Parts<'_>) -> Result<()> {
        let tags = tags::declared(parts);
        let body = value!({
            "Region": Network::of(&address.network).region,
            "Domain": "vpc",
            "Tags": tags::named(&tags, parts.name(NAME_TAG)),
        });
        let main = parts.main(Part::new(&ADDRESS, body));
        parts.output("address", main.attribute("address"));
        Ok(())
    }
}

/// The association is a part of the address, so a move to another machine replaces that one part.
pub(super) fn associate(
    address: &Ref<PublicIp>,
    region: &str,
    instance: &PartRef,
    parts: &mut Parts<'_>,
) {
    let body =
        value!({ "Region": region, "AllocationId": address.provider_id(), "InstanceId": instance });
    parts.shared(address.id(), "association", Part::new(&ASSOCIATION, body));
}

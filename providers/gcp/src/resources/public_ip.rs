//! `PublicIp`: a regional external address.

use kyku::provider::{Part, Parts};
use kyku::resources::PublicIp;
use kyku::{Result, Supports, value};

use super::balancer::kinds::ADDRESS;
use super::{name, region};
use crate::{Gcp, GcpPublicIpCustomConfig};

impl Supports<PublicIp> for Gcp {
    type CustomConfig = GcpPublicIpCustomConfig;

    fn lower(&self, address: &PublicIp, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({ "name": name(parts, 63), "region": region(&address.network) });
        let main = parts.main(Part::new(&ADDRESS, body));
        parts.output("address", main.attribute("address"));
        Ok(())
    }
}

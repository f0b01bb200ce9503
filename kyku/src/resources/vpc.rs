//! Private networks.

use super::{Cidr, ExistingVpc, Region};
use crate::{Checks, Error, Output, Outputs, Ref, Resource, Value};

/// A private network in one region.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = VpcOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Vpc {
    /// Its range of IPv4 addresses.
    #[resource(replace)]
    pub cidr: Cidr,
    /// Its region, and so that of everything in it.
    #[resource(replace)]
    pub region: Region,
    /// Whether machines with no public address get a way out. AWS and GCP only.
    #[resource(default = false)]
    pub nat: bool,
}

/// The outputs of a [`Vpc`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct VpcOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its range.
    pub cidr: Output<String>,
    /// Its public subnets, by zone. AWS only.
    pub public_subnet_ids: Output<Vec<String>>,
    /// Its private subnets, by zone. AWS only.
    pub private_subnet_ids: Output<Vec<String>>,
    /// The names of its zones. AWS only.
    pub availability_zones: Output<Vec<String>>,
    /// The routes of its public subnets. AWS only, and not of a lookup.
    pub public_route_table_id: Output<String>,
    /// The routes of its private subnets. AWS only, and not of a lookup.
    pub private_route_table_id: Output<String>,
    /// Its name. GCP only.
    pub name: Output<String>,
    /// Its URL in the API. GCP only.
    pub self_link: Output<String>,
    /// Its subnetwork's name. GCP only.
    pub subnetwork_name: Output<String>,
    /// Its subnetwork's URL in the API. GCP only.
    pub subnetwork_self_link: Output<String>,
}

crate::__no_id!(VpcOutputs);

impl Vpc {
    fn validate(&self, checks: &mut Checks) {
        if checks.field("cidr", self.cidr.parse()).is_some() && self.cidr.is_ipv6() {
            checks.error(
                Error::new("`cidr` is an IPv6 range, and a network's own range is IPv4")
                    .help("use a private range, such as \"10.0.0.0/16\""),
            );
        }
    }
}

impl Ref<Vpc> {
    /// The network's region, whether it was declared or looked up.
    pub fn region(&self) -> &Region {
        let declared = self.declared().map(|vpc| &vpc.region);
        let found = || self.origin.downcast_ref().map(|vpc: &ExistingVpc| &vpc.region);
        declared.or_else(found).unwrap_or(Region::NONE)
    }

    /// The network's range. For one that was looked up, it is known only when planning.
    pub fn cidr(&self) -> Value {
        self.declared().map_or_else(|| self.output("cidr"), |vpc| crate::value!(vpc.cidr))
    }
}

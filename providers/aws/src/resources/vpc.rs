//! `Vpc`: a VPC with a public and a private subnet in each zone, and their ways out.

use std::net::IpAddr;

use ipnet::Ipv4Net;
use kyku::config::Untyped;
use kyku::provider::{Naming, Part, PartRef, Parts};
use kyku::resources::{ExistingVpc, Vpc};
use kyku::{Error, Result, Supports, Value, value};

use super::choice::{self, Subnets};
use super::network::side;
use crate::catalog::{REGIONS, zone_count};
use crate::kinds::ec2::address::ADDRESS;
use crate::kinds::ec2::network::{SUBNET, VPC};
use crate::kinds::ec2::routing::{INTERNET_GATEWAY, NAT_GATEWAY, ROUTE_TABLE};
use crate::{Aws, AwsVpcCustomConfig, tags};

pub(super) const NAME_TAG: Naming = Naming::up_to(255);

/// The range in eighths. The first four are for public subnets, and the rest for private ones.
fn eighths(vpc: &Vpc) -> Result<Vec<Ipv4Net>> {
    match vpc.cidr.parse()? {
        (IpAddr::V4(address), prefix @ 16..=25) => {
            Ok(Ipv4Net::new(address, prefix)?.subnets(prefix + 3)?.collect())
        }
        _ => Err(Error::new(format!("AWS cannot make a network with subnets of {}", vpc.cidr))
            .help("use a range from /16 to /25")),
    }
}

fn first_eighth(public: bool) -> usize {
    if public { 0 } else { 4 }
}

/// The range of one subnet.
pub(super) fn subnet_range(vpc: &Vpc, position: u8, public: bool) -> Option<Ipv4Net> {
    eighths(vpc).ok()?.get(first_eighth(public) + usize::from(position)).copied()
}

/// What the parts of one network have in common.
struct Layout<'a> {
    region: &'a str,
    tags: Value,
    vpc: PartRef,
    ranges: Vec<Ipv4Net>,
}

impl Layout<'_> {
    fn add(&self, parts: &mut Parts<'_>, name: &str, mut part: Part) -> PartRef {
        let tags = tags::named(&self.tags, parts.name_with(name, NAME_TAG));
        part = part.merged(value!({ "Region": self.region, "Tags": tags }));
        parts.add(name, part)
    }

    fn subnets(&self, parts: &mut Parts<'_>, public: bool) -> Vec<PartRef> {
        let ranges = self.ranges.iter().skip(first_eighth(public));
        let subnet = |(zone, range)| {
            let name = format!("{}-{zone}", side(public));
            let body = value!({
                "VpcId": self.vpc,
                "CidrBlock": Ipv4Net::to_string(range),
                "Zone": zone,
                "MapPublicIpOnLaunch": public.then_some(true),
            });
            let subnet = self.add(parts, &name, Part::new(&SUBNET, body));
            parts.output(name, &subnet);
            subnet
        };
        (0..zone_count(self.region)).zip(ranges).map(subnet).collect()
    }

    fn routes(
        &self,
        parts: &mut Parts<'_>,
        public: bool,
        subnets: &[PartRef],
        out: Option<PartRef>,
    ) -> PartRef {
        let name = format!("{}-routes", side(public));
        let body = value!({ "VpcId": self.vpc, "SubnetIds": subnets, "DefaultRoute": out });
        let table = self.add(parts, &name, Part::new(&ROUTE_TABLE, body));
        parts.output(name, &table);
        parts.output(format!("{}_route_table_id", side(public)), &table);
        parts.output(format!("{}_subnet_ids", side(public)), subnets);
        table
    }
}

impl Supports<Vpc> for Aws {
    type CustomConfig = AwsVpcCustomConfig;

    fn lower(&self, vpc: &Vpc, parts: &mut Parts<'_>) -> Result<()> {
        let (region, ranges, tags) =
            (REGIONS.resolve(&vpc.region)?, eighths(vpc)?, tags::declared(parts));
        let body = value!({
            "Region": region,
            "CidrBlock": vpc.cidr,
            "EnableDnsHostnames": { "Value": true },
            "Tags": tags::named(&tags, parts.name(NAME_TAG)),
        });
        let main = parts.main(Part::new(&VPC, body));
        parts.output("arn", main.attribute("arn"));
        parts.output("cidr", &vpc.cidr);

        let layout = Layout { region, tags, vpc: main, ranges };
        let (public, private) = (layout.subnets(parts, true), layout.subnets(parts, false));
        for (zone, subnet) in public.iter().enumerate() {
            parts.output(format!("zone-{zone}"), subnet.attribute("zone"));
        }
        let zones: Value = public.iter().map(|subnet| subnet.attribute("zone")).collect();
        parts.output("availability_zones", zones);
        let gateway = layout.add(
            parts,
            "gateway",
            Part::new(&INTERNET_GATEWAY, value!({ "VpcId": layout.vpc })),
        );
        let routes = layout.routes(parts, true, &public, Some(gateway));
        let nat = vpc.nat.then(|| {
            let address =
                layout.add(parts, "nat-address", Part::new(&ADDRESS, value!({ "Domain": "vpc" })));
            let body = value!({ "SubnetId": public.first(), "AllocationId": address });
            layout.add(parts, "nat", Part::new(&NAT_GATEWAY, body).after(routes))
        });
        layout.routes(parts, false, &private, nat);
        Ok(())
    }
}

impl Supports<ExistingVpc> for Aws {
    type CustomConfig = Untyped;

    fn lower(&self, vpc: &ExistingVpc, parts: &mut Parts<'_>) -> Result<()> {
        let wanted = vpc.query("VpcId", "Name")?;
        let query = value!({ "Region": REGIONS.resolve(&vpc.region)?, "Lookup": wanted });
        let found = parts.main(Part::lookup(&VPC, query));
        for name in ["arn", "cidr", "subnets"] {
            parts.output(name, found.attribute(name));
        }
        let subnets = found.attribute("subnets");
        parts.output("availability_zones", subnets.map(|all: Subnets| all.zones()));
        for (name, public) in [("public_subnet_ids", true), ("private_subnet_ids", false)] {
            parts.output(name, choice::subnets(&subnets, name, move |all| all.spread(public)));
        }
        Ok(())
    }
}

//! Placing things in a network, whether it was declared or looked up.

use kyku::resources::Vpc;
use kyku::{Error, Ref, Result, Value};

use crate::catalog::{REGIONS, zone_count};
use crate::kinds::ec2::network::Zone;

pub(super) fn side(public: bool) -> &'static str {
    if public { "public" } else { "private" }
}

impl Zone {
    pub(super) fn subnet(self, public: bool) -> Option<String> {
        if public { self.public } else { self.private }
    }
}

pub(super) struct Network<'a> {
    vpc: &'a Ref<Vpc>,
    pub region: &'a str,
}

impl<'a> Network<'a> {
    pub fn of(vpc: &'a Ref<Vpc>) -> Self {
        // A bad region is the network's own error.
        Self { vpc, region: REGIONS.resolve(vpc.region()).unwrap_or(vpc.region().as_str()) }
    }

    pub fn id(&self) -> Value {
        self.vpc.provider_id()
    }

    /// The name of an availability zone.
    pub fn zone(&self, zone: u8) -> Result<Value> {
        self.in_zone(zone, "zone", |zone| Some(zone.name))
    }

    pub fn subnet(&self, zone: u8, public: bool) -> Result<Value> {
        self.in_zone(zone, side(public), move |zone| zone.subnet(public))
    }

    /// A declared network has an output for each zone, so that a change in one leaves the others be.
    fn in_zone(
        &self,
        position: u8,
        what: &'static str,
        pick: impl Fn(Zone) -> Option<String> + Send + Sync + 'static,
    ) -> Result<Value> {
        if self.vpc.declared().is_none() {
            return Ok(self.vpc.output("zones").try_map(move |zones: Vec<Zone>| {
                zones.into_iter().nth(position.into()).and_then(&pick).ok_or_else(|| {
                    let sort = if what == "zone" { String::new() } else { format!("{what} ") };
                    Error::new(format!("the network has no {sort}subnet in zone {position}"))
                        .help("choose another `zone`, or change `public`")
                })
            }));
        }
        let count = zone_count(self.region);
        if position >= count {
            return Err(Error::new(format!("there is no `zone` {position} in {}", self.region))
                .help(format!("use 0 to {}", count - 1)));
        }
        Ok(self.vpc.output(format!("{what}-{position}")))
    }

    /// One subnet in each zone.
    #[cfg(any(feature = "elb", feature = "rds", feature = "eks"))]
    pub fn subnets(&self, public: bool) -> Value {
        self.vpc.output(format!("{}_subnet_ids", side(public)))
    }

    /// What to wait for, so that a subnet has its way out. The routes then outlive what uses them.
    pub fn routes(&self, public: bool) -> Option<Value> {
        self.vpc.declared().map(|_| self.vpc.output(format!("{}-routes", side(public))))
    }
}

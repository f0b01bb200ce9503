//! Placing things in a network, whether it was declared or looked up.

use kyku::resources::Vpc;
use kyku::{Error, Ref, Result, Value};

use super::choice;
use crate::catalog::{REGIONS, zone_count};

pub(super) fn side(public: bool) -> &'static str {
    if public { "public" } else { "private" }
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

    /// The subnets of a network that was looked up. `None` if it is declared.
    pub fn found(&self) -> Option<Value> {
        self.vpc.declared().is_none().then(|| self.vpc.output("subnets"))
    }

    /// The name of an availability zone.
    pub fn zone(&self, position: u8) -> Result<Value> {
        match self.found() {
            Some(found) => Ok(choice::zone(&found, position)),
            None => self.in_zone(position, "zone"),
        }
    }

    pub fn subnet(&self, position: u8, public: bool) -> Result<Value> {
        match self.found() {
            Some(found) => Ok(choice::subnet(&found, position, public)),
            None => self.in_zone(position, side(public)),
        }
    }

    /// A declared network has an output for each zone, so that a change in one leaves the others be.
    fn in_zone(&self, position: u8, what: &str) -> Result<Value> {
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

//! Placing things in a network, whether it was declared or looked up.

use kyku::resources::{Vpc, Zone};
use kyku::{Error, Ref, Result, Value, value};

use super::choice::{self, Subnets};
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
    pub fn zone(&self, zone: Zone<'_>) -> Result<Value> {
        match (zone, self.found()) {
            (Zone::Name(name), _) => Ok(value!(self.own_zone(name)?)),
            (Zone::Index(position), Some(found)) => Ok(choice::zone(&found, position)),
            (Zone::Index(position), None) => self.in_zone(position, "zone"),
        }
    }

    pub fn subnet(&self, zone: Zone<'_>, public: bool) -> Result<Value> {
        match (zone, self.found()) {
            (Zone::Name(name), Some(found)) => {
                Ok(choice::subnet_in(&found, self.own_zone(name)?, public))
            }
            (Zone::Name(name), None) => {
                Ok(self.declared_subnet_in(self.own_zone(name)?.to_owned(), public))
            }
            (Zone::Index(position), Some(found)) => Ok(choice::subnet(&found, position, public)),
            (Zone::Index(position), None) => self.in_zone(position, side(public)),
        }
    }

    fn own_zone<'n>(&self, name: &'n str) -> Result<&'n str> {
        let region = self.region;
        match name.strip_prefix(region) {
            Some(rest) if rest.ends_with(|c: char| c.is_ascii_lowercase()) => Ok(name),
            _ => Err(Error::new(format!("{name:?} is not a zone of {region}"))
                .help(format!("use an index from 0, or a name such as \"{region}a\""))),
        }
    }

    /// Which zones a declared network spans is known only once it is made.
    fn declared_subnet_in(&self, name: String, public: bool) -> Value {
        let both = value!([self.vpc.output("availability_zones"), self.subnets(public)]);
        both.try_map(move |[zones, ids]: [Vec<String>; 2]| {
            let found =
                zones.iter().zip(ids).find(|(zone, _)| **zone == name || choice::is_made_up(zone));
            found.map(|(_, id)| id).ok_or_else(|| {
                Error::new(format!("the network has no subnet in {name}"))
                    .help(format!("use one of {}", zones.join(", ")))
            })
        })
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
    pub fn subnets(&self, public: bool) -> Value {
        self.vpc.output(format!("{}_subnet_ids", side(public)))
    }

    /// The same, for what has no public address.
    pub fn inner_subnets(&self) -> Value {
        match self.found() {
            Some(found) => {
                choice::subnets(&found, "private_subnet_ids", |all: Subnets| all.spread_privately())
            }
            None => self.subnets(false),
        }
    }

    /// What to wait for, so that a subnet has its way out. The routes then outlive what uses them.
    pub fn routes(&self, public: bool) -> Option<Value> {
        self.vpc.declared().map(|_| self.vpc.output(format!("{}-routes", side(public))))
    }
}

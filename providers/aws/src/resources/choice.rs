//! Choosing zones and subnets in a network that was looked up.
//!
//! Its owner may add subnets at any time, which changes what would be picked. So each choice is a
//! [`Value::chosen`], and an object keeps what it was given.

use std::collections::BTreeMap;
use std::fmt::Display;

use kyku::{Error, Result, Text, Value, value};
use serde::Deserialize;

use super::network::side;
use crate::kinds::ec2::network::FoundSubnet;

/// The ids of a network's subnets, in order, by zone and by whether they are public.
#[derive(Deserialize)]
#[serde(from = "Vec<FoundSubnet>")]
pub(super) struct Subnets {
    ids: BTreeMap<(String, bool), Vec<String>>,
    limited_zone: Option<String>,
}

impl From<Vec<FoundSubnet>> for Subnets {
    fn from(mut found: Vec<FoundSubnet>) -> Self {
        found.sort_by(|a, b| a.id.cmp(&b.id));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let limited_zone = found.iter().find(|it| it.is_limited).map(|it| it.zone.clone());
        for FoundSubnet { id, zone, is_public, .. } in found {
            groups.entry((zone, is_public)).or_default().push(id);
        }
        Self { ids: groups, limited_zone }
    }
}

impl Subnets {
    pub fn zones(&self) -> Vec<String> {
        let mut zones: Vec<_> = self.ids.keys().map(|(zone, _)| zone.clone()).collect();
        zones.dedup();
        zones
    }

    fn zone(&self, position: u8) -> Option<String> {
        self.zones().into_iter().nth(position.into())
    }

    fn first(&self, zone: String, public: bool) -> Option<String> {
        self.ids.get(&(zone, public))?.first().cloned()
    }

    /// One subnet of this sort in each zone that has any.
    pub fn spread(&self, public: bool) -> Vec<String> {
        self.zones().into_iter().filter_map(|zone| self.first(zone, public)).collect()
    }

    /// Private subnets if they span two zones, as a database, a balancer and a cluster need, and else
    /// public ones. A default VPC has only those.
    pub fn spread_privately(&self) -> Vec<String> {
        let (private, public) = (self.spread(false), self.spread(true));
        if private.len() < 2 && public.len() > private.len() { public } else { private }
    }

    /// Those that EKS takes.
    pub fn for_clusters(mut self) -> Self {
        self.ids.retain(|(zone, _), _| Some(zone) != self.limited_zone.as_ref());
        self
    }

    fn groups(self) -> Vec<Vec<String>> {
        self.ids.into_values().collect()
    }
}

fn lacks(what: &str, position: impl Display) -> Error {
    Error::new(format!("the network has no {what} in zone {position}"))
        .help("choose another `zone`, or change `public`")
}

/// The name of the zone at `position`, given the lookup's subnets.
pub(super) fn zone(found: &Value, position: u8) -> Value {
    let pick =
        move |subnets: Subnets| subnets.zone(position).ok_or_else(|| lacks("subnet", position));
    let each =
        |subnets: Subnets| subnets.zones().into_iter().map(|zone| [zone]).collect::<Vec<_>>();
    Value::chosen("zone", position.to_string(), found.try_map(pick), found.map(each))
}

/// One subnet in the zone at `position`.
pub(super) fn subnet(found: &Value, position: u8, public: bool) -> Value {
    let pick = move |subnets: Subnets| -> Result<String> {
        let first = subnets.zone(position).and_then(|zone| subnets.first(zone, public));
        first.ok_or_else(|| lacks(&format!("{} subnet", side(public)), position))
    };
    let declared = format!("{}-{position}", side(public));
    Value::chosen("subnet", declared, found.try_map(pick), found.map(Subnets::groups))
}

/// The sandbox makes up its zones and subnets, so no name of the user's is among them.
pub(super) fn is_made_up(zone: &str) -> bool {
    zone.contains("simulated")
}

/// One subnet in the zone of this name.
pub(super) fn subnet_in(found: &Value, name: &str, public: bool) -> Value {
    let (declared, name) = (format!("{}-{name}", side(public)), name.to_owned());
    let pick = move |subnets: Subnets| -> Result<String> {
        let zone = subnets.zone(0).filter(|it| is_made_up(it)).unwrap_or_else(|| name.clone());
        subnets.first(zone, public).ok_or_else(|| lacks(&format!("{} subnet", side(public)), &name))
    };
    Value::chosen("subnet", declared, found.try_map(pick), found.map(Subnets::groups))
}

/// The subnet with this id, once it is known to suit a machine with this `public` and named zone.
pub(super) fn named_subnet(found: &Value, id: &Text, public: bool, zone: Option<String>) -> Value {
    value!([found, id]).try_map(move |(all, id): (Vec<FoundSubnet>, String)| {
        let error = match all.iter().find(|subnet| subnet.id == id) {
            None if all.iter().any(|subnet| is_made_up(&subnet.zone)) => return Ok(id),
            None => Error::new(format!("the network has no subnet {id}"))
                .help("`aws ec2 describe-subnets` lists its subnets"),
            Some(subnet) if public && !subnet.is_public => {
                Error::new(format!("the subnet {id} has no route to an internet gateway"))
                    .help("set `public: false`, or choose another `subnet`")
            }
            Some(subnet) if zone.as_ref().is_some_and(|zone| *zone != subnet.zone) => {
                Error::new(format!("the subnet {id} is in {}", subnet.zone))
                    .help("give that as the `zone`")
            }
            Some(_) => return Ok(id),
        };
        Err(error)
    })
}

/// The subnets that `pick` takes, which state keeps under `slot`.
pub(super) fn subnets(
    found: &Value,
    slot: &'static str,
    pick: impl Fn(Subnets) -> Vec<String> + Send + Sync + 'static,
) -> Value {
    Value::chosen(slot, slot, found.map(pick), found.map(Subnets::groups))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_id_is_picked_in_each_zone_in_the_order_of_their_names() {
        let found = [("4", "b", true), ("3", "a", false), ("2", "b", true), ("1", "c", false)];
        let found = found.map(|(id, zone, is_public)| FoundSubnet {
            is_limited: false,
            id: id.into(),
            zone: zone.into(),
            is_public,
        });
        let subnets = Subnets::from(Vec::from(found));
        assert_eq!(subnets.zones(), ["a", "b", "c"]);
        assert_eq!(subnets.spread(true), ["2"]);
        assert_eq!(subnets.spread(false), ["3", "1"]);
        assert_eq!(subnets.groups(), [vec!["3"], vec!["2", "4"], vec!["1"]]);
    }
}

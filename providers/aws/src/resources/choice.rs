//! Choosing zones and subnets in a network that was looked up.
//!
//! Its owner may add subnets at any time, which changes what would be picked. So each choice is a
//! [`Value::chosen`], and an object keeps what it was given.

use std::collections::BTreeMap;

use kyku::{Error, Result, Value};
use serde::Deserialize;

use super::network::side;
use crate::kinds::ec2::network::FoundSubnet;

/// The ids of a network's subnets, in order, by zone and by whether they are public.
#[derive(Deserialize)]
#[serde(from = "Vec<FoundSubnet>")]
pub(super) struct Subnets(BTreeMap<(String, bool), Vec<String>>);

impl From<Vec<FoundSubnet>> for Subnets {
    fn from(mut found: Vec<FoundSubnet>) -> Self {
        found.sort_by(|a, b| a.id.cmp(&b.id));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for FoundSubnet { id, zone, is_public } in found {
            groups.entry((zone, is_public)).or_default().push(id);
        }
        Self(groups)
    }
}

impl Subnets {
    pub fn zones(&self) -> Vec<String> {
        let mut zones: Vec<_> = self.0.keys().map(|(zone, _)| zone.clone()).collect();
        zones.dedup();
        zones
    }

    fn zone(&self, position: u8) -> Option<String> {
        self.zones().into_iter().nth(position.into())
    }

    fn first(&self, zone: String, public: bool) -> Option<String> {
        self.0.get(&(zone, public))?.first().cloned()
    }

    /// One subnet of this sort in each zone that has any.
    pub fn spread(&self, public: bool) -> Vec<String> {
        self.zones().into_iter().filter_map(|zone| self.first(zone, public)).collect()
    }

    fn groups(self) -> Vec<Vec<String>> {
        self.0.into_values().collect()
    }
}

fn lacks(what: &str, position: u8) -> Error {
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

//! Which block comes after which.

use std::collections::BTreeSet;

use kyku::{Error, Result};

use crate::convert::configuration::module_of;
use crate::convert::groups::Groups;

pub struct Order {
    /// What state says that each group comes after.
    recorded: Vec<BTreeSet<usize>>,
    /// All that each comes after, directly or not, by state or by a reference.
    before: Vec<BTreeSet<usize>>,
}

impl Order {
    pub fn new(groups: &Groups<'_>) -> Result<Self> {
        let positions = |group: &crate::convert::groups::Group<'_>| {
            group
                .dependencies
                .iter()
                .filter_map(|address| groups.positions.get(address).copied())
                .collect()
        };
        let recorded: Vec<BTreeSet<usize>> = groups.all.iter().map(positions).collect();
        let mut order =
            Self { before: vec![BTreeSet::new(); recorded.len()], recorded: recorded.clone() };
        for (later, all) in recorded.iter().enumerate() {
            for &earlier in all.iter().filter(|earlier| **earlier != later) {
                if !order.allows(later, earlier) {
                    let (a, b) = (&groups.all[later].address, &groups.all[earlier].address);
                    return Err(Error::new(format!(
                        "the state has {a} and {b} each depend on the other"
                    ))
                    .help("run `terraform apply`, which records the present dependencies"));
                }
                order.add(later, earlier);
            }
        }
        Ok(order)
    }

    /// Whether `later` can refer to `earlier` with no cycle.
    pub fn allows(&self, later: usize, earlier: usize) -> bool {
        later != earlier && !self.before[earlier].contains(&later)
    }

    pub fn add(&mut self, later: usize, earlier: usize) {
        if self.before[later].contains(&earlier) {
            return;
        }
        let mut gained = self.before[earlier].clone();
        gained.insert(earlier);
        for (position, before) in self.before.iter_mut().enumerate() {
            if position == later || before.contains(&later) {
                before.extend(&gained);
            }
        }
    }

    /// The recorded dependencies that nothing else leads to, which `depends_on` must name.
    pub fn unimplied(&self, group: usize, referred: &BTreeSet<usize>) -> Vec<usize> {
        let recorded = &self.recorded[group];
        let is_implied = |it: &usize| {
            *it == group
                || referred.contains(it)
                || recorded
                    .union(referred)
                    .any(|other| *other != group && self.before[*other].contains(it))
        };
        recorded.iter().copied().filter(|it| !is_implied(it)).collect()
    }

    /// Each after all that it needs. A module is stayed in for as long as it can be, and one that
    /// can be finished is entered first, so that few need a second function.
    pub fn sorted(&self, groups: &Groups<'_>) -> Vec<usize> {
        let modules: Vec<_> = groups
            .all
            .iter()
            .map(|it| it.members.first().map(|it| module_of(&it.address)))
            .collect();
        let mut lacking: Vec<_> = self.before.iter().map(BTreeSet::len).collect();
        let mut open: BTreeSet<usize> = (0..modules.len()).collect();
        let mut sorted: Vec<usize> = Vec::new();
        loop {
            let ready = || open.iter().copied().filter(|it| lacking[*it] == 0);
            let can_finish = |first: &usize| {
                let own = open.iter().filter(|it| modules[**it] == modules[*first]);
                own.flat_map(|it| &self.before[*it])
                    .all(|it| modules[*it] == modules[*first] || !open.contains(it))
            };
            let in_same =
                sorted.last().and_then(|last| ready().find(|it| modules[*it] == modules[*last]));
            let Some(next) =
                in_same.or_else(|| ready().find(can_finish)).or_else(|| ready().next())
            else {
                return sorted;
            };
            open.remove(&next);
            sorted.push(next);
            for position in open.iter().filter(|it| self.before[**it].contains(&next)) {
                lacking[*position] -= 1;
            }
        }
    }
}

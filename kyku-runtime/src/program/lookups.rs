//! What a part needs by way of a lookup.

use std::collections::{BTreeSet, HashMap};

use kyku::__private::Address;

use super::Program;

impl Program {
    /// Makes each user of a lookup need the objects that the lookup itself needs. State holds no
    /// lookup, so nothing else would have the user go before the object that it was found in.
    pub(super) fn link_through_lookups(&mut self) {
        let mut behind: HashMap<Address, BTreeSet<Address>> = HashMap::new();
        for position in 0..self.nodes.len() {
            let node = &self.nodes[position];
            let (lookups, direct): (Vec<_>, Vec<_>) =
                node.needs.parts.iter().partition(|part| behind.contains_key(*part));
            let indirect = lookups.into_iter().filter_map(|lookup| behind.get(lookup)).flatten();
            let objects: BTreeSet<_> = indirect.chain(direct).cloned().collect();
            if self.part(node).lookup {
                behind.insert(node.address.clone(), objects);
            } else {
                let parts = &mut self.nodes[position].needs.parts;
                parts.extend(objects);
                parts.sort();
                parts.dedup();
            }
        }
    }
}

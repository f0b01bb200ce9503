//! The secrets that whoever has a state's key can read.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::data::Data;
use crate::state::State;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Exposed {
    Stored {
        name: String,
    },
    Generated {
        name: String,
    },
    /// What was sent to an object, or what it told.
    Field {
        address: String,
        name: String,
    },
    Output {
        name: String,
    },
}

pub(super) fn of(state: &State) -> Vec<Exposed> {
    let mut found = BTreeSet::new();
    found.extend(state.stored.keys().map(|name| Exposed::Stored { name: name.clone() }));
    found.extend(state.generated.keys().map(|name| Exposed::Generated { name: name.clone() }));
    let current = state.records.iter().map(|(key, record)| (key.to_string(), record));
    let lost = state.lost_creates.iter().map(|lost| (lost.address.to_string(), &lost.record));
    for (address, record) in current.chain(lost) {
        let attributes = Data::Map(record.attributes.clone());
        for data in record.attempts.iter().chain([&record.config, &attributes]) {
            for (path, _) in data.leaves().iter().filter(|(_, leaf)| leaf.has_secret()) {
                found.insert(Exposed::Field { address: address.clone(), name: path.to_string() });
            }
        }
    }
    for address in state.terraform_data.keys() {
        found.insert(Exposed::Field { address: address.clone(), name: "input".to_owned() });
    }
    let outputs = state.outputs.iter().filter(|(_, data)| data.has_secret());
    found.extend(outputs.map(|(name, _)| Exposed::Output { name: name.clone() }));
    found.into_iter().collect()
}

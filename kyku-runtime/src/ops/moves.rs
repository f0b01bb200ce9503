//! `moved_from`.

use std::collections::{BTreeMap, BTreeSet};

use kyku::{Error, ResourceId, Result};

use crate::program::Program;
use crate::state::State;
use crate::state::journal::Intents;

/// Gives records the ids that `moved_from` says they have now. Returns each one's earlier id.
pub fn follow(
    program: &Program,
    state: &mut State,
    intents: &mut Intents,
) -> Result<BTreeMap<ResourceId, ResourceId>> {
    let mut earlier = BTreeMap::new();
    // A module's move comes before those inside it, whose `from` is relative to its new id.
    for moved in &program.blueprint.moves {
        let blame = |error: Error| error.on(&moved.to).at(moved.location);
        let from = ResourceId::parse(&moved.from).map_err(blame)?;
        let stored = state.within(&from).map(|(key, _)| &key.address);
        let open = intents.values().map(|(address, _)| address);
        let lost = state.lost_creates.iter().map(|lost| &lost.address);
        let olds: BTreeSet<_> = stored.chain(open).chain(lost).map(|it| &it.resource).collect();
        let mut renames = BTreeMap::new();
        for old in olds {
            if !old.is_within(from.as_str()) || program.resource(old).is_some() {
                continue;
            }
            let inner = old.as_str().strip_prefix(from.as_str()).unwrap_or_default();
            let new = ResourceId::parse(&format!("{}{inner}", moved.to))?;
            if state.has_resource(old) && state.has_resource(&new) {
                let message =
                    format!("`moved_from` names `{old}`, but state has both that and `{new}`");
                return Err(blame(Error::new(message).help(format!(
                    "remove `moved_from` to delete `{old}`, or forget one of them with `state rm`"
                ))));
            }
            renames.insert(old.clone(), new);
        }
        state.move_generated(from.as_str(), &moved.to, |key| program.generated.contains_key(key));
        if renames.is_empty() {
            continue;
        }
        state.rename(&renames);
        for (address, _) in intents.values_mut() {
            if let Some(new) = renames.get(&address.resource) {
                address.resource = new.clone();
            }
        }
        for (old, new) in renames {
            let first = earlier.remove(&old).unwrap_or(old);
            earlier.insert(new, first);
        }
    }
    Ok(earlier)
}

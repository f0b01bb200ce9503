//! Objects with this stack's mark that state does not hold.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use kyku::__private::Address;
use kyku::Json;
use kyku::provider::{Kind, Object};

use crate::data::Data;
use crate::state::{Record, Retained, State, Status, current_of};

/// An object that is reported, and never changed.
pub struct Stray {
    pub provider: Arc<str>,
    pub kind: &'static Kind,
    /// Where it was listed.
    pub scope: Json,
    pub object: Object,
}

impl Stray {
    /// Its address, as its mark has it.
    pub fn marked_id(&self) -> &str {
        self.object.mark.as_ref().map_or("", |mark| &mark.id)
    }

    fn token(&self) -> &str {
        self.object.mark.as_ref().map_or("", |mark| &mark.token)
    }
}

/// Returns the strays among `listed`. One with the token of a create that this state knows is a
/// twin, which goes into state to be deleted.
pub(super) fn sort_out(
    state: &mut State,
    observed: &mut HashMap<Address, Object>,
    mut listed: Vec<Stray>,
) -> Vec<Stray> {
    if listed.is_empty() {
        return listed;
    }
    listed.sort_by(|a, b| (a.kind.name, &a.object.id).cmp(&(b.kind.name, &b.object.id)));
    listed.dedup_by(|a, b| {
        a.kind.name == b.kind.name && a.object.id == b.object.id && a.token() == b.token()
    });
    // One object can be listed through two providers, or as two kinds.
    let held: HashSet<_> = state
        .records
        .values()
        .flat_map(|record| [(&*record.id, &*record.kind), (&*record.id, &*record.token)])
        .collect();
    listed.retain(|stray| {
        let (id, kind) = (stray.object.id.as_str(), stray.kind.name);
        let retained = Retained { kind: kind.to_owned(), provider_id: id.to_owned() };
        !held.contains(&(id, kind))
            && !held.contains(&(id, stray.token()))
            && !state.retained.contains(&retained)
    });
    listed.retain(|stray| {
        let Some((address, twin)) = twin_record(state, stray) else { return true };
        let address = twin.superseded_address(&address);
        observed.insert(address.clone(), stray.object.clone());
        state.records.insert(address, twin);
        false
    });
    listed
}

fn twin_record(state: &State, stray: &Stray) -> Option<(Address, Record)> {
    let is_its_create = |kind: &str, token: &str| {
        kind == stray.kind.name && !token.is_empty() && token == stray.token()
    };
    let sibling =
        state.records.iter().find(|(_, record)| is_its_create(&record.kind, &record.token));
    let address = match sibling {
        Some((address, _)) => current_of(address),
        None => Address::parse(
            &state.lost_creates.iter().find(|lost| is_its_create(&lost.kind, &lost.token))?.address,
        )
        .ok()?,
    };
    let like = state.records.get(&address).filter(|record| record.kind == stray.kind.name);
    let mut config = Data::from(stray.scope.clone());
    like.into_iter().for_each(|record| config.fill_from(&record.config.without_secrets()));
    let twin = Record {
        type_name: like
            .map_or_else(|| stray.kind.name.into(), |record| Arc::clone(&record.type_name)),
        provider: Arc::clone(&stray.provider),
        kind: stray.kind.name.to_owned(),
        id: stray.object.id.clone(),
        token: stray.token().to_owned(),
        config,
        dependencies: like.map(|record| record.dependencies.clone()).unwrap_or_default(),
        status: Status::Twin,
        ..Record::default()
    };
    Some((address, twin))
}

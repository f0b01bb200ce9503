//! What a journal means for a state that it did not start from, as after a `git pull`.
//!
//! That state's records may be newer than the journal's, so nothing is overwritten. Only what the
//! run did to the clouds is carried over, for the refresh to check.

use super::{Entry, Intents};
use crate::state::{Record, State, Status};

pub(super) fn over_another_state(entry: Entry, state: &mut State, intents: &mut Intents) {
    match entry {
        // The create is open again. Only its intent says which object it was to replace.
        Entry::Created(address, mut record) => {
            if let Some((_, intent)) = intents.get(&record.token) {
                record.supersedes.clone_from(&intent.supersedes);
            }
            Entry::Intent(address, record).apply(state, intents);
        }
        Entry::Put(_, journaled) => {
            let is_same =
                |it: &&mut Record| it.has_id_of(&journaled) && it.token == journaled.token;
            if let Some(stored) = state.records.values_mut().find(is_same) {
                carry_over(&journaled, stored);
            }
        }
        Entry::Intent(..) | Entry::Abandon(_) | Entry::Lost(..) | Entry::Generated(..) => {
            entry.apply(state, intents);
        }
        // These name an address, where this state may have another object. The refresh finds what
        // is gone, and the plan forgets again what is retained.
        Entry::Remove(_) | Entry::Retain(_) | Entry::Account(..) => {}
    }
}

/// Tells the stored record of the requests that were sent for its object.
fn carry_over(journaled: &Record, stored: &mut Record) {
    if journaled.status == Status::Deleting || stored.status == Status::Deleting {
        stored.status = journaled.status;
        stored.updated_at.clone_from(&journaled.updated_at);
    }
    // The read that follows must not come before the provider has finished.
    stored.open_call.clone_from(&journaled.open_call);
    for attempt in &journaled.attempts {
        if *attempt != stored.config && !stored.attempts.contains(attempt) {
            stored.attempts.push(attempt.clone());
        }
    }
}

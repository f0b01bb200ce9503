//! Objects that turn up late, from a create that was taken for lost.
//!
//! Each goes into state as a twin, beside its part's current object. A twin is deleted only if that
//! object is seen alive. Otherwise it takes its place.

#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

use kyku::__private::Address;
use kyku::Result;
use kyku::provider::{ApiResult, Failure, KeyPath, Kind, Mark, Object};

use super::recover::kind_of;
use crate::attributes::merge;
use crate::clock;
use crate::cloud::{Cloud, Retry};
use crate::context::Context;
use crate::diff::{Match, satisfied};
use crate::keys::has_mark;
use crate::observed::{Observed, Stray};
use crate::record_key::RecordKey;
use crate::state::{LostCreate, Record, State, Status};

/// Looks for the lost creates whose objects no list would show by their token.
pub(super) async fn find_unlisted(
    context: &Context<'_>,
    cloud: &Cloud,
    state: &mut State,
) -> Result<()> {
    for lost in state.lost_creates.clone() {
        let Ok(kind) = kind_of(context.program, &lost.address, &lost.record) else { continue };
        if lost.record.provider != cloud.key || (has_mark(kind) && kind.listed && !kind.revives) {
            continue;
        }
        match candidates(context.retry(cloud), kind, &lost.record, &state.prefix).await {
            Ok(objects) => take_in_found(state, &lost, kind, &objects),
            // What it was to be made in is gone, or there is no way to look.
            Err(failed) if matches!(failed.failure, Failure::Fatal | Failure::Unsupported) => {}
            Err(failed) => {
                let error = failed.error.context("cannot tell what an unfinished run made");
                return Err(context.program.blame(&lost.address, error));
            }
        }
    }
    Ok(())
}

async fn candidates(
    retry: Retry<'_>,
    kind: &'static Kind,
    intent: &Record,
    prefix: &str,
) -> ApiResult<Vec<Object>> {
    if kind.revives {
        retry.find_all(kind, &intent.config.reveal_known()).await
    } else {
        retry.made_by(kind, intent, prefix).await
    }
}

/// Takes in the first of `objects` that is the lost create's.
fn take_in_found(state: &mut State, lost: &LostCreate, kind: &Kind, objects: &[Object]) {
    let is_its_object = |object: &&Object| {
        let is_held = state.records.values().any(|it| it.kind == kind.name && it.id == object.id);
        let is_ours = if has_mark(kind) {
            object.mark.as_ref().is_some_and(|mark| mark.stack == state.prefix)
        } else {
            // Someone else may have taken the name since, but hardly with the same settings.
            let config = &lost.record.config;
            satisfied(kind, &KeyPath::default(), config, Some(&object.config)) != Match::Differs
        };
        is_ours && !is_held && !state.is_retained(kind.name, &object.id)
    };
    if let Some(object) = objects.iter().find(is_its_object) {
        take_in(state, lost, kind, object);
    }
}

fn take_in(state: &mut State, origin: &LostCreate, kind: &Kind, object: &Object) -> RecordKey {
    if let Some(position) = state.lost_creates.iter().position(|lost| lost == origin) {
        state.lost_creates.remove(position);
    }
    let mut record = Record {
        id: object.id.clone(),
        status: Status::Twin,
        supersedes: String::new(),
        ..origin.record.clone()
    };
    if let Some(mark) = object.mark.as_ref().filter(|it| kind.revives && it.token != record.token) {
        record.status = Status::Revived;
        record.later_token = Some(mark.token.clone());
    }
    merge(&mut record, kind, object);
    let key = record.superseded_key(&origin.address);
    state.records.insert(key.clone(), record);
    key
}

/// Takes in each stray that has the token of a create that this state knows.
pub(super) fn take_in_listed(state: &mut State, observed: &mut Observed) {
    keep_unheld(state, &mut observed.strays);
    for stray in std::mem::take(&mut observed.strays) {
        match origin(state, &stray) {
            Some(origin) => {
                let key = take_in(state, &origin, stray.kind, &stray.object);
                observed.objects.insert(key, stray.object);
            }
            None => observed.strays.push(stray),
        }
    }
}

/// The create that made a stray, if state knows it.
fn origin(state: &State, stray: &Stray) -> Option<LostCreate> {
    let has_token = |record: &Record| {
        record.kind == stray.kind.name && !record.token.is_empty() && record.token == stray.token()
    };
    let is_revived = |lost: &LostCreate| {
        stray.kind.revives
            && lost.record.kind == stray.kind.name
            && Mark::id_of(&lost.address) == stray.marked_id()
    };
    match state.lost_creates.iter().find(|lost| has_token(&lost.record) || is_revived(lost)) {
        Some(lost) if !lost.is_bare() => Some(lost.clone()),
        Some(bare) => Some(guess(state, &bare.address, &bare.record.token, stray)),
        None => {
            let (key, _) = state.records.iter().find(|(_, record)| has_token(record))?;
            Some(guess(state, &key.address, stray.token(), stray))
        }
    }
}

/// What the create must have been, by the part's current object or else by where the stray was.
fn guess(state: &State, address: &Address, token: &str, stray: &Stray) -> LostCreate {
    let mut record = Record {
        type_name: stray.kind.name.into(),
        provider: Arc::clone(&stray.provider),
        kind: stray.kind.name.to_owned(),
        token: token.to_owned(),
        config: stray.scope.clone().into(),
        ..Record::default()
    };
    if let Some(like) = state.current(address).filter(|like| like.kind == record.kind) {
        record.config.fill_from(&like.config);
        record.type_name = Arc::clone(&like.type_name);
        record.dependencies.clone_from(&like.dependencies);
        record.pins.clone_from(&like.pins);
        (record.protect, record.retain) = (like.protect, like.retain);
    }
    LostCreate { address: address.clone(), record }
}

/// Makes a twin that was seen alive the current object of a part that has none.
pub(super) fn promote_survivors(state: &mut State, observed: &mut Observed) {
    let is_twin = |record: &Record| matches!(record.status, Status::Twin | Status::Revived);
    let twins = state.records.iter().filter(|(key, it)| key.is_superseded() && is_twin(it));
    for key in twins.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
        let current = RecordKey::current(&key.address);
        if !state.records.contains_key(&current)
            && let Some(object) = observed.objects.remove(&key)
            && let Some(mut record) = state.records.remove(&key)
        {
            if record.status == Status::Twin {
                record.status = Status::Creating;
            }
            observed.gone.remove(&current);
            observed.objects.insert(current.clone(), object);
            state.records.insert(current, record);
        }
    }
}

/// Leaves the strays that state neither holds nor has let go of on purpose, once each.
pub(super) fn keep_unheld(state: &State, strays: &mut Vec<Stray>) {
    if strays.is_empty() {
        return;
    }
    strays.sort_by(|a, b| (a.kind.name, &a.object.id).cmp(&(b.kind.name, &b.object.id)));
    strays.dedup_by(|a, b| {
        a.kind.name == b.kind.name && a.object.id == b.object.id && a.token() == b.token()
    });
    // One object can be listed through two providers, or as two kinds.
    let mut held = HashSet::new();
    for record in state.records.values() {
        held.extend([&record.kind, &record.token, record.mark_token()].map(|it| (&*record.id, it)));
    }
    strays.retain(|stray| {
        let (id, kind) = (stray.object.id.as_str(), stray.kind.name);
        !held.contains(&(id, kind))
            && !held.contains(&(id, stray.token()))
            && !state.is_retained(kind, id)
    });
}

/// Stops looking. A marked object that turns up all the same is reported as a stray.
pub(super) fn drop_long_past(state: &mut State) {
    state.lost_creates.retain(|it| {
        it.is_bare() || it.record.is_of_plugin() || !clock::is_long_past(&it.record.created_at)
    });
}

//! Finding out what became of the requests that an earlier run left open.

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::__private::Address;
use kyku::provider::{Health, KeyPath, Kind, Object};
use kyku::{Error, Result};

use super::soundness::has_own_id;
use crate::attributes::{lost_secrets, merge};
use crate::clock;
use crate::cloud::Cloud;
use crate::context::Context;
use crate::keys::{can_land_late, has_mark, scope_of};
use crate::observed::check_owner;
use crate::program::Program;
use crate::record_key::RecordKey;
use crate::state::journal::Intents;
use crate::state::{Record, State, Status};

pub(super) fn kind_of(
    program: &Program,
    address: &Address,
    record: &Record,
) -> Result<&'static Kind> {
    program.kind_of(&RecordKey::current(address), record)
}

pub(super) async fn open_creates(
    context: &Context<'_>,
    cloud: &Cloud,
    state: &mut State,
    intents: &mut Intents,
    warnings: &mut Vec<Error>,
) -> Result<()> {
    let (program, prefix) = (context.program, state.prefix.clone());
    let open = intents.extract_if(.., |_, (_, record)| record.provider == cloud.key);
    let searches = stream::iter(open).map(async |(_, (address, record))| {
        let kind = kind_of(program, &address, &record)?;
        let age = clock::age(&record.created_at).unwrap_or_default();
        let found = context.retry(cloud).search(kind, &record, &prefix, age).await;
        let found = found.map_err(|failed| {
            program.blame(&address, failed.error.context("cannot tell what an unfinished run made"))
        })?;
        Ok::<_, Error>((address, record, kind, found))
    });
    let mut outcomes: Vec<_> =
        searches.buffered(context.settings.parallelism).try_collect().await?;
    outcomes.sort_by(|a, b| a.1.created_at.cmp(&b.1.created_at));
    for (address, mut record, kind, found) in outcomes {
        if let Some(object) = found {
            record.id.clone_from(&object.id);
            merge(&mut record, kind, &object);
            warnings.extend(lost_secrets(kind, &record).map(|it| program.blame(&address, it)));
            take_up(state, &address, record, kind);
        } else if can_land_late(kind) {
            state.note_lost_create(address, record);
        }
    }
    Ok(())
}

/// Records the object of a create that was cut short.
pub(super) fn take_up(state: &mut State, address: &Address, mut record: Record, kind: &Kind) {
    let replaces = std::mem::take(&mut record.supersedes);
    let was_going = |old: &Record| old.status == Status::Deleting || old.id == replaces;
    let scope = scope_of(kind, &record.config);
    let holder = state.records.iter().find(|(key, old)| {
        old.has_id_of(&record)
            && (key.address == *address
                || (has_own_id(kind) && scope_of(kind, &old.config) == scope))
    });
    // Where ids are names, state may hold the id already. Its token proves a marked object to be the
    // new one, and so does the delete of the old. Otherwise it is the one that state knows.
    if let Some((key, old)) = holder {
        if !has_mark(kind) && !was_going(old) {
            return;
        }
        let key = key.clone();
        state.records.remove(&key);
    }
    if state.current(address).is_none_or(was_going) {
        record.status = Status::Creating;
        return state.supersede(address, record);
    }
    // Another run has made this part since, as on another branch. If that object turns out to be
    // gone, this one is promoted.
    record.status = Status::Twin;
    state.records.insert(record.superseded_key(address), record);
}

/// Corrects a record by what its object shows.
pub(super) fn reconcile(
    key: &RecordKey,
    record: &mut Record,
    kind: &Kind,
    object: &Object,
    prefix: &str,
) {
    // The delete never arrived, so nothing forces a replace.
    if record.status == Status::Deleting
        && object.health == Health::Ready
        && clock::is_long_past(&record.updated_at)
    {
        record.status = Status::Ready;
    }
    // A run that this state has missed made the object, or gave it a secret: anywhere, for all we know.
    if let Some(mark) = object.mark.as_ref().filter(|_| has_mark(kind) && !record.adopted)
        && !record.knows_token(mark)
        && !mark.token.is_empty()
        && check_owner(kind, &key.address, record, object, prefix).is_ok()
    {
        record.former_secrets.insert(&KeyPath::default());
        record.later_token = Some(mark.token.clone());
    }
}

//! Finding out what became of the creates that an earlier run left open.

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::__private::Address;
use kyku::provider::{Kind, Object};
use kyku::{Error, Result};

use crate::clock;
use crate::cloud::{Cloud, absorb, has_mark};
use crate::context::Context;
use crate::state::journal::Intents;
use crate::state::{Record, State, Status};

pub(super) async fn open_creates(
    context: &Context<'_>,
    cloud: &Cloud,
    state: &mut State,
    intents: &mut Intents,
    warnings: &mut Vec<Error>,
) -> Result<()> {
    let (open, prefix) = (
        intents.extract_if(.., |_, (_, record)| record.provider == cloud.key),
        state.prefix.clone(),
    );
    let searches = stream::iter(open).map(async |(token, (address, record))| {
        let kind = context.kind_of(&address, &record)?;
        let age = clock::age(&record.created_at).unwrap_or_default();
        let found =
            context.patience(cloud).search(kind, &record.config, [&prefix, &token], age).await;
        let found = found.map_err(|failed| {
            context
                .program
                .blame(&address, failed.error.context("cannot tell what an unfinished run made"))
        })?;
        Ok::<_, Error>((address, record, kind, found))
    });
    let mut outcomes: Vec<_> =
        searches.buffered(context.settings.parallelism).try_collect().await?;
    outcomes.sort_by(|a, b| a.1.created_at.cmp(&b.1.created_at));
    for (address, record, kind, found) in outcomes {
        match found {
            Some(object) => warnings.extend(
                take_up(state, &address, record, kind, &object)
                    .map(|warning| context.program.blame(&address, warning)),
            ),
            None if has_mark(kind) => state.note_lost_create(&address, &record),
            None => {}
        }
    }
    Ok(())
}

/// Records an object whose create was cut short, and says if a secret went with the reply.
fn take_up(
    state: &mut State,
    address: &Address,
    mut record: Record,
    kind: &Kind,
    object: &Object,
) -> Option<Error> {
    record.id.clone_from(&object.id);
    record.status = Status::Creating;
    absorb(&mut record, kind, object);
    let lost = lost_secrets(kind, &record);
    let replaces = std::mem::take(&mut record.supersedes);
    match state.records.get(address) {
        Some(current)
            if current.id == record.id && current.kind == record.kind && current.id != replaces =>
        {
            return None;
        }
        // Another run has made this part since, as on a different branch. Its object is the one in use.
        Some(current) if current.id != replaces => {
            record.status = Status::Twin;
            state.records.insert(record.superseded_address(address), record);
            return None;
        }
        _ => state.supersede(address, record),
    }
    lost
}

/// A warning, if the record lacks a secret that its kind has.
pub fn lost_secrets(kind: &Kind, record: &Record) -> Option<Error> {
    let lost = kind
        .attributes
        .iter()
        .find(|attribute| attribute.secret && !record.attributes.contains_key(attribute.name))?;
    Some(Error::new(format!("its secret `{}` could not be read back: the cloud tells it only when it makes the object", lost.name))
        .help("rotate that secret, or make the resource again with `--replace`"))
}

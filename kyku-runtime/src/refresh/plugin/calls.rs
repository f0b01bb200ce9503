//! The calls that an earlier run left open. Its supervisors let them finish, and kept the replies.

use std::time::Duration;

use kyku::__private::Address;
use kyku::provider::plugin::{Applied, Collected, Held, Ticket};
use kyku::provider::{KeyPath, Kind};
use kyku::{Error, Result};

use crate::cloud::plugins::plugin;
use crate::context::Context;
use crate::data::{Content, Data};
use crate::program::Program;
use crate::record_key::RecordKey;
use crate::shaped::{self, Secrecy};
use crate::state::journal::Intents;
use crate::state::{Record, State, Status};

const POLL: Duration = Duration::from_millis(50);
const TAINTED: &str = "tainted";

/// A ticket as a record holds it.
pub fn open_call(ticket: &Ticket) -> Data {
    let key = Data::secret(Content::Clear(ticket.key.as_str().into()), None);
    let place = Data::Plain(ticket.place.as_str().into());
    Data::Map([("place".to_owned(), place), ("key".to_owned(), key)].into())
}

/// Notes in the open call of a delete that the object is tainted, as it must be again if that fails.
pub fn note_taint(open_call: &mut Data, record: &Record) {
    if record.status == Status::Tainted {
        open_call.set(KeyPath::dotted(TAINTED).segments(), Some(Data::Plain(true.into())));
    }
}

/// With no passphrase its key is empty. That still tells whether the call is over.
fn ticket_of(record: &Record) -> Ticket {
    let text = |name| record.open_call.get(name).and_then(|it| it.clear()?.as_str());
    let [place, key] = ["place", "key"].map(|name| text(name).unwrap_or_default().to_owned());
    Ticket { place, key }
}

/// Waits for each open call, and takes its reply into state.
pub async fn collect_open_calls(
    context: &Context<'_>,
    state: &mut State,
    intents: &mut Intents,
    warnings: &mut Vec<Error>,
) -> Result<()> {
    let program = context.program;
    let open = state.records.iter().filter(|(_, record)| !record.open_call.is_null());
    for (key, record) in open.map(|(key, it)| (key.clone(), it.clone())).collect::<Vec<_>>() {
        let kind = program.kind_of(&key, &record)?;
        let ended = wait_for(context, &key, kind, &record).await?;
        match after_change(kind, record, ended) {
            Some(record) => state.records.insert(key, record),
            None => state.records.remove(&key),
        };
    }
    let mut creates: Vec<_> =
        intents.extract_if(.., |_, (_, record)| record.is_of_plugin()).map(|(_, it)| it).collect();
    creates.sort_by(|a, b| a.1.created_at.cmp(&b.1.created_at));
    for (address, mut record) in creates {
        // Its reply was journaled, over another state than this one.
        if record.open_call.is_null() {
            warnings.extend(take_up(program, state, &address, record));
            continue;
        }
        let key = RecordKey::current(&address);
        let kind = program.kind_of(&key, &record)?;
        let ended = wait_for(context, &key, kind, &record).await?;
        let missing = std::mem::take(&mut record.open_call).missing();
        match (ended, missing) {
            (None, _) => {}
            (Some(_), Some(missing)) => {
                let what = "an earlier run was cut short while making it, and may have finished: this plan cannot read the reply";
                warnings.push(program.blame(&address, missing.error().context(what)));
            }
            (Some(Applied::Answered { object: Some(object), error, .. }), None) => {
                let config = record.config.clone();
                let record = made(kind, record, &config, &object, error.is_some());
                warnings.extend(take_up(program, state, &address, record));
            }
            (Some(Applied::Answered { object: None, .. }), None) => {}
            (Some(Applied::Unanswered(_)), None) => state.note_lost_create(address, record),
        }
    }
    Ok(())
}

/// How the record's open call ended, or `None` if it never reached the provider.
async fn wait_for(
    context: &Context<'_>,
    key: &RecordKey,
    kind: &'static Kind,
    record: &Record,
) -> Result<Option<Applied>> {
    let Some(entry) = context.program.provider(&record.provider) else { return Ok(None) };
    let (plugin, ticket, mut is_told) = (plugin(entry)?, ticket_of(record), false);
    loop {
        let collected = plugin.collect(kind, context.plugins.calls(), &ticket);
        match collected.map_err(|error| context.program.blame_record(key, error))? {
            Collected::NeverSent => return Ok(None),
            Collected::Ended(applied) => return Ok(Some(applied)),
            Collected::Running if is_told => {}
            Collected::Running => {
                context.note(format!("waiting for a change to `{key}` that another run began"));
                is_told = true;
            }
        }
        context.stop.sleep(POLL).await?;
    }
}

/// The record after an update or a delete, unless its object is gone.
fn after_change(kind: &Kind, mut record: Record, ended: Option<Applied>) -> Option<Record> {
    let was_tainted = std::mem::take(&mut record.open_call).get(TAINTED).is_some();
    let was_delete = record.status == Status::Deleting;
    match ended {
        Some(Applied::Answered { object: None, error: None, .. }) if was_delete => return None,
        Some(Applied::Answered { object: Some(object), error: None, .. }) if !was_delete => {
            let config = record.attempts.last().unwrap_or(&record.config).clone();
            let object = Secrecy::new(kind, &record, &config).conceal_held(&object);
            shaped::hold(&mut record, object);
            shaped::set_config(&mut record, config);
            record.status = Status::Ready;
        }
        // No delete is on its way, so the object can still be kept.
        None | Some(Applied::Answered { .. }) if was_delete => {
            record.status = if was_tainted { Status::Tainted } else { Status::Ready };
        }
        // The read that follows tells what is so.
        _ => {}
    }
    Some(record)
}

/// The record of the object that a create made. One that `failed` on the way may be half made.
pub fn made(kind: &Kind, mut record: Record, config: &Data, object: &Held, failed: bool) -> Record {
    let object = Secrecy::new(kind, &record, config).conceal_held(object);
    shaped::hold(&mut record, object);
    record.status = if failed { Status::Tainted } else { Status::Ready };
    record
}

/// Records the object of a create that was cut short. Returns a warning if it has no place.
fn take_up(
    program: &Program,
    state: &mut State,
    address: &Address,
    mut record: Record,
) -> Option<Error> {
    let replaces = std::mem::take(&mut record.supersedes);
    let is_going = |old: &&Record| old.status == Status::Deleting || old.id == replaces;
    let Some(other) = state.current(address).filter(|old| !is_going(old)) else {
        state.supersede(address, record);
        return None;
    };
    // Another run has made this resource since, as on another branch.
    if other.has_id_of(&record) {
        return None;
    }
    // Without ids, the two may be one object, and deleting the second would delete the first.
    if record.id == record.token || other.id == other.token {
        let warning = Error::new(
            "a run that was cut short made it too, and state holds another run's object",
        )
        .help("if there are two now, delete the one that is not in use");
        return Some(program.blame(address, warning));
    }
    record.status = Status::Twin;
    state.records.insert(record.superseded_key(address), record);
    None
}

/// The next step after a create whose outcome nobody knows.
pub fn may_have_been_made(address: &Address) -> String {
    format!(
        "look for the object. If it is there, take it in with `import {address} ID`, or delete it; the next apply makes a new one"
    )
}

/// These objects have no tag to be searched for, so the user is told for as long as it matters.
pub fn warn_of_lost_creates(program: &Program, state: &mut State, warnings: &mut Vec<Error>) {
    for lost in state.lost_creates.iter().filter(|lost| lost.record.is_of_plugin()) {
        let message = format!(
            "a request to create this {} was sent at {} and never answered, so it may have gone through",
            lost.record.kind, lost.record.created_at
        );
        let help = match program.node(&lost.address) {
            Some(_) => may_have_been_made(&lost.address),
            None => "look for the object, and delete it if it is there".to_owned(),
        };
        warnings.push(program.blame(&lost.address, Error::new(message).help(help)));
    }
    state
        .lost_creates
        .retain(|it| !it.record.is_of_plugin() || program.node(&it.address).is_some());
}

//! Creating, updating and deleting an object, and what state keeps when that fails.

use kyku::provider::Kind;
use kyku::provider::plugin::{Applied, Held};
use kyku::{Error, Result};

use super::Work;
use crate::clock;
use crate::crypto::random;
use crate::data::Data;
use crate::driver::outgrown;
use crate::eval::Body;
use crate::plan::Step;
use crate::program::{Node, Program};
use crate::record_key::RecordKey;
use crate::refresh::plugin::{made, may_have_been_made, note_taint, read};
use crate::shaped::{self, Secrecy};
use crate::state::journal::Entry;
use crate::state::{Record, Status};

/// The record of an object that is about to be made.
pub(super) fn new_record(
    program: &Program,
    node: &Node,
    step: &Step,
    body: &Body,
) -> Result<Record> {
    Ok(Record {
        token: random::token()?,
        config: shaped::as_recorded(node.kind, body.config.clone()),
        has_plain_marks: body.has_plain_marks,
        outlines: body.outlines.clone(),
        triggers: body.triggers.clone(),
        memory: Data::Map(Default::default()),
        status: Status::Creating,
        supersedes: step.old.as_ref().map(|old| old.record.id.clone()).unwrap_or_default(),
        created_at: clock::now(),
        updated_at: clock::now(),
        ..program.new_record(node)
    })
}

/// The record with the options and dependencies that are declared now.
pub(super) fn as_declared(program: &Program, node: &Node, record: Record, body: &Body) -> Record {
    let Record { type_name, protect, retain, dependencies, .. } = program.new_record(node);
    Record {
        type_name,
        protect,
        retain,
        dependencies,
        has_plain_marks: body.has_plain_marks,
        outlines: body.outlines.clone(),
        triggers: body.triggers.clone(),
        ..record
    }
}

/// Records that `object` is what `config` asks for.
pub(super) fn settle(kind: &Kind, record: &mut Record, config: &Data, object: &Held) {
    let object = Secrecy::new(kind, record, config).conceal_held(object);
    shaped::hold(record, object);
    shaped::set_config(record, shaped::as_recorded(kind, config.clone()));
    record.status = Status::Ready;
}

impl Work<'_, '_> {
    /// The plan was made with unknown values, and a provider would apply those as nulls. So each
    /// step is validated and planned again.
    async fn validate(&self, config: &Data) -> Result<()> {
        let ((), warnings) = self.session.validate(self.kind, config).await?;
        for warning in warnings.into_iter().filter(|it| !self.job.step.warnings.contains(it)) {
            self.context.warn(self.context.program.blame_record(&self.job.step.key, warning));
        }
        Ok(())
    }

    pub(super) async fn create(&self, mut record: Record, config: &Data) -> Result<()> {
        let (ledger, address) = (self.job.ledger, &self.job.step.key.address);
        self.validate(config).await?;
        let (planned, _) = self.session.plan(self.kind, None, config, &[]).await?;
        let intent =
            |open_call| Entry::Intent(address.clone(), Record { open_call, ..record.clone() });
        let ended = self.call(planned, intent).await?;
        record.supersedes.clear();

        let error = match ended.applied {
            Applied::Answered { object: Some(object), error, .. } => {
                let record = made(self.kind, record, config, &object, error.is_some());
                ledger.note(Entry::Created(address.clone(), record)).await?;
                let help = "the object exists, and may be half made: the next apply replaces it";
                return error.map_or(Ok(()), |error| Err(error.help(help)));
            }
            Applied::Answered { object: None, error, .. } if !ended.was_stopped => {
                ledger.note(Entry::Abandon(record.token)).await?;
                return Err(error.unwrap_or_else(no_object));
            }
            Applied::Answered { error, .. } => error.unwrap_or_else(no_object),
            Applied::Unanswered(error) => error,
        };
        let token = record.token.clone();
        ledger.note(Entry::Lost(address.clone(), record)).await?;
        ledger.note(Entry::Abandon(token)).await?;
        Err(error.context("it may have been made").help(may_have_been_made(address)))
    }

    pub(super) async fn update(
        &self,
        mut record: Record,
        prior: &Held,
        config: &Data,
        ignored: &[String],
    ) -> Result<()> {
        let (ledger, key, kind) = (self.job.ledger, &self.job.step.key, self.kind);
        self.validate(config).await?;
        let (planned, _) = self.session.plan(kind, Some(prior), config, ignored).await?;
        // Sent as an update, a replace would be reported as done, and not be.
        if let Some(path) = planned.replacing.first() {
            return Err(outgrown(path));
        }
        if !planned.is_change {
            let object = shaped::held(&record);
            settle(kind, &mut record, config, &object);
            return ledger.note(Entry::Put(key.clone(), record)).await;
        }

        let attempt = shaped::as_recorded(kind, config.clone());
        record.attempts.retain(|earlier| *earlier != attempt);
        record.attempts.push(attempt);
        (record.status, record.updated_at) = (Status::Updating, clock::now());
        let announce = |open_call| Entry::Put(key.clone(), Record { open_call, ..record.clone() });
        let outcome = match self.call(planned, announce).await?.applied {
            Applied::Answered { object: Some(object), error: None, .. } => {
                settle(kind, &mut record, config, &object);
                Ok(())
            }
            Applied::Answered { object, error, .. } => {
                self.read_after_failure(&mut record, config, object).await;
                Err(error.unwrap_or_else(no_object))
            }
            Applied::Unanswered(error) => Err(error),
        };
        ledger.note(Entry::Put(key.clone(), record)).await?;
        outcome
    }

    /// A failed update can return all that was planned although nothing was done, and a read does not
    /// correct what it cannot see, such as a password. So the old attributes are read first, and the
    /// `returned` ones count only if the object is no longer to be found by those, as after a rename.
    async fn read_after_failure(&self, record: &mut Record, config: &Data, returned: Option<Held>) {
        let mut found = read(&*self.session, self.kind, record).await.map(|(object, _)| object);
        if let (Ok(None), Some(returned)) = (&found, returned) {
            let mut renamed = record.clone();
            shaped::hold(
                &mut renamed,
                Secrecy::new(self.kind, record, config).conceal_held(&returned),
            );
            found = read(&*self.session, self.kind, &renamed).await.map(|(object, _)| object);
        }
        if let Ok(Some(object)) = found {
            shaped::hold(record, object);
        }
    }

    pub(super) async fn delete(
        &self,
        key: &RecordKey,
        record: &Record,
        prior: &Held,
    ) -> Result<()> {
        let (planned, _) = self.session.plan_delete(self.kind, prior).await?;
        let deleting =
            Record { status: Status::Deleting, updated_at: clock::now(), ..record.clone() };
        let announce = |mut open_call: Data| {
            note_taint(&mut open_call, record);
            Entry::Put(key.clone(), Record { open_call, ..deleting.clone() })
        };
        let ended = self.call(planned, announce).await?;
        let (kept, error) = match ended.applied {
            Applied::Answered { object: None, error: None, .. } => return Ok(()),
            Applied::Answered { error, .. } => {
                // Deleting what has gone since the refresh, as with its parent, can fail.
                if let Ok((None, _)) = read(&*self.session, self.kind, record).await {
                    return Ok(());
                }
                let error =
                    error.unwrap_or_else(|| Error::new("its provider says that it is still there"));
                // A refused delete leaves an object that can be kept. One that was cut short may go on.
                (if ended.was_stopped { deleting } else { record.clone() }, error)
            }
            Applied::Unanswered(error) => (deleting, error),
        };
        self.job.ledger.note(Entry::Put(key.clone(), kept)).await?;
        Err(error)
    }
}

fn no_object() -> Error {
    Error::new("its provider returned no object").help("report this to the provider's authors")
}

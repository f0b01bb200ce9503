//! The driver for providers that judge their own changes. In the sandbox it needs no process.

mod call;
mod change;
mod judge;
mod simulate;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use judge::judge_with;
use kyku::__private::ProviderEntry;
use kyku::provider::plugin::{Held, Session, Shape};
use kyku::provider::{Checked, Kind, async_trait};
use kyku::{Error, Result};
use tokio::sync::Semaphore;

use super::{Driver, Job, Proposed, whole};
use crate::context::Context;
use crate::crypto::mask;
use crate::data::Data;
use crate::eval::{Body, Evaluator};
use crate::plan::{Judge, Judgement, Old, Question, StepAction};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::refresh::{Refreshed, plugin};
use crate::shaped;
use crate::state::Record;
use crate::state::journal::Entry;

pub struct Judging<'a> {
    context: &'a Context<'a>,
    refreshed: &'a Refreshed,
    /// The planner asks about a whole layer at once, and a provider may call its cloud to answer.
    questions: Semaphore,
}

/// One step's work on one provider.
struct Work<'a, 'ledger> {
    context: &'a Context<'a>,
    job: &'a Job<'a, 'ledger>,
    session: Rc<dyn Session>,
    kind: &'static Kind,
}

#[async_trait(?Send)]
impl Judge for Judging<'_> {
    async fn judge(&self, question: Question<'_>) -> Result<Judgement> {
        let (context, shape) = (self.context, shape_of(question.kind)?);
        // The provider's answer may quote any of them.
        question.declared.secrets().into_iter().for_each(mask::remember);
        let _turn = self.questions.acquire().await?;
        if let Some(session) = self.refreshed.sessions.get(question.provider) {
            let prior = question.record.map(|record| self.prior(question.key, record));
            return judge_with(&**session, shape, &question, prior.as_ref()).await;
        }
        let mut judgement = judge::unasked(shape, &question);
        if !context.settings.sandbox && question.record.is_none() {
            let entry = self.entry(question.provider)?;
            let session = context.plugins.start(entry, context.events).await?;
            let config = shaped::unknown_if_unreadable(question.declared);
            judgement.warnings = session.validate(question.kind, &config).await?.1;
        }
        Ok(judgement)
    }
}

#[async_trait(?Send)]
impl Driver for Judging<'_> {
    /// The provider has validated and planned the step already, and offers no other check.
    async fn check(&self, _: &Proposed<'_>) -> Result<Checked> {
        Ok(Checked::Passed)
    }

    async fn look_up(&self, job: &Job<'_, '_>, node: &Node, query: Data) -> Result<Record> {
        whole(&query)?;
        let session = if self.context.settings.sandbox {
            None
        } else {
            Some(self.session(job, &self.context.program.owner(node).provider).await?)
        };
        let (found, warnings) =
            plugin::look_up(session.as_deref(), node.kind, shape_of(node.kind)?, query).await?;
        for warning in warnings {
            self.context.warn(self.context.program.blame(&node.address, warning));
        }
        Ok(found)
    }

    async fn create(&self, job: &Job<'_, '_>, node: &Node, body: Body) -> Result<()> {
        whole(&body.config)?;
        let record = change::new_record(self.context.program, node, job.step, &body)?;
        if self.context.settings.sandbox {
            let record = simulate::created(node.kind, shape_of(node.kind)?, record);
            return job.ledger.note(Entry::Created(node.address.clone(), record)).await;
        }
        let session = self.session(job, &record.provider).await?;
        self.work(job, session, node.kind).create(record, &body.config).await
    }

    async fn update(
        &self,
        job: &Job<'_, '_>,
        node: &Node,
        record: Record,
        body: Body,
    ) -> Result<()> {
        whole(&body.config)?;
        let (program, kind, key) = (self.context.program, node.kind, &job.step.key);
        let mut record = change::as_declared(program, node, record, &body);
        if job.step.action != StepAction::Update {
            let object = shaped::held(&record);
            change::settle(kind, &mut record, &body.config, &object);
        } else if self.context.settings.sandbox {
            simulate::update(kind, shape_of(kind)?, &mut record, job.step, &body.config);
        } else {
            let session = self.session(job, &record.provider).await?;
            let prior =
                self.prior_through(&session, key, kind, &record).await?.ok_or_else(|| {
                    Error::new("its provider cannot find it, with the settings that it has now")
                        .help("run `apply` again, to see what that takes")
                })?;
            let ignored = shaped::ignored(&program.owner(node).lifecycle.ignore_changes);
            return self
                .work(job, session, kind)
                .update(record, &prior, &body.config, &ignored)
                .await;
        }
        job.ledger.note(Entry::Put(key.clone(), record)).await
    }

    async fn delete(&self, job: &Job<'_, '_>, key: &RecordKey, old: &Old) -> Result<()> {
        if !self.context.settings.sandbox {
            // By now the settings may lead to another server, which may have an object of this name.
            let session = match self.refreshed.sessions.get(&old.record.provider) {
                Some(earlier) => Rc::clone(earlier),
                None => self.session(job, &old.record.provider).await?,
            };
            let prior = self.prior_through(&session, &job.step.key, old.kind, &old.record).await?;
            if let Some(prior) = prior {
                self.work(job, session, old.kind).delete(key, &old.record, &prior).await?;
            }
        }
        job.ledger.note(Entry::Remove(key.clone())).await
    }
}

impl<'a> Judging<'a> {
    pub fn new(context: &'a Context<'a>, refreshed: &'a Refreshed) -> Self {
        let turns = context.settings.parallelism.min(Semaphore::MAX_PERMITS);
        Self { context, refreshed, questions: Semaphore::new(turns) }
    }

    fn work<'b, 'ledger>(
        &'b self,
        job: &'b Job<'b, 'ledger>,
        session: Rc<dyn Session>,
        kind: &'static Kind,
    ) -> Work<'b, 'ledger> {
        Work { context: self.context, job, session, kind }
    }

    fn entry(&self, key: &str) -> Result<&'a ProviderEntry> {
        let entry = self.context.program.provider(key);
        entry.ok_or_else(|| Error::new(format!("the provider `{key}` is not registered")))
    }

    /// The provider, with its settings as they are now.
    async fn session(&self, job: &Job<'_, '_>, key: &str) -> Result<Rc<dyn Session>> {
        let (context, entry) = (self.context, self.entry(key)?);
        let settings =
            Evaluator::new(context.program, &job.ledger.state.borrow(), &job.known.borrow())
                .telling(mask::remember)
                .value(&entry.settings)?;
        match (whole(&settings), self.refreshed.sessions.get(key)) {
            (Ok(_), _) => context.plugins.configured(entry, &settings, context.events).await,
            (Err(_), Some(earlier)) => Ok(Rc::clone(earlier)),
            (Err(error), None) => Err(error),
        }
    }

    /// The object as the refresh read it.
    fn prior(&self, key: &RecordKey, record: &Record) -> Held {
        self.refreshed.held.get(key).cloned().unwrap_or_else(|| shaped::held(record))
    }

    /// The object as this session sees it. One with other settings has not read it yet.
    async fn prior_through(
        &self,
        session: &Rc<dyn Session>,
        key: &RecordKey,
        kind: &'static Kind,
        record: &Record,
    ) -> Result<Option<Held>> {
        let earlier = self.refreshed.sessions.get(&record.provider);
        if earlier.is_some_and(|earlier| Rc::ptr_eq(earlier, session)) {
            return Ok(Some(self.prior(key, record)));
        }
        Ok(plugin::read(&**session, kind, record).await?.0)
    }
}

fn shape_of(kind: &Kind) -> Result<&'static dyn Shape> {
    kind.shape.ok_or_else(|| Error::new(format!("a {} is judged by its table", kind.name)))
}

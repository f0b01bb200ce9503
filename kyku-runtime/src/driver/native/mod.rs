//! The driver for providers with lifecycle tables and an `Api` of single calls.

mod check;
mod create;
mod delete;
mod routes;
mod update;
mod wait;

use std::rc::Rc;
use std::time::Duration;

use kyku::provider::{ApiResult, Checked, Kind, async_trait};
use kyku::{Error, Result};

use super::{Driver, Job, Proposed, whole};
use crate::clock;
use crate::cloud::{Cloud, Sender, check_account};
use crate::context::Context;
use crate::data::Data;
use crate::eval::{Body, Evaluator};
use crate::plan::{Judge, Judgement, Old, Question, Tables};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::refresh::{Refreshed, look_up};
use crate::state::journal::Entry;
use crate::state::{Ledger, Record};

/// How long past its timeout a step may wait for a call that is in flight.
const GRACE: Duration = Duration::from_secs(120);

pub struct Native<'a> {
    pub context: &'a Context<'a>,
    pub refreshed: &'a Refreshed,
}

/// One step's work on one cloud.
struct Work<'a, 'ledger> {
    context: &'a Context<'a>,
    job: &'a Job<'a, 'ledger>,
    ledger: &'a Ledger<'ledger>,
    sender: Sender<'a>,
    prefix: String,
}

#[async_trait(?Send)]
impl Judge for Native<'_> {
    async fn judge(&self, question: Question<'_>) -> Result<Judgement> {
        Tables.judge(question).await
    }
}

#[async_trait(?Send)]
impl Driver for Native<'_> {
    async fn check(&self, proposed: &Proposed<'_>) -> Result<Checked> {
        let provider = &self.context.program.owner(proposed.node).provider;
        let is_real = self.context.clouds.simulator_for(proposed.node.kind).is_none();
        let Some(cloud) = self.refreshed.connections.get(provider).filter(|_| is_real) else {
            return Ok(Checked::Passed);
        };
        let observed = self.refreshed.observed.objects.get(&proposed.step.key);
        check::check(self.context.retry(cloud), proposed, observed).await.map_err(|it| it.error)
    }

    async fn look_up(&self, job: &Job<'_, '_>, node: &Node, query: Data) -> Result<Record> {
        let provider = &self.context.program.owner(node).provider;
        let cloud = self.cloud(job, provider, node.kind).await?;
        look_up(self.context, &cloud, node, query).await
    }

    async fn create(&self, job: &Job<'_, '_>, node: &Node, body: Body) -> Result<()> {
        let cloud = self.cloud(job, &self.context.program.owner(node).provider, node.kind).await?;
        let (work, timeout) = self.work(job, &cloud, node.kind);
        within(timeout, work.create(node, body)).await
    }

    async fn update(
        &self,
        job: &Job<'_, '_>,
        node: &Node,
        record: Record,
        body: Body,
    ) -> Result<()> {
        let cloud = self.cloud(job, &record.provider, node.kind).await?;
        let (work, timeout) = self.work(job, &cloud, node.kind);
        let seen = self.refreshed.observed.objects.get(&job.step.key);
        within(timeout, work.update(node, record, body, seen)).await
    }

    async fn delete(&self, job: &Job<'_, '_>, key: &RecordKey, old: &Old) -> Result<()> {
        let provider = &old.record.provider;
        // By now the provider's settings may lead to the new cluster.
        let cloud = match self.refreshed.connections.get(provider) {
            Some(earlier) if job.step.relocates() => Rc::clone(earlier),
            _ => self.cloud(job, provider, old.kind).await?,
        };
        let (work, timeout) = self.work(job, &cloud, old.kind);
        within(timeout, work.delete(key, old)).await
    }
}

impl Native<'_> {
    fn work<'a, 'ledger>(
        &'a self,
        job: &'a Job<'a, 'ledger>,
        cloud: &'a Cloud,
        kind: &Kind,
    ) -> (Work<'a, 'ledger>, Duration) {
        let context = self.context;
        let resource = context.program.resource(&job.step.key.address.resource);
        let declared = resource.and_then(|resource| resource.lifecycle.timeout);
        let timeout = declared.unwrap_or_else(|| clock::timeout(kind.timeout));
        let sender = Sender::new(context.retry(cloud).within(timeout), &*context.store);
        let prefix = job.ledger.state.borrow().prefix.clone();
        (Work { context, job, ledger: job.ledger, sender, prefix }, timeout)
    }

    /// The provider's connection, with its settings as they are now.
    async fn cloud(&self, job: &Job<'_, '_>, key: &str, kind: &Kind) -> Result<Rc<Cloud>> {
        let (context, ledger) = (self.context, job.ledger);
        if let Some(simulator) = context.clouds.simulator_for(kind) {
            return Ok(simulator);
        }
        let entry = context
            .program
            .provider(key)
            .ok_or_else(|| Error::new(format!("the provider `{key}` is not registered")))?;
        let settings = Evaluator::new(context.program, &ledger.state.borrow(), &job.known.borrow())
            .value(&entry.settings)?;
        let cloud = match (whole(&settings), self.refreshed.connections.get(key)) {
            (Ok(settings), _) => {
                context.clouds.connect(entry, settings).await.map_err(|it| it.error)?
            }
            (Err(_), Some(earlier)) => Rc::clone(earlier),
            (Err(error), None) => return Err(error),
        };
        let account = cloud.account(context.retry(&cloud)).await.map_err(|it| it.error)?;
        let recorded = ledger.state.borrow().accounts.get(key).cloned();
        if let Some(account) = account.filter(|account| Some(account) != recorded.as_ref()) {
            let has_objects = ledger.state.borrow().uses_provider(key);
            check_account(key, recorded.as_ref().filter(|_| has_objects), Some(&account))?;
            ledger.note(Entry::Account(key.to_owned(), account)).await?;
        }
        Ok(cloud)
    }
}

/// Gives up on a call that is never answered. The journal has announced it, so the next run looks.
async fn within(timeout: Duration, work: impl Future<Output = ApiResult<()>>) -> Result<()> {
    match tokio::time::timeout(timeout.saturating_add(timeout.min(GRACE)), work).await {
        Ok(outcome) => outcome.map_err(|failed| failed.error),
        Err(_) => Err(Error::new(format!(
            "timed out after {}, with a call unanswered",
            humantime::format_duration(timeout)
        ))
        .help("apply again to go on, or give the resource a longer `timeout`")),
    }
}

//! The driver for providers with lifecycle tables and an `Api` of single calls.

mod check;
mod create;
mod delete;
mod routes;
mod stopping;
mod update;
mod wait;
mod watch;

use std::cell::RefCell;
use std::rc::Rc;

use kyku::provider::{Checked, Kind, async_trait};
use kyku::{Error, Result};

use self::stopping::Turns;
use self::watch::Watch;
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

pub struct Native<'a> {
    context: &'a Context<'a>,
    refreshed: &'a Refreshed,
    turns: Turns,
}

impl<'a> Native<'a> {
    pub fn new(context: &'a Context<'a>, refreshed: &'a Refreshed) -> Self {
        Self { context, refreshed, turns: Turns::default() }
    }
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
        let Some(cloud) = self.cloud_to_ask(proposed).await? else { return Ok(Checked::Passed) };
        let observed = self.refreshed.observed.objects.get(&proposed.step.key);
        check::check(self.context.retry(&cloud), proposed, observed).await.map_err(|it| it.error)
    }

    async fn look_up(&self, job: &Job<'_, '_>, node: &Node, query: Data) -> Result<Record> {
        let provider = &self.context.program.owner(node).provider;
        let cloud = self.cloud(job, provider, node.kind).await?;
        let watch = self.watch(job, &cloud, node.kind, &query);
        watch.over(async { Ok(look_up(watch.retry(), node, query.clone()).await?) }).await
    }

    async fn create(&self, job: &Job<'_, '_>, node: &Node, body: Body) -> Result<()> {
        let cloud = self.cloud(job, &self.context.program.owner(node).provider, node.kind).await?;
        let watch = self.watch(job, &cloud, node.kind, &body.config);
        watch.over(self.work(job, &watch).create(node, body.clone())).await
    }

    async fn update(
        &self,
        job: &Job<'_, '_>,
        node: &Node,
        record: Record,
        body: Body,
    ) -> Result<()> {
        let cloud = self.cloud(job, &record.provider, node.kind).await?;
        // The step's time starts with its turn.
        let _turn = self.turns.take(job.step, node, &record).await?;
        let watch = self.watch(job, &cloud, node.kind, &body.config);
        let seen = self.refreshed.observed.objects.get(&job.step.key);
        let outcome =
            watch.over(self.work(job, &watch).update(node, record, body.clone(), seen)).await;
        if job.ledger.state.borrow().current(&node.address).is_some_and(|record| record.stopped) {
            self.turns.note_left_stopped(&job.step.key);
        }
        outcome
    }

    async fn delete(&self, job: &Job<'_, '_>, key: &RecordKey, old: &Old) -> Result<()> {
        let provider = &old.record.provider;
        // By now the provider's settings may lead to the new cluster.
        let cloud = match self.refreshed.connections.get(provider) {
            Some(earlier) if job.step.relocates() => Rc::clone(earlier),
            _ => self.cloud(job, provider, old.kind).await?,
        };
        let watch = self.watch(job, &cloud, old.kind, &old.config);
        watch.over(self.work(job, &watch).delete(key, old)).await
    }
}

impl Native<'_> {
    fn watch<'a>(
        &'a self,
        job: &'a Job<'_, '_>,
        cloud: &'a Cloud,
        kind: &'static Kind,
        config: &'a Data,
    ) -> Watch<'a> {
        let (context, key) = (self.context, &job.step.key);
        let resource = context.program.resource(&key.address.resource);
        let declared = resource.and_then(|resource| resource.lifecycle.timeout);
        let timeout = declared.unwrap_or_else(|| clock::timeout(kind.timeout));
        Watch { context, cloud, key, kind, config, timeout, cause: RefCell::default() }
    }

    fn work<'a, 'ledger>(
        &'a self,
        job: &'a Job<'a, 'ledger>,
        watch: &'a Watch<'a>,
    ) -> Work<'a, 'ledger> {
        let context = self.context;
        let sender = Sender::new(watch.retry(), &*context.store);
        let prefix = job.ledger.state.borrow().prefix.clone();
        Work { context, job, ledger: job.ledger, sender, prefix }
    }

    /// The connection to put a step to. A first plan has made none, and makes one for a dry run.
    async fn cloud_to_ask(&self, proposed: &Proposed<'_>) -> Result<Option<Rc<Cloud>>> {
        let (context, node) = (self.context, proposed.node);
        if context.clouds.simulator_for(node.kind).is_some() {
            return Ok(None);
        }
        let key = &context.program.owner(node).provider;
        if let Some(cloud) = self.refreshed.connections.get(key) {
            return Ok(Some(Rc::clone(cloud)));
        }
        let Some(entry) = context.program.provider(key).filter(|_| node.kind.dry_run) else {
            return Ok(None);
        };
        let known = &self.refreshed.observed.known;
        let settings =
            Evaluator::new(context.program, proposed.state, known).value(&entry.settings)?;
        let settings = settings
            .reveal()
            .ok_or_else(|| Error::new("its provider's settings are not known yet"))?;
        context.clouds.connect(entry, settings).await.map(Some).map_err(|it| it.error)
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

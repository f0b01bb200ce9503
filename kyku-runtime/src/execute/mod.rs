//! Carrying out a plan: each task once those before it are over, and only as it was approved.

mod approved;
mod schedule;

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::time::Instant;

use futures_util::FutureExt;
use kyku::__private::DefaultName;
use kyku::provider::KeyPath;
use kyku::{Error, Result};
pub use schedule::Ending;

use crate::context::Context;
use crate::crypto::{mask, random};
use crate::driver::{Driver, Job, outgrown};
use crate::errors::panic_message;
use crate::eval::{Basis, Body, Evaluator, Known};
use crate::event::{Event, Verb};
use crate::log;
use crate::plan::{Half, Old, Plan, Step, StepAction, Task};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::state::Ledger;
use crate::state::journal::Entry;

pub struct Executed {
    pub errors: Vec<Error>,
    /// How each task ended that the plan showed.
    pub endings: Vec<(RecordKey, Verb, Ending)>,
    /// With what was looked up on the way.
    pub known: Known,
}

/// Does every task that it can.
pub async fn execute(
    context: &Context<'_>,
    plan: &Plan,
    driver: &dyn Driver,
    ledger: &Ledger<'_>,
    known: Known,
) -> Executed {
    let run = Run { context, plan, driver, ledger, known: known.into() };
    let halt = || ledger.failure().or_else(|| context.stop.cause());
    let (endings, errors) =
        schedule::all(plan, context.settings.parallelism, halt, |task| run.task(task)).await;
    let shown = plan.tasks.iter().zip(endings).filter_map(|(task, ending)| {
        let step = &plan.steps[task.step];
        Some((step.key.clone(), verb(step, task.half)?, ending))
    });
    Executed { errors, endings: shown.collect(), known: run.known.take() }
}

/// What the user is told that a task does, if anything.
fn verb(step: &Step, half: Half) -> Option<Verb> {
    match (half, step.action) {
        (Half::Remove, _) if step.forgets() => Some(Verb::Forget),
        (Half::Remove, _) => Some(Verb::Delete),
        (Half::Forward, StepAction::Update) if step.differences.is_empty() => Some(Verb::Await),
        (Half::Forward, StepAction::Update) => Some(Verb::Update),
        (Half::Forward, action) if action.creates() => Some(Verb::Create),
        (Half::Forward | Half::Gate | Half::Barrier, _) => None,
    }
}

struct Run<'a, 'ledger> {
    context: &'a Context<'a>,
    plan: &'a Plan,
    driver: &'a dyn Driver,
    ledger: &'a Ledger<'ledger>,
    known: RefCell<Known>,
}

impl Run<'_, '_> {
    async fn task(&self, task: &Task) -> Result<()> {
        let (step, events) = (&self.plan.steps[task.step], self.context.events);
        let (verb, started) = (verb(step, task.half), Instant::now());
        if let Some(verb) = verb {
            events(Event::Started(&step.key, verb));
        }
        // A panic in a provider fails its own step, and no other.
        let work = log::about(&step.key.address, self.work(step, task.half));
        let outcome = AssertUnwindSafe(work).catch_unwind().await;
        let outcome = outcome.unwrap_or_else(|panic| {
            Err(Error::new(format!("its provider panicked: {}", panic_message(&*panic)))
                .help("report this to the provider's authors"))
        });
        if outcome.is_err() {
            events(Event::Failed(&step.key));
        } else if let Some(verb) = verb {
            events(Event::Finished(&step.key, verb, started.elapsed()));
        }
        outcome.map_err(|error| self.context.program.blame_record(&step.key, error))
    }

    async fn work(&self, step: &Step, half: Half) -> Result<()> {
        let job = Job { step, ledger: self.ledger, known: &self.known };
        match (half, step.node(self.context.program), &step.old) {
            (Half::Forward, Some(node), _) => self.forward(&job, node).await,
            (Half::Remove, _, Some(old)) => self.remove(&job, old).await,
            _ => Ok(()),
        }
    }

    async fn forward(&self, job: &Job<'_, '_>, node: &Node) -> Result<()> {
        let step = job.step;
        if step.action == StepAction::LookUp {
            let found = self.driver.look_up(job, node, self.body(node, Basis::New)?.config).await?;
            self.known.borrow_mut().lookups.insert(node.address.clone(), found);
            return Ok(());
        }
        let record = self.ledger.state.borrow().records.get(&step.key).cloned();
        let basis = match (&step.old, &record) {
            (Some(old), _) if step.action == StepAction::ReplaceBeside => {
                Basis::Beside(&old.record)
            }
            (Some(old), _) => Basis::Replacing(&old.record),
            (None, Some(record)) => Basis::Existing(record),
            (None, None) => Basis::New,
        };
        let body = self.body(node, basis)?;
        if let Some(path) = approved::departure(&KeyPath::default(), &step.body, &body.config) {
            return Err(outgrown(&path));
        }
        if step.action.creates() {
            return self.driver.create(job, node, body).await;
        }
        let mut record = record.ok_or_else(|| outgrown(&KeyPath::default()))?;
        if step.is_edit() && self.context.program.is_watched(&node.address.resource) {
            record.revision = record.revision.wrapping_add(1);
        }
        self.driver.update(job, node, record, body).await
    }

    async fn remove(&self, job: &Job<'_, '_>, old: &Old) -> Result<()> {
        let address = &job.step.key.address;
        let key = match job.step.action {
            StepAction::ReplaceBeside => old.record.superseded_key(address),
            _ => job.step.key.clone(),
        };
        let (is_stored, is_its_successor) = {
            let state = self.ledger.state.borrow();
            let successor = state.current(address).filter(|_| key.is_superseded());
            (
                state.records.contains_key(&key),
                successor.is_some_and(|it| it.has_id_of(&old.record)),
            )
        };
        if !is_stored {
            Ok(())
        } else if is_its_successor {
            // Where ids are names, the successor can be the very same object.
            self.ledger.note(Entry::Remove(key)).await
        } else if old.forgotten {
            self.ledger.note(Entry::Retain(key)).await
        } else {
            self.driver.delete(job, &key, old).await
        }
    }

    fn body(&self, node: &Node, basis: Basis<'_>) -> Result<Body> {
        let suffix = random::suffix(DefaultName::SUFFIX_CHARS)?;
        let (state, known) = (self.ledger.state.borrow(), self.known.borrow());
        let evaluator = Evaluator::new(self.context.program, &state, &known);
        evaluator.with_suffix(&suffix).telling(mask::remember).body(node, basis)
    }
}

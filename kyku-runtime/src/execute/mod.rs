//! Carrying out a plan.

mod create;
mod delete;
mod ledger;
mod schedule;
mod update;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use kyku::__private::Address;
use kyku::provider::{ApiResult, Health, KeyPath, Kind, Object, Step as Progress, Target};
use kyku::{Error, Result};
pub use ledger::Ledger;
pub use update::retag;

use crate::clock::{self, Backoff};
use crate::cloud::{Cloud, Patience, check_account};
use crate::context::Context;
use crate::data::Data;
use crate::eval::{Body, Choice, Known, World};
use crate::event::{Event, Verb};
use crate::plan::{Action, Half, Plan, Step, Task};
use crate::program::Node;
use crate::refresh::{Survey, look_up};
use crate::state::journal::Entry;
use crate::state::{Pins, Record};

/// How long past its timeout a step may wait for a call that is in flight.
const GRACE: Duration = Duration::from_secs(120);

pub struct Run<'a> {
    context: &'a Context<'a>,
    plan: &'a Plan,
    survey: &'a Survey,
    ledger: &'a Ledger<'a>,
    known: RefCell<Known>,
    /// For each step that gets rid of an object, where its record is by then.
    old_addresses: Vec<Address>,
}

/// Does every task that it can, and returns what failed and what was looked up.
pub async fn execute(
    context: &Context<'_>,
    plan: &Plan,
    survey: &Survey,
    ledger: &Ledger<'_>,
) -> (Vec<Error>, Known) {
    let old_address = |step: &Step| match ledger.state.borrow().records.get(&step.address) {
        Some(record) if step.action == Action::ReplaceBeside => {
            record.superseded_address(&step.address)
        }
        _ => step.address.clone(),
    };
    let old_addresses = plan.steps.iter().map(old_address).collect();
    let run =
        Run { context, plan, survey, ledger, known: survey.known.clone().into(), old_addresses };
    (schedule::all(&run).await, run.known.take())
}

impl Run<'_> {
    async fn task(&self, task: &Task) -> Result<()> {
        let step = &self.plan.steps[task.step];
        let node = step.node.and_then(|node| self.context.program.nodes.get(node));
        let kind = if task.half == Half::Remove {
            step.old.as_ref().map(|old| old.kind)
        } else {
            node.map(|node| node.kind)
        };
        let Some(kind) = kind else { return Ok(()) };
        let declared = self
            .context
            .program
            .resource(&step.address.resource)
            .and_then(|resource| resource.lifecycle.timeout);
        let timeout = declared.unwrap_or_else(|| clock::timeout(kind.timeout));
        let verb = match (task.half, step.action) {
            (Half::Remove, _) if step.old.as_ref().is_some_and(|old| old.forgotten) => {
                Some(Verb::Forget)
            }
            (Half::Remove, _) => Some(Verb::Delete),
            (_, Action::Update) if step.differences.is_empty() => Some(Verb::Await),
            (_, Action::Update) => Some(Verb::Update),
            (_, action) => action.creates().then_some(Verb::Create),
        };
        let work = async {
            match (task.half, step.action, node, &step.old) {
                (Half::Remove, _, _, Some(old)) => {
                    self.delete(step, old, &self.old_addresses[task.step], timeout).await
                }
                (_, Action::LookUp, Some(node), _) => self.look_up(node).await,
                (_, action, Some(node), _) if action.creates() => {
                    self.create(step, node, timeout).await
                }
                (_, _, Some(node), _) => self.update(step, node, timeout).await,
                _ => Ok(()),
            }
        };
        let (started, events) = (Instant::now(), self.context.events);
        verb.into_iter().for_each(|verb| events(Event::Started(&step.address, verb)));
        let outcome = match tokio::time::timeout(
            timeout.saturating_add(timeout.min(GRACE)),
            schedule::caught(work),
        )
        .await
        {
            Ok(outcome) => outcome.map_err(|failed| failed.error),
            Err(_) => Err(Error::new(format!(
                "timed out after {}, with a call unanswered",
                humantime::format_duration(timeout)
            ))
            .help("apply again to go on, or give the resource a longer `timeout`")),
        };
        match (&outcome, verb) {
            (Ok(()), Some(verb)) => events(Event::Finished(&step.address, verb, started.elapsed())),
            (Ok(()), None) => {}
            (Err(_), _) => events(Event::Failed(&step.address)),
        }
        outcome.map_err(|error| self.context.program.blame(&step.address, error))
    }

    async fn look_up(&self, node: &Node) -> ApiResult<()> {
        let query = self.body(node, &Pins::new(), false)?.config;
        let cloud = self.cloud(&self.context.program.owner(node).provider, node.kind).await?;
        let found = look_up(self.context, &cloud, node, query).await?;
        self.known.borrow_mut().lookups.insert(node.address.clone(), found);
        Ok(())
    }

    fn body(&self, node: &Node, kept: &Pins, beside_old: bool) -> Result<Body> {
        World::new(self.context.program, &self.ledger.state.borrow(), &self.known.borrow()).body(
            node,
            kept,
            Choice::applied(beside_old),
        )
    }

    /// The request for a step, which must be what the plan showed.
    fn approved_body(&self, step: &Step, node: &Node, kept: &Pins) -> Result<Body> {
        let body = self.body(node, kept, step.action == Action::ReplaceBeside)?;
        match departure(&KeyPath::default(), &step.body, &body.config) {
            Some(path) => Err(outgrown(&path)),
            None => Ok(body),
        }
    }

    fn record(&self, address: &Address) -> Option<Record> {
        self.ledger.state.borrow().records.get(address).cloned()
    }

    fn prefix(&self) -> String {
        self.ledger.state.borrow().prefix.clone()
    }

    /// The provider's connection, with its settings as they are now.
    async fn cloud(&self, key: &str, kind: &Kind) -> ApiResult<Rc<Cloud>> {
        if let Some(simulator) = self.context.clouds.simulator_for(kind) {
            return Ok(simulator);
        }
        let entry = self
            .context
            .program
            .provider(key)
            .ok_or_else(|| Error::new(format!("the provider `{key}` is not registered")))?;
        let settings =
            World::new(self.context.program, &self.ledger.state.borrow(), &self.known.borrow())
                .value(&entry.settings)?;
        let cloud = match (settings.reveal(), self.survey.connections.get(key)) {
            (Some(settings), _) => self.context.clouds.connect(entry, settings).await?,
            (None, Some(earlier)) => Rc::clone(earlier),
            (None, None) => {
                return Err(whole(&settings)
                    .err()
                    .unwrap_or_else(|| outgrown(&KeyPath::default()))
                    .into());
            }
        };
        let account = cloud.account(self.context.patience(&cloud)).await?;
        let recorded = self.ledger.state.borrow().accounts.get(key).cloned();
        if let Some(account) = account.filter(|account| Some(account) != recorded.as_ref()) {
            let has_objects =
                self.ledger.state.borrow().records.values().any(|record| &*record.provider == key);
            check_account(key, recorded.as_ref().filter(|_| has_objects), Some(&account))?;
            self.ledger.note(Entry::Account(key.to_owned(), account)).await?;
        }
        Ok(cloud)
    }
}

/// The JSON of a value that must be fully known by now.
fn whole(data: &Data) -> Result<kyku::Json> {
    data.reveal().ok_or_else(|| match data.lack() {
        Some(lack) => lack.error(),
        None => Error::new("it needs the output of something that does not exist")
            .help("apply without `--target` and `--exclude`"),
    })
}

fn outgrown(path: &KeyPath) -> Error {
    Error::new(format!(
        "`{path}` is no longer as it was in the approved plan, so this step was not taken"
    ))
    .help("run `apply` again, to see the change")
}

/// The first place where `actual` is not what the plan knew.
fn departure(path: &KeyPath, planned: &Data, actual: &Data) -> Option<KeyPath> {
    match (planned, actual) {
        (Data::Unknown { .. }, _) => None,
        (Data::Map(planned), Data::Map(actual)) => {
            let added =
                actual.keys().find(|key| !planned.contains_key(*key)).map(|key| path.key(key));
            added.or_else(|| {
                planned.iter().find_map(|(key, value)| {
                    departure(&path.key(key), value, actual.get(key).unwrap_or(&Data::default()))
                })
            })
        }
        (Data::List(planned), Data::List(actual)) if planned.len() == actual.len() => {
            planned.iter().zip(actual).enumerate().find_map(|(index, (planned, actual))| {
                departure(&path.index(index), planned, actual)
            })
        }
        _ => (planned.reveal() != actual.reveal()).then(|| path.clone()),
    }
}

/// Waits for the operation that a call started, and returns the object if the reply held it.
async fn finish(patience: Patience<'_>, progress: Progress) -> ApiResult<Option<Object>> {
    match progress {
        Progress::Done(object) => Ok(object),
        Progress::Pending(operation) | Progress::Again(Some(operation)) => {
            patience.finish(&operation).await.map(|()| None)
        }
        _ => Ok(None),
    }
}

/// Reads the object until it is ready. Within its kind's lag, it must also be `current`.
async fn until_ready(
    patience: Patience<'_>,
    target: &Target<'_>,
    mut seen: Option<Object>,
    current: impl Fn(&Object) -> bool,
) -> ApiResult<Object> {
    let (started, mut backoff) = (Instant::now(), Backoff::polls());
    loop {
        let is_from_reply = seen.is_some();
        let object = match seen.take() {
            Some(object) => object,
            None => patience
                .read_settled(target, started.elapsed())
                .await?
                .ok_or_else(|| vanished(target))?,
        };
        match &object.health {
            Health::Failed(why) => {
                return Err(Error::new(format!("it failed: {why}"))
                    .help("mend the cause, and apply again")
                    .into());
            }
            Health::Pending(what) => {
                patience.pause(&mut backoff, &format!("it is not ready: {what}")).await?
            }
            _ if is_from_reply
                || current(&object)
                || started.elapsed() >= clock::scaled(target.kind.settle) =>
            {
                return Ok(object);
            }
            _ => patience.pause(&mut backoff, "the cloud does not show the change yet").await?,
        }
    }
}

fn vanished(target: &Target<'_>) -> Error {
    Error::new(format!("the {} {} is gone", target.kind.name, target.id))
        .help("apply again, to make it anew")
}

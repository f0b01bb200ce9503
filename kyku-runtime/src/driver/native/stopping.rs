//! Stopping a machine for a change, and starting it again.
//!
//! State says that Kyku stopped it before it is asked to. So whenever a run ends, the next one
//! knows to start it, and a machine that its owner stopped is left so.

use std::cell::RefCell;

use kyku::provider::{ApiResult, Health, Mark, Object, Stopping, Target, Update};
use kyku::{Error, Json, Result};
use tokio::sync::{Mutex, MutexGuard};

use super::Work;
use super::wait::until_ready;
use crate::attributes::merge;
use crate::clock::Backoff;
use crate::cloud::{Sender, vanished};
use crate::diff::Effect;
use crate::plan::Step;
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::state::Record;

/// Lets one machine be down at a time.
#[derive(Default)]
pub(super) struct Turns {
    turn: Mutex<()>,
    /// The machine that this run stopped, and could not start again.
    left_stopped: RefCell<Option<RecordKey>>,
}

impl Turns {
    /// Waits for the step's turn, if it may stop its machine.
    pub async fn take(
        &self,
        step: &Step,
        node: &Node,
        record: &Record,
    ) -> Result<Option<MutexGuard<'_, ()>>> {
        let routes = node.kind.stopping.map_or(&[][..], |it| it.routes);
        let needs_stop =
            |effect: &Effect| matches!(effect, Effect::Update(route) if routes.contains(route));
        if !record.stopped && !step.differences.iter().any(|it| needs_stop(&it.effect)) {
            return Ok(None);
        }
        let turn = self.turn.lock().await;
        match &*self.left_stopped.borrow() {
            Some(other) if !record.stopped => Err(Error::new(format!(
                "it was not stopped, as `{other}` is not running again yet"
            ))
            .help("mend that machine, and apply again")),
            _ => Ok(Some(turn)),
        }
    }

    pub fn note_left_stopped(&self, key: &RecordKey) {
        self.left_stopped.replace(Some(key.clone()));
    }
}

/// The machine of one step.
pub(super) struct Machine<'a> {
    pub node: &'a Node,
    pub stopping: Stopping,
    pub config: &'a Json,
}

impl Work<'_, '_> {
    pub(super) async fn stop(
        &self,
        machine: &Machine<'_>,
        record: &mut Record,
        observed: &mut Object,
    ) -> ApiResult<()> {
        if (machine.stopping.is_stopped)(observed) {
            return Ok(());
        }
        // The table's verdict rests on the same key. This holds even if a table is wrong.
        if !Stopping::is_allowed(machine.config) {
            return Err(Error::new("the change needs the machine stopped, and it is running")
                .help("set `allow_stop: true`, or stop it yourself")
                .into());
        }
        let was_noted = std::mem::replace(&mut record.stopped, true);
        self.sender.check_lock().await?;
        self.put(machine.node, record.clone()).await?;
        let sender = self.sender.afresh();
        let outcome = self.switch(&sender, machine, Stopping::STOP, record, observed).await;
        if outcome.is_err() && sender.has_changed_nothing() && !was_noted {
            record.stopped = false;
            self.put(machine.node, record.clone()).await?;
        }
        outcome
    }

    /// Starts the machine, if Kyku stopped it.
    pub(super) async fn start(
        &self,
        machine: &Machine<'_>,
        record: &mut Record,
        observed: &mut Object,
    ) -> ApiResult<()> {
        if !record.stopped {
            return Ok(());
        }
        let target = Target::new(machine.node.kind, &record.id, machine.config);
        *observed = until_ready(self.sender.retry, &target, None, |_| true).await?;
        if (machine.stopping.is_stopped)(observed) {
            self.switch(&self.sender.afresh(), machine, Stopping::START, record, observed).await?;
        }
        merge(record, machine.node.kind, observed);
        record.stopped = false;
        Ok(self.put(machine.node, record.clone()).await?)
    }

    /// Sends the route that stops or starts it, and waits until it has.
    async fn switch(
        &self,
        sender: &Sender<'_>,
        machine: &Machine<'_>,
        route: &'static str,
        record: &Record,
        observed: &mut Object,
    ) -> ApiResult<()> {
        let retry = sender.retry;
        let target = Target::new(machine.node.kind, &record.id, machine.config);
        let mark = Mark::new(&self.prefix, &machine.node.address, record.mark_token());
        let is_stop = route == Stopping::STOP;
        let has_switched = |object: &Object| {
            object.health == Health::Ready && (machine.stopping.is_stopped)(object) == is_stop
        };
        let call = async |object: &Object| {
            let update = Update::new(target, route, &[], machine.config, object, &mark);
            retry.cloud.api.update(&update).await
        };
        let reply = sender.until_taken(&target, observed.clone(), call, has_switched).await?;
        retry.finish(reply.ok_or_else(|| vanished(&target))?).await?;

        let state = if is_stop {
            "the machine has not shut down yet"
        } else {
            "the machine has not started yet"
        };
        let mut backoff = Backoff::polls();
        loop {
            *observed = until_ready(retry, &target, None, |_| true).await?;
            if has_switched(observed) {
                return Ok(());
            }
            retry.pause(&mut backoff, state).await?;
        }
    }
}

//! Changing an object in place, one route at a time.

use kyku::Result;
use kyku::provider::{ApiResult, Failure, Health, KeyPath, Mark, Marking, Object, Target, Update};

use super::routes::{Route, routes};
use super::stopping::Machine;
use super::wait::until_ready;
use super::{Work, whole};
use crate::attributes::merge;
use crate::clock;
use crate::cloud::vanished;
use crate::crypto::random;
use crate::data::Data;
use crate::diff::{Diff, Difference, Effect, Sides, diff};
use crate::driver::outgrown;
use crate::eval::Body;
use crate::keys::{outside_lists, overlaps};
use crate::observed::check_owner;
use crate::plan::{Reason, StepAction};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::state::journal::Entry;
use crate::state::{Record, SecretPaths, Status};

impl Work<'_, '_> {
    /// `seen` is the object as the refresh saw it.
    pub(super) async fn update(
        &self,
        node: &Node,
        mut record: Record,
        body: Body,
        seen: Option<&Object>,
    ) -> ApiResult<()> {
        let (step, kind, retry) = (self.job.step, node.kind, self.sender.retry);
        let is_sent = step.action == StepAction::Update;
        let mut config = record.possible_config(kind);
        config.fill_from(&body.config);
        let (config, id) = (config.reveal_known(), record.id.clone());
        let attributes = record.plain_attributes();
        let target = Target::new(kind, &id, &config).with_attributes(&attributes);
        let mut observed = match seen {
            Some(seen) if !is_sent => seen.clone(),
            _ => retry.read(&target).await?.ok_or_else(|| vanished(&target))?,
        };
        if !retry.cloud.is_simulated {
            match check_owner(kind, &node.address, &record, &observed, &self.prefix) {
                Ok(()) => observed = self.mark(node, &mut record, &body, &target, observed).await?,
                Err(error) if is_sent => return Err(error.into()),
                Err(_) => {}
            }
        }
        merge(&mut record, kind, &observed);
        let is_awaited = matches!(step.reason, Some(Reason::NotReadyYet(_) | Reason::Repair(_)));
        if (record.stopped || is_awaited && step.differences.is_empty())
            && matches!(observed.health, Health::Pending(_))
        {
            observed = until_ready(retry, &target, None, |_| true).await?;
            merge(&mut record, kind, &observed);
        }
        self.change(node, record, body, observed, &step.differences).await
    }

    /// Brings the object's mark up to date: its id after a move, and its token before it gains a secret.
    async fn mark(
        &self,
        node: &Node,
        record: &mut Record,
        body: &Body,
        target: &Target<'_>,
        observed: Object,
    ) -> ApiResult<Object> {
        let Some(old) = observed.mark.clone().filter(|_| node.kind.marking == Marking::Tags) else {
            return Ok(observed);
        };
        let gained = SecretPaths::of(&body.config).outside(&record.secret_paths());
        if !gained.is_empty() && old.token == record.mark_token() {
            record.later_token = Some(random::token()?);
            self.put(node, record.clone()).await?;
        }
        let mark = Mark::new(&self.prefix, &node.address, record.mark_token());
        if old == mark {
            return Ok(observed);
        }
        match self.sender.retag(target, observed.clone(), &mark).await {
            // A provider need not be able to rewrite a mark. Only a move depends on that.
            Err(failed)
                if failed.failure == Failure::Fatal
                    && old.id == mark.id
                    && self.context.stop.cause().is_none() =>
            {
                record.later_token = Some(old.token);
                let what = "it cannot be marked as holding a secret, which a plan from an older commit may then print";
                self.context
                    .warn(self.context.program.blame(&node.address, failed.error.context(what)));
                Ok(observed)
            }
            outcome => outcome,
        }
    }

    /// Brings the object to `body`. Of what it finds to do, it does what was `approved`, and what a
    /// create has yet to send.
    pub(super) async fn change(
        &self,
        node: &Node,
        mut record: Record,
        body: Body,
        mut observed: Object,
        approved: &[Difference],
    ) -> ApiResult<()> {
        let (kind, owner) = (node.kind, self.context.program.owner(node));
        let found = diff(&Sides {
            kind,
            declared: &body.config,
            record: &record,
            observed: Some(&observed).filter(|_| !self.sender.retry.cloud.is_simulated),
            ignore_changes: &owner.lifecycle.ignore_changes,
        });
        let found = within_plan(found, approved, record.status == Status::Creating)?;
        let (recorded, sent) = (found.recorded(&body.config), found.sent(&body.config));
        let repair = kind.repair.filter(|_| matches!(observed.health, Health::Failed(_)));
        let routes = routes(kind, &found.differences, repair);
        let held = record.secret_paths();
        if !routes.is_empty() || record.config != recorded {
            record.updated_at = clock::now();
        }
        let change = Change { node, routes: &routes, sent: &sent, recorded: &recorded };
        self.send_change(&change, &mut record, &mut observed).await?;
        let record = Record {
            type_name: owner.info.name.into(),
            protect: owner.lifecycle.protect,
            retain: owner.lifecycle.retain,
            former_secrets: held.outside(&SecretPaths::of(&recorded)),
            config: recorded,
            attempts: Vec::new(),
            imported: false,
            has_plain_marks: body.has_plain_marks,
            pins: body.pins,
            outlines: body.outlines,
            triggers: body.triggers,
            dependencies: node.needs.parts.clone(),
            stage: self.context.program.part(node).stage,
            status: Status::Ready,
            ..record
        };
        Ok(self.put(node, record).await?)
    }

    /// Sends the routes, with the machine stopped if one of them needs that.
    async fn send_change(
        &self,
        change: &Change<'_>,
        record: &mut Record,
        observed: &mut Object,
    ) -> ApiResult<()> {
        let Change { node, routes, sent, .. } = *change;
        let Some(stopping) = node.kind.stopping.filter(|_| !self.sender.retry.cloud.is_simulated)
        else {
            return self.send_routes(change, record, observed).await;
        };
        let machine = Machine { node, stopping, config: &sent.reveal_known() };
        if routes.iter().any(|route| stopping.routes.contains(&route.name)) {
            self.stop(&machine, record, observed).await?;
        }
        let Err(failed) = self.send_routes(change, record, observed).await else {
            return self.start(&machine, record, observed).await;
        };
        // It runs again as it was. If that fails too, state still says that it is to be started.
        let stored = self.ledger.state.borrow().current(&node.address).cloned();
        if let Some(mut stored) = stored
            && let Err(unstarted) = self.start(&machine, &mut stored, observed).await
        {
            let warning = unstarted.error.context("it is left stopped until the next apply");
            self.context.warn(self.context.program.blame(&node.address, warning));
        }
        Err(failed)
    }

    async fn send_routes(
        &self,
        change: &Change<'_>,
        record: &mut Record,
        observed: &mut Object,
    ) -> ApiResult<()> {
        let Change { node, routes, sent, recorded } = *change;
        if routes.is_empty() {
            return Ok(());
        }
        let (kind, retry) = (node.kind, self.sender.retry);
        let (config, previous) = (whole(sent)?, previous(change, record).reveal_known());
        let (id, attributes) = (record.id.clone(), record.plain_attributes());
        let target = Target::new(kind, &id, &config).with_attributes(&attributes);
        let mark = Mark::new(&self.prefix, &node.address, record.mark_token());

        // Should the run end now and the edit be undone, the next one must know what was sent.
        let untouched = self.ledger.state.borrow().current(&node.address).cloned();
        record.former_secrets = record.secret_paths();
        if !record.attempts.contains(recorded) {
            record.attempts.push(recorded.clone());
        }
        if record.status != Status::Creating {
            record.status = Status::Updating;
        }
        self.sender.check_lock().await?;
        self.put(node, record.clone()).await?;

        let sender = self.sender.afresh();
        for (position, route) in routes.iter().enumerate() {
            let call = async |object: &Object| {
                let update =
                    Update::new(target, route.name, &route.changed, &previous, object, &mark);
                retry.cloud.api.update(&update).await
            };
            let shows = |object: &Object| route.is_shown_by(kind, sent, object);
            let reply = match sender.until_taken(&target, observed.clone(), call, shows).await {
                Ok(reply) => reply.ok_or_else(|| vanished(&target))?,
                Err(failed) => {
                    if let Some(untouched) = untouched.filter(|_| sender.has_changed_nothing()) {
                        self.put(node, untouched).await?;
                    }
                    return Err(failed);
                }
            };
            let seen = retry.finish(reply).await?;
            let later = routes.get(position + 1..).unwrap_or_default();
            note_sent(&mut record.config, recorded, route, later);
            if let Some(object) = &seen {
                merge(record, kind, object);
            }
            // State says what was sent before a wait, which may be long and may fail.
            if !later.is_empty() || seen.as_ref().is_none_or(|it| it.health != Health::Ready) {
                self.put(node, record.clone()).await?;
            }
            let is_current = |object: &Object| route.may_be_shown_by(kind, sent, object);
            *observed = until_ready(retry, &target, seen, is_current).await?;
            merge(record, kind, observed);
        }
        Ok(())
    }

    pub(super) async fn put(&self, node: &Node, record: Record) -> Result<()> {
        self.ledger.note(Entry::Put(RecordKey::current(&node.address), record)).await
    }
}

#[derive(Clone, Copy)]
struct Change<'a> {
    node: &'a Node,
    routes: &'a [Route],
    /// What the calls carry.
    sent: &'a Data,
    /// What state holds afterwards.
    recorded: &'a Data,
}

/// The diff less the drift that has come since the plan, or a refusal if it holds more than that.
fn within_plan(mut found: Diff, approved: &[Difference], is_new: bool) -> Result<Diff> {
    let is_approved = |path: &KeyPath| {
        approved.iter().any(|it| it.effect != Effect::Record && overlaps(&it.path, path))
    };
    found.differences.retain(|it| !it.drift || is_approved(&it.path));
    if let Some(refusal) = found.refusals.pop() {
        return Err(refusal);
    }
    let excess = found.differences.iter().find(|it| match it.effect {
        Effect::Record => false,
        Effect::Update(_) => !is_new && !is_approved(&it.path),
        Effect::Replace => true,
    });
    match excess {
        Some(excess) => Err(outgrown(&excess.path)),
        None => Ok(found),
    }
}

/// What the object may have now. Where an edit is undone, that is what the unfinished update sent.
fn previous(change: &Change<'_>, record: &Record) -> Data {
    let mut previous = record.possible_config(change.node.kind);
    for path in change.routes.iter().flat_map(|route| &route.changed) {
        let wanted = change.recorded.at(path);
        let attempted = record.attempts.iter().filter_map(|it| it.at(path));
        if previous.at(path) == wanted
            && let Some(value) = attempted.rev().find(|it| it.is_leaf() && Some(*it) != wanted)
        {
            previous.set(path.segments(), Some(value.clone()));
        }
    }
    previous
}

/// Takes what the route has sent into `config`, but for a list that a `later` route changes too.
fn note_sent(config: &mut Data, recorded: &Data, route: &Route, later: &[Route]) {
    let unsent: Vec<_> = later.iter().flat_map(|it| &it.changed).map(outside_lists).collect();
    for path in route.changed.iter().map(outside_lists).filter(|path| !unsent.contains(path)) {
        config.set(path.segments(), recorded.at(&path).cloned());
    }
}

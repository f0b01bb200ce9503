//! Changing an object in place, one route at a time.

use std::time::Duration;

use kyku::provider::{
    ApiResult, Failure, Health, KeyPath, Kind, Mark, Marking, Object, OnChange, Segment,
    Step as Progress, Target, Update,
};

use super::{Run, finish, outgrown, until_ready, vanished, whole};
use crate::clock::{self, Backoff};
use crate::cloud::{Patience, absorb, check_owner};
use crate::data::Data;
use crate::eval::Body;
use crate::plan::diff::{Difference, Effect, Sides, diff};
use crate::plan::{Action, Match, Step, satisfied};
use crate::program::Node;
use crate::state::journal::Entry;
use crate::state::{Record, Status};

impl Run<'_> {
    pub(super) async fn update(
        &self,
        step: &Step,
        node: &Node,
        timeout: Duration,
    ) -> ApiResult<()> {
        let (address, kind) = (&node.address, node.kind);
        let mut record = self.record(address).ok_or_else(|| outgrown(&KeyPath::default()))?;
        let body = self.approved_body(step, node, &record.pins)?;
        let cloud = self.cloud(&record.provider, kind).await?;
        let patience = self.context.patience(&cloud).within(timeout);
        let mut known = record.config.clone();
        known.fill_from(&body.config);
        let (config, id) = (known.reveal_known(), record.id.clone());
        let target = Target::new(kind, &id, &config);
        let mut observed =
            match self.survey.observed.get(address).filter(|_| step.action != Action::Update) {
                Some(seen) => seen.clone(),
                None => patience.read(&target).await?.ok_or_else(|| vanished(&target))?,
            };
        let mark = Mark::new(&self.prefix(), address, &record.token);
        let ownership = if cloud.is_simulated {
            Ok(())
        } else {
            check_owner(kind, &record, &observed, &mark.stack)
        };
        match ownership {
            Err(error) if step.action == Action::Update => return Err(error.into()),
            Ok(())
                if kind.marking == Marking::Tags
                    && observed.mark.as_ref().is_some_and(|old| old.id != mark.id) =>
            {
                observed = retag(patience, &target, observed, &mark).await?;
            }
            _ => {}
        }
        absorb(&mut record, kind, &observed);
        let is_awaited = step.action == Action::Update && step.note.is_some();
        if is_awaited
            && step.differences.is_empty()
            && matches!(observed.health, Health::Pending(_))
        {
            observed = until_ready(patience, &target, None, |_| true).await?;
            absorb(&mut record, kind, &observed);
        }
        self.change(patience, node, record, body, observed, &step.differences).await
    }

    /// Brings the object to `body`. Of what it finds to do, it does what was `approved`, and what a
    /// create has yet to send.
    pub(super) async fn change(
        &self,
        patience: Patience<'_>,
        node: &Node,
        mut record: Record,
        body: Body,
        mut observed: Object,
        approved: &[Difference],
    ) -> ApiResult<()> {
        let (address, kind, owner) = (&node.address, node.kind, self.context.program.owner(node));
        let is_new = record.status == Status::Creating;
        let seen = Some(&observed).filter(|_| !patience.cloud.is_simulated);
        let ignore_changes = &owner.lifecycle.ignore_changes;
        let mut found = diff(&Sides {
            kind,
            declared: &body.config,
            last: &record.config,
            observed: seen,
            ignore_changes,
            is_new,
        });
        let is_approved = |path: &KeyPath| {
            let overlaps = |other: &KeyPath| {
                path.segments().starts_with(other.segments())
                    || other.segments().starts_with(path.segments())
            };
            approved.iter().any(|it| it.effect != Effect::Record && overlaps(&it.path))
        };
        found.differences.retain(|it| !it.drift || is_approved(&it.path));
        if let Some(refusal) = found.refusals.pop() {
            return Err(refusal.into());
        }
        let is_excess = |it: &&Difference| {
            it.effect == Effect::Replace
                || (it.effect != Effect::Record && !is_new && !is_approved(&it.path))
        };
        if let Some(excess) = found.differences.iter().find(is_excess) {
            return Err(outgrown(&excess.path).into());
        }

        let (recorded, sent) = (found.recorded(&body.config), found.sent(&body.config));
        let (config, previous) = (whole(&sent)?, record.config.reveal_known());
        let (id, mark) = (record.id.clone(), Mark::new(&self.prefix(), address, &record.token));
        let repair = kind.repair.filter(|_| matches!(observed.health, Health::Failed(_)));
        let routes = routes(kind, &found.differences, repair);
        let before = record.clone();
        for (position, (route, changed)) in routes.iter().enumerate() {
            let is_current = |object: &Object| {
                changed.iter().all(|path| match sent.at(path) {
                    Some(value) if !has_index(path) => {
                        satisfied(kind, path, value, path.find(&object.config)) != Match::Differs
                    }
                    _ => true,
                })
            };
            let call = Call {
                kind,
                id: &id,
                config: &config,
                previous: &previous,
                route,
                changed,
                mark: &mark,
            };
            let seen = call.send(patience, observed).await?;
            // State says what was sent before the wait, which may be long and may fail.
            let later = || {
                routes.iter().skip(position + 1).flat_map(|(_, changed)| changed).map(outside_lists)
            };
            for path in
                changed.iter().map(outside_lists).filter(|path| later().all(|other| other != *path))
            {
                record.config.set(path, recorded.at(&key_path(path)).cloned());
            }
            seen.iter().for_each(|object| absorb(&mut record, kind, object));
            if position + 1 < routes.len()
                || seen.as_ref().is_none_or(|object| object.health != Health::Ready)
            {
                let status = if is_new { Status::Creating } else { Status::Updating };
                self.ledger
                    .note(Entry::Put(address.clone(), Record { status, ..record.clone() }))
                    .await?;
            }
            observed =
                until_ready(patience, &Target::new(kind, &id, &config), seen, is_current).await?;
            absorb(&mut record, kind, &observed);
        }
        if !routes.is_empty() || before.config != recorded {
            record.updated_at = clock::now();
        }
        let record = Record {
            type_name: owner.info.name.into(),
            protect: owner.lifecycle.protect,
            retain: owner.lifecycle.retain,
            config: recorded,
            pins: body.pins,
            dependencies: node.needs.parts.clone(),
            status: Status::Ready,
            ..record
        };
        Ok(self.ledger.note(Entry::Put(address.clone(), record)).await?)
    }
}

/// The changed keys by route, in the order of the routes' first rows.
fn routes(
    kind: &Kind,
    differences: &[Difference],
    repair: Option<&'static str>,
) -> Vec<(&'static str, Vec<KeyPath>)> {
    let in_table = kind.keys.iter().filter_map(|key| match key.on_change? {
        OnChange::Update(route) | OnChange::Decide(route, _) => Some(route),
        _ => None,
    });
    let mut routes: Vec<(_, Vec<_>)> = Vec::new();
    for route in in_table.chain(repair) {
        let changed: Vec<_> = differences
            .iter()
            .filter(|it| it.effect == Effect::Update(route))
            .map(|it| it.path.clone())
            .collect();
        if (!changed.is_empty() || repair == Some(route))
            && routes.iter().all(|(taken, _)| *taken != route)
        {
            routes.push((route, changed));
        }
    }
    routes
}

/// The start of a path, up to its first list. Positions differ between the sides of a diff.
fn outside_lists(path: &KeyPath) -> &[Segment] {
    path.segments().split(|segment| matches!(segment, Segment::Index(_))).next().unwrap_or_default()
}

fn has_index(path: &KeyPath) -> bool {
    outside_lists(path).len() < path.segments().len()
}

fn key_path(segments: &[Segment]) -> KeyPath {
    segments.iter().fold(KeyPath::default(), |path, segment| match segment {
        Segment::Key(key) => path.key(key),
        Segment::Index(index) => path.index(*index),
    })
}

/// The call of one route.
struct Call<'a> {
    kind: &'static Kind,
    id: &'a str,
    config: &'a kyku::Json,
    previous: &'a kyku::Json,
    route: &'static str,
    changed: &'a [KeyPath],
    mark: &'a Mark,
}

impl Call<'_> {
    /// Makes it until the cloud has taken all of it, and returns the object if a reply held it.
    async fn send(
        &self,
        patience: Patience<'_>,
        mut observed: Object,
    ) -> ApiResult<Option<Object>> {
        let target = || Target::new(self.kind, self.id, self.config);
        let (mut tries, mut backoff) = (patience.tries(), Backoff::polls());
        loop {
            let update = Update::new(
                target(),
                self.route,
                self.changed,
                self.previous,
                &observed,
                self.mark,
            );
            let mut is_in_doubt = false;
            match patience.cloud.api.update(&update).await {
                Ok(Progress::Again(Some(operation))) => {
                    patience.finish(&operation).await?;
                    tries = patience.tries();
                }
                Ok(Progress::Again(None)) => {
                    patience
                        .pause(&mut backoff, "the cloud has taken only a part of the change")
                        .await?;
                    tries = patience.tries();
                }
                Ok(progress) => return finish(patience, progress).await,
                Err(failed) => {
                    is_in_doubt = failed.failure == Failure::OutcomeUnknown;
                    tries.after(failed).await?;
                }
            }
            observed = patience.read(&target()).await?.ok_or_else(|| vanished(&target()))?;
            if is_in_doubt && self.is_shown_by(&observed) {
                return Ok(None);
            }
        }
    }

    /// Whether the cloud has exactly the new value of every changed key.
    fn is_shown_by(&self, observed: &Object) -> bool {
        let is_shown = |path: &KeyPath| match path
            .find(self.config)
            .filter(|json| !json.is_object() && !json.is_array() && !has_index(path))
        {
            Some(json) => {
                satisfied(self.kind, path, &Data::from(json.clone()), path.find(&observed.config))
                    == Match::Same
            }
            None => false,
        };
        !self.changed.is_empty() && self.changed.iter().all(is_shown)
    }
}

/// Rewrites an object's mark, and returns the object as it then is.
pub async fn retag(
    patience: Patience<'_>,
    target: &Target<'_>,
    mut observed: Object,
    mark: &Mark,
) -> ApiResult<Object> {
    let (mut tries, mut backoff) = (patience.tries(), Backoff::polls());
    loop {
        let mut is_done = false;
        match patience.cloud.api.mark(target, &observed, mark).await {
            Ok(progress) => {
                is_done = !matches!(progress, Progress::Again(_));
                finish(patience, progress).await?;
            }
            Err(failed) => tries.after(failed).await?,
        }
        observed = patience.read(target).await?.ok_or_else(|| vanished(target))?;
        if is_done {
            return Ok(observed);
        }
        patience.pause(&mut backoff, "its tags are not all written").await?;
    }
}

//! Creating an object exactly once.

use std::time::Duration;

use kyku::__private::Address;
use kyku::Json;
use kyku::provider::{
    ApiResult, Create, Created, Failure, Health, KeyPath, Kind, Mark, Marking, Object, Sent,
    Step as Reply, Target,
};

use super::check::exists;
use super::wait::until_ready;
use super::{Work, whole};
use crate::attributes::{lost_secrets, merge};
use crate::clock;
use crate::crypto::random;
use crate::data::Data;
use crate::eval::Body;
use crate::keys::{can_land_late, has_mark};
use crate::program::Node;
use crate::state::journal::Entry;
use crate::state::{Record, Status};

impl Work<'_, '_> {
    pub(super) async fn create(&self, node: &Node, body: Body) -> ApiResult<()> {
        let (address, kind, retry) = (&node.address, node.kind, self.sender.retry);
        let config = whole(&body.config)?;
        self.make_way(node, &config).await?;
        let replaced = self.job.step.old.as_ref().map(|old| old.record.id.clone());
        let mut record = Record {
            token: random::token()?,
            config: leaving_out(kind, &body.config, |sent| sent == Sent::AfterCreate),
            pins: body.pins.clone(),
            has_plain_marks: body.has_plain_marks,
            outlines: body.outlines.clone(),
            triggers: body.triggers.clone(),
            status: Status::Creating,
            supersedes: replaced.unwrap_or_default(),
            ..self.context.program.new_record(node)
        };
        let mark = Mark::new(&self.prefix, address, &record.token);
        let request = whole(&leaving_out(kind, &body.config, |sent| sent != Sent::OnCreate))?;
        let create = Create::new(kind, &config, &request, &mark);
        let (created, was_searched_for) = self.send(address, &mut record, &create).await?;

        retry.cloud.note_create(kind);

        let mut told = Object::new(created.id.as_str(), Json::Null);
        told.attributes = created.attributes;
        (record.id, record.supersedes) = (created.id, String::new());
        merge(&mut record, kind, &told);
        if let Reply::Done(Some(object)) = &created.step {
            merge(&mut record, kind, object);
            if object.health == Health::Ready && record.config == body.config {
                record.status = Status::Ready;
            }
        }
        self.ledger.note(Entry::Created(address.clone(), record.clone())).await?;
        if let Some(lost) = lost_secrets(kind, &record).filter(|_| was_searched_for) {
            self.context.warn(self.context.program.blame(address, lost));
        }
        if record.status == Status::Ready {
            return Ok(());
        }
        let (seen, attributes) = (retry.finish(created.step).await?, record.plain_attributes());
        let target = Target::new(kind, &record.id, &config).with_attributes(&attributes);
        let object = until_ready(retry, &target, seen, |_| true).await?;
        merge(&mut record, kind, &object);
        self.change(node, record, body, object, &[]).await
    }

    /// Makes sure that the create takes over no object but the one that it is meant to.
    async fn make_way(&self, node: &Node, config: &Json) -> ApiResult<()> {
        let (address, kind, retry) = (&node.address, node.kind, self.sender.retry);
        let current = self.ledger.state.borrow().current(address).cloned();
        if let Some(revived) = current.filter(|record| record.status == Status::Revived) {
            // The create finishes the work only on an object with this part's id tag.
            let target = Target::new(kind, &revived.id, config);
            let mark = Mark::new(&self.prefix, address, revived.mark_token());
            if let Some(object) = retry.read(&target).await?
                && object.mark.as_ref().is_some_and(|it| it.stack == mark.stack && it.id != mark.id)
            {
                self.sender.retag(&target, object, &mark).await?;
            }
            return Ok(());
        }
        if !retry.cloud.is_simulated
            && (kind.look_first || kind.marking == Marking::Name)
            && let Some(existing) = retry.find_all(kind, config).await?.first()
            && !(kind.takes_up)(config, existing)
        {
            return Err(exists(address, kind, existing).into());
        }
        Ok(())
    }

    /// Sends the create until it is known to have made an object, or there is no point in trying.
    /// Also says whether that object had to be searched for.
    async fn send(
        &self,
        address: &Address,
        record: &mut Record,
        create: &Create<'_>,
    ) -> ApiResult<(Created, bool)> {
        let (kind, retry) = (create.kind, self.sender.retry);
        let mut tries = retry.tries();
        // Whether any request had no known outcome, and whether state has yet to hear of one.
        let (mut is_in_doubt, mut is_unnoted) = (false, false);
        loop {
            // The intent stands for one request, and two may each make an object. Making a setting
            // twice does no harm.
            if is_unnoted && can_land_late(kind) && kind.marking != Marking::Parent {
                self.ledger.note(Entry::Lost(address.clone(), record.clone())).await?;
                is_unnoted = false;
            }
            record.created_at = clock::now();
            record.updated_at.clone_from(&record.created_at);
            self.sender.check_lock().await?;
            if !retry.cloud.is_simulated {
                self.ledger.note(Entry::Intent(address.clone(), record.clone())).await?;
            }
            let failed = match retry.cloud.api.create(create).await {
                Ok(created) => return Ok((created, false)),
                Err(failed) => failed,
            };
            if failed.failure == Failure::OutcomeUnknown {
                (is_in_doubt, is_unnoted) = (true, true);
            }
            // After a try whose outcome is unknown, even a refusal may mean "it exists already".
            if is_in_doubt
                && let Some(object) =
                    retry.search(kind, record, &self.prefix, Duration::ZERO).await?
            {
                return Ok((Created::object(object), true));
            }
            if let Err(failed) = tries.after(failed).await {
                self.give_up(address, record, kind, is_unnoted).await?;
                return Err(failed);
            }
        }
    }

    async fn give_up(
        &self,
        address: &Address,
        record: &Record,
        kind: &Kind,
        may_land: bool,
    ) -> ApiResult<()> {
        // A marked create stays open in the journal, where no `git checkout` can lose it.
        if may_land && has_mark(kind) {
            return Ok(());
        }
        if may_land && can_land_late(kind) {
            self.ledger.note(Entry::Lost(address.clone(), record.clone())).await?;
        }
        Ok(self.ledger.note(Entry::Abandon(record.token.clone())).await?)
    }
}

/// The config without the keys that are sent at a time for which `test` holds.
fn leaving_out(kind: &Kind, config: &Data, test: impl Fn(Sent) -> bool) -> Data {
    if kind.keys.iter().all(|key| key.sent.is_none_or(|sent| !test(sent))) {
        return config.clone();
    }
    let is_left_out = |path: &KeyPath| kind.rule(path, |key| key.sent).is_some_and(&test);
    config
        .without(&KeyPath::default(), &is_left_out)
        .unwrap_or_else(|| Data::Map(Default::default()))
}

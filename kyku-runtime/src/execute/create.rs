//! Creating an object exactly once.

use std::time::Duration;

use kyku::__private::Address;
use kyku::Error;
use kyku::provider::{
    ApiResult, Create, Created, Failure, Health, KeyPath, Kind, Mark, Marking, Object, Sent,
    Step as Progress, Target,
};

use super::{Run, finish, until_ready, whole};
use crate::clock;
use crate::cloud::{Patience, absorb, has_mark};
use crate::crypto::random;
use crate::data::Data;
use crate::plan::Step;
use crate::program::Node;
use crate::refresh::lost_secrets;
use crate::state::journal::Entry;
use crate::state::{Pins, Record, Status};

impl Run<'_> {
    pub(super) async fn create(
        &self,
        step: &Step,
        node: &Node,
        timeout: Duration,
    ) -> ApiResult<()> {
        let (address, kind, owner) = (&node.address, node.kind, self.context.program.owner(node));
        let body = self.approved_body(step, node, &Pins::new())?;
        let config = whole(&body.config)?;
        let cloud = self.cloud(&owner.provider, kind).await?;
        let patience = self.context.patience(&cloud).within(timeout);
        if !cloud.is_simulated
            && (kind.look_first || kind.marking == Marking::Name)
            && let Some(existing) = patience.find(kind, &config).await?
        {
            return Err(exists(address, kind, &existing).into());
        }
        let mut record = Record {
            token: random::token()?,
            config: leaving_out(kind, &body.config, |sent| sent == Sent::AfterCreate),
            pins: body.pins.clone(),
            status: Status::Creating,
            supersedes: self.record(address).map(|old| old.id).unwrap_or_default(),
            ..self.context.program.new_record(node)
        };
        let mark = Mark::new(&self.prefix(), address, &record.token);
        let request = whole(&leaving_out(kind, &body.config, |sent| sent != Sent::OnCreate))?;
        let (created, is_recovered) = self
            .send(patience, address, &mut record, &Create::new(kind, &config, &request, &mark))
            .await?;

        let mut told = Object::new(created.id.as_str(), kyku::Json::Null);
        told.attributes = created.attributes;
        absorb(&mut record, kind, &told);
        (record.id, record.supersedes) = (created.id, String::new());
        if let Progress::Done(Some(object)) = &created.step {
            absorb(&mut record, kind, object);
            if object.health == Health::Ready && record.config == body.config {
                record.status = Status::Ready;
            }
        }
        self.ledger.note(Entry::Created(address.clone(), record.clone())).await?;
        if let Some(lost) = lost_secrets(kind, &record).filter(|_| is_recovered) {
            self.context.warn(self.context.program.blame(address, lost));
        }
        if record.status == Status::Ready {
            return Ok(());
        }
        let seen = finish(patience, created.step).await?;
        let object =
            until_ready(patience, &Target::new(kind, &record.id, &config), seen, |_| true).await?;
        absorb(&mut record, kind, &object);
        self.change(patience, node, record, body, object, &[]).await
    }

    /// Sends the create until it is known to have made one object, or none. Also says whether that
    /// object had to be searched for.
    async fn send(
        &self,
        patience: Patience<'_>,
        address: &Address,
        record: &mut Record,
        create: &Create<'_>,
    ) -> ApiResult<(Created, bool)> {
        let (mut tries, mut is_in_doubt) = (patience.tries(), false);
        let ids = [create.mark.stack.as_str(), create.mark.token.as_str()];
        loop {
            record.created_at = clock::now();
            record.updated_at.clone_from(&record.created_at);
            if !patience.cloud.is_simulated {
                self.ledger.note(Entry::Intent(address.clone(), record.clone())).await?;
            }
            let failed = match patience.cloud.api.create(create).await {
                Ok(created) => return Ok((created, false)),
                Err(failed) => failed,
            };
            // After a try whose outcome is unknown, even a refusal may mean "it exists already".
            is_in_doubt |= failed.failure == Failure::OutcomeUnknown;
            if is_in_doubt
                && let Some(object) =
                    patience.search(create.kind, &record.config, ids, Duration::ZERO).await?
            {
                return Ok((Created::object(object), true));
            }
            if let Err(failed) = tries.after(failed).await {
                if !is_in_doubt || !has_mark(create.kind) {
                    self.ledger.note(Entry::Abandon(record.token.clone())).await?;
                }
                return Err(failed);
            }
        }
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

fn exists(address: &Address, kind: &Kind, existing: &Object) -> Error {
    Error::new(format!(
        "the {} {} exists already, and is not in this state",
        kind.name, existing.id
    ))
    .help(format!(
        "to manage it here, run `import {address} {}`; otherwise give this one another name",
        existing.id
    ))
}

//! Deleting an object, or forgetting it.

use std::rc::Rc;
use std::time::Duration;

use kyku::__private::Address;
use kyku::provider::{ApiResult, Failure, Health, Object, Removal, Step as Progress, Target};

use super::{Run, finish};
use crate::clock::{self, Backoff};
use crate::cloud::{Patience, check_owner};
use crate::plan::{Old, Step};
use crate::state::journal::Entry;
use crate::state::{Record, Status, current_of, is_superseded};

impl Run<'_> {
    pub(super) async fn delete(
        &self,
        step: &Step,
        old: &Old,
        address: &Address,
        timeout: Duration,
    ) -> ApiResult<()> {
        let Some(record) = self.record(address) else { return Ok(()) };
        let remove = async || Ok(self.ledger.note(Entry::Remove(address.clone())).await?);
        // Where ids are names, the successor can be the very same object.
        let successor = self.record(&current_of(address)).filter(|_| is_superseded(address));
        if successor.is_some_and(|new| {
            (&new.id, &new.kind, &new.provider) == (&record.id, &record.kind, &record.provider)
        }) {
            return remove().await;
        }
        if old.forgotten {
            return Ok(self.ledger.note(Entry::Retain(address.clone())).await?);
        }
        let cloud = match self.survey.connections.get(&record.provider).filter(|_| step.relocates) {
            Some(earlier) => Rc::clone(earlier),
            None => self.cloud(&record.provider, old.kind).await?,
        };
        if cloud.is_simulated {
            return remove().await;
        }
        let patience = self.context.patience(&cloud).within(timeout);
        let config = old.config.reveal_known();
        let target = Target::new(old.kind, &record.id, &config);
        let age = clock::age(&record.created_at).unwrap_or(old.kind.settle);
        let Some(observed) = patience.read_settled(&target, age).await? else {
            return remove().await;
        };
        check_owner(old.kind, &record, &observed, &self.prefix())?;
        let never_served = record.status == Status::Twin
            || (record.status == Status::Creating && matches!(observed.health, Health::Failed(_)));
        if let Some(check) = old.kind.before_delete.filter(|_| !never_served) {
            check(&Removal::new(&config, &observed))?;
        }
        let status = if record.status == Status::Twin { Status::Twin } else { Status::Deleting };
        self.ledger.note(Entry::Put(address.clone(), Record { status, ..record.clone() })).await?;
        let progress = match send(patience, &target, observed).await {
            Ok(progress) => progress,
            Err(failed) => {
                if failed.failure == Failure::Fatal {
                    self.ledger.note(Entry::Put(address.clone(), record.clone())).await?;
                }
                return Err(failed);
            }
        };
        if !matches!(progress, Progress::Done(_)) {
            finish(patience, progress).await?;
            let mut backoff = Backoff::polls();
            while patience.read(&target).await?.is_some() {
                patience.pause(&mut backoff, "it is still being deleted").await?;
            }
        }
        remove().await
    }
}

/// Makes the call until the cloud has taken all of it.
async fn send(
    patience: Patience<'_>,
    target: &Target<'_>,
    mut observed: Object,
) -> ApiResult<Progress> {
    let (mut tries, mut backoff) = (patience.tries(), Backoff::polls());
    loop {
        match patience.cloud.api.delete(target, &observed).await {
            Ok(Progress::Again(Some(operation))) => patience.finish(&operation).await?,
            Ok(Progress::Again(None)) => {
                patience.pause(&mut backoff, "only a part of it is deleted").await?
            }
            Ok(progress) => return Ok(progress),
            Err(failed) => tries.after(failed).await?,
        }
        match patience.read(target).await? {
            Some(object) => observed = object,
            None => return Ok(Progress::Done(None)),
        }
    }
}

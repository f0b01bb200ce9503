//! Deleting an object.

use kyku::provider::{ApiResult, Health, Object, Removal, Step as Reply, Target};

use super::Work;
use crate::clock::{self, Backoff};
use crate::observed::check_owner;
use crate::plan::Old;
use crate::record_key::RecordKey;
use crate::state::journal::Entry;
use crate::state::{Record, Status};

impl Work<'_, '_> {
    pub(super) async fn delete(&self, key: &RecordKey, old: &Old) -> ApiResult<()> {
        if !self.sender.retry.cloud.is_simulated {
            self.delete_object(key, old).await?;
        }
        Ok(self.ledger.note(Entry::Remove(key.clone())).await?)
    }

    async fn delete_object(&self, key: &RecordKey, old: &Old) -> ApiResult<()> {
        let (retry, record) = (self.sender.retry, &old.record);
        let (config, attributes) = (old.config.reveal_known(), record.plain_attributes());
        let target = Target::new(old.kind, &record.id, &config).with_attributes(&attributes);
        let age = clock::age(&record.created_at).unwrap_or(old.kind.settle);
        let Some(observed) = retry.read_settled(&target, age).await? else { return Ok(()) };
        // The plan's guards are asked again, as the object may have changed since.
        check_owner(old.kind, &key.address, record, &observed, &self.prefix)?;
        let never_served =
            record.status == Status::Creating && matches!(observed.health, Health::Failed(_));
        if let Some(check) = old.kind.before_delete.filter(|_| !never_served) {
            check(&Removal::new(&config, &observed))?;
        }

        self.sender.check_lock().await?;
        let deleting =
            Record { status: Status::Deleting, updated_at: clock::now(), ..record.clone() };
        self.ledger.note(Entry::Put(key.clone(), deleting)).await?;
        let call = async |object: &Object| retry.cloud.api.delete(&target, object).await;
        let reply = match self.sender.until_taken(&target, observed, call, |_| false).await {
            Ok(None | Some(Reply::Done(_))) => return Ok(()),
            Ok(Some(reply)) => reply,
            Err(failed) => {
                // No delete is on its way, so the object can still be kept.
                if !self.sender.is_in_doubt() {
                    self.ledger.note(Entry::Put(key.clone(), record.clone())).await?;
                }
                return Err(failed);
            }
        };
        retry.finish(reply).await?;
        let mut backoff = Backoff::polls();
        while retry.read(&target).await?.is_some() {
            retry.pause(&mut backoff, "it is still being deleted").await?;
        }
        Ok(())
    }
}

//! Holding the lock for as long as a command works.

use crate::context::Context;
use crate::errors::Outcome;
use crate::state::lock::Lock;

/// Does `work` while holding the state's lock.
pub async fn locked<T>(
    context: &Context<'_>,
    work: impl Future<Output = Outcome<T>>,
) -> Outcome<T> {
    all_locked(context, std::slice::from_ref(context), work).await
}

/// The same with the locks of all `environments`, so that `work` can change each or none.
pub(super) async fn all_locked<T>(
    context: &Context<'_>,
    environments: &[Context<'_>],
    work: impl Future<Output = Outcome<T>>,
) -> Outcome<T> {
    let mut locks = Vec::new();
    let outcome = async {
        let (timeout, note) = (context.settings.lock_timeout, |note| context.note(note));
        for environment in environments {
            locks.push(Lock::acquire(&environment.store, timeout, &context.stop, &note).await?);
        }
        if context.settings.catches_signals {
            context.stop.catch_signals()?;
        }
        work.await
    }
    .await;
    for lock in locks {
        if let Err(warning) = lock.release().await {
            context.warn(warning.context("the lock was not freed"));
        }
    }
    outcome
}

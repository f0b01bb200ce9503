//! Waiting until an object is ready.

use std::time::Instant;

use kyku::Error;
use kyku::provider::{ApiResult, Health, Object, Target};

use crate::clock::{self, Backoff};
use crate::cloud::{Retry, vanished};

/// Reads the object until it is ready, starting with the one from a `reply`. Within its kind's lag,
/// what is read must also be `current`.
pub(super) async fn until_ready(
    retry: Retry<'_>,
    target: &Target<'_>,
    mut reply: Option<Object>,
    current: impl Fn(&Object) -> bool,
) -> ApiResult<Object> {
    let (started, mut backoff) = (Instant::now(), Backoff::polls());
    loop {
        let is_from_reply = reply.is_some();
        let object = match reply.take() {
            Some(object) => object,
            None => retry
                .read_settled(target, started.elapsed())
                .await?
                .ok_or_else(|| vanished(target))?,
        };
        let has_settled = started.elapsed() >= clock::scaled(target.kind.settle);
        let state = match &object.health {
            Health::Failed(why) => {
                let error = Error::new(format!("it failed: {why}"));
                return Err(error.help("mend the cause, and apply again").into());
            }
            Health::Pending(what) => format!("it is not ready: {what}"),
            _ if is_from_reply || has_settled || current(&object) => return Ok(object),
            _ => "the cloud does not show the change yet".to_owned(),
        };
        retry.pause(&mut backoff, &state).await?;
    }
}

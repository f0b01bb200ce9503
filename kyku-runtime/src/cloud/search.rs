//! Finding what a create made, when its reply was lost.

use std::time::Duration;

use kyku::provider::{ApiResult, Kind, Object};

use super::Retry;
use crate::keys::{has_mark, scope_of};
use crate::state::Record;

impl Retry<'_> {
    /// The object of the create that `intent` stands for, which was sent `age` ago.
    pub async fn search(
        self,
        kind: &'static Kind,
        intent: &Record,
        prefix: &str,
        age: Duration,
    ) -> ApiResult<Option<Object>> {
        let look = async || Ok(self.made_by(kind, intent, prefix).await?.into_iter().next());
        self.until_settled(kind, age, look).await
    }

    /// Every object that it may have made. Where there is no mark, the name was free before it.
    pub async fn made_by(
        self,
        kind: &'static Kind,
        intent: &Record,
        prefix: &str,
    ) -> ApiResult<Vec<Object>> {
        let mut objects = match scope_of(kind, &intent.config) {
            Some(scope) if has_mark(kind) && kind.listed => self.list(kind, &scope, prefix).await?,
            _ => self.find_all(kind, &intent.config.reveal_known()).await?,
        };
        if has_mark(kind) {
            objects.retain(|object| {
                object
                    .mark
                    .as_ref()
                    .is_some_and(|it| it.stack == prefix && it.token == intent.token)
            });
        }
        Ok(objects)
    }
}

//! Asking a cloud what it offers, for [`Rest::check`](super::Rest::check).

use std::collections::HashMap;
use std::sync::Arc;

use kyku::provider::{ApiError, ApiResult, Checked, Object, Proposal, every_page};
use kyku::{Error, Json};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::{Cloud, items};
use crate::reply::unexpected;
use crate::{Path, decode};

/// How many of the values on offer an error names.
const MOST_NAMED: usize = 12;

/// A cloud's sizes, images and regions. Each is asked for once, however many objects use it.
#[derive(Default)]
pub struct Offers(Mutex<HashMap<String, Arc<Json>>>);

impl Offers {
    /// What is under `key` in the reply from `path`. `None` if the cloud says that there is no such thing.
    pub async fn one<T: DeserializeOwned>(
        &self,
        cloud: &impl Cloud,
        path: Path,
        key: &str,
    ) -> ApiResult<Option<T>> {
        let fetch = async {
            let Some(reply) = cloud.client().get_opt::<Json>(path.clone()).await? else {
                return Ok(Json::Null);
            };
            let found = reply.get(key).filter(|found| !found.is_null()).cloned();
            found.ok_or_else(|| unexpected(&format!("it has no `{key}`")))
        };
        decode(&*self.cached(&path, fetch).await?)
    }

    /// The items under `key` on every page of a list that a filter may leave empty.
    pub async fn matching<T: DeserializeOwned>(
        &self,
        cloud: &impl Cloud,
        path: Path,
        key: &str,
    ) -> ApiResult<Vec<T>> {
        let pages = every_page(|page| {
            let path = cloud.paged(path.clone(), page.as_deref());
            async move {
                let reply: Json = cloud.client().get(path).await?;
                Ok((items(&reply, key).to_vec(), cloud.next_page(&reply)?))
            }
        });
        decode(&*self.cached(&path, async { pages.await.map(Json::Array) }).await?)
    }

    /// The items of a whole catalog. An empty one is the cloud's mistake, and proves nothing.
    pub async fn all<T: DeserializeOwned>(
        &self,
        cloud: &impl Cloud,
        path: Path,
        key: &str,
    ) -> ApiResult<Vec<T>> {
        let all = self.matching(cloud, path, key).await?;
        if all.is_empty() {
            return Err(unexpected(&format!("its list `{key}` is empty")));
        }
        Ok(all)
    }

    /// The lock is held during `fetch`, so that checks which run side by side share one request.
    async fn cached(
        &self,
        path: &Path,
        fetch: impl Future<Output = ApiResult<Json>>,
    ) -> ApiResult<Arc<Json>> {
        let (mut replies, path) = (self.0.lock().await, path.to_string());
        if let Some(reply) = replies.get(&path) {
            return Ok(Arc::clone(reply));
        }
        let reply = Arc::new(fetch.await?);
        replies.insert(path, Arc::clone(&reply));
        Ok(reply)
    }
}

/// Why a check did not pass. With `?`, an [`Error`] is a refusal and an [`ApiError`] is not.
#[derive(Debug)]
pub enum Unfit {
    /// The cloud would refuse the change.
    Refused(Error),
    /// The cloud could not be asked.
    Unasked(ApiError),
}

impl Unfit {
    /// The failure of a call that cannot go on without the answer.
    pub fn into_error(self) -> ApiError {
        match self {
            Self::Refused(error) => error.into(),
            Self::Unasked(error) => error,
        }
    }
}

impl From<Error> for Unfit {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<ApiError> for Unfit {
    fn from(error: ApiError) -> Self {
        Self::Unasked(error)
    }
}

/// The outcome of a check, as the engine takes it.
pub fn checked(outcome: Result<(), Unfit>) -> ApiResult<Checked> {
    match outcome {
        Ok(()) => Ok(Checked::Passed),
        Err(Unfit::Refused(error)) => Ok(Checked::Refused(error)),
        Err(Unfit::Unasked(error)) => Err(error),
    }
}

/// A refusal that names the values on offer, or those of them that start most like `declared`.
pub fn not_offered<'a>(
    message: String,
    declared: &str,
    offered: impl IntoIterator<Item = &'a str>,
) -> Error {
    let shared =
        |name: &str| name.chars().zip(declared.chars()).take_while(|(a, b)| a == b).count();
    let mut offered: Vec<_> = offered.into_iter().collect();
    offered.sort_by_key(|name| std::cmp::Reverse(shared(name)));
    let more = if offered.len() > MOST_NAMED { ", among others" } else { "" };
    offered.truncate(MOST_NAMED);
    if offered.is_empty() {
        return Error::new(message).help("choose another region");
    }
    Error::new(message).help(format!("it offers {}{more}", offered.join(", ")))
}

/// Whether `other` is surely not this stack's, so that the plan cannot be about to delete it.
pub fn is_foreign(other: &Object, proposal: &Proposal<'_>) -> bool {
    let subject = proposal.observed;
    if subject.is_some_and(|subject| subject.id == other.id) {
        return false;
    }
    match (&other.mark, subject.and_then(|subject| subject.mark.as_ref())) {
        (None, _) => true,
        (Some(theirs), Some(ours)) => theirs.stack != ours.stack,
        (Some(_), None) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likeliest_values_are_named_first_and_a_long_list_is_cut() {
        let help = |offered: Vec<&str>| {
            not_offered(String::new(), "cpx99", offered).next_step().unwrap().to_owned()
        };
        assert_eq!(help(vec!["ax1", "cx23", "cpx22"]), "it offers cpx22, cx23, ax1");
        let long = help([vec!["a"; 30], vec!["cpx22"]].concat());
        assert_eq!(long, format!("it offers cpx22{}, among others", ", a".repeat(11)));
    }
}

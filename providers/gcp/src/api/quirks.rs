//! What one collection does differently from the others.

use kyku::provider::{ApiResult, Object, Proposal, Step, Target, Update, async_trait};
use kyku::{Error, Json};
use kyku_http::rest::text;
use kyku_http::{Method, Path};
use serde_json::json;

use super::names::last;
use super::patch::{applied, get, set};
use super::{Collection, Google, Insert};

/// The steps of a [`Collection`]'s calls that a kind can change. The defaults are Compute's.
#[async_trait]
pub(crate) trait Quirks: Sync {
    /// The end of the id, for a config or for an item of a list.
    fn name(&self, _google: &Google, described: &Json) -> ApiResult<String> {
        Ok(last(&text(described, "name")?).to_owned())
    }

    /// Adds what a list's query needs.
    fn listing(&self, _google: &Google, path: Path) -> Path {
        path
    }

    /// Adds attributes and health, and brings the config into the request's shape. `None` if it
    /// does not count as an object of this kind.
    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        Ok(Some(object))
    }

    /// Adds what takes further calls, in a direct read.
    async fn complete(
        &self,
        _google: &Google,
        _config: &Json,
        object: Object,
    ) -> ApiResult<Object> {
        Ok(object)
    }

    async fn find(
        &self,
        of: &Collection,
        google: &Google,
        config: &Json,
    ) -> ApiResult<Option<Object>> {
        of.named(google, config).await
    }

    /// Why Google would refuse this, if it can be asked and would. Its region and zone exist.
    async fn objection(
        &self,
        _of: &Collection,
        _google: &Google,
        _proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        Ok(None)
    }

    /// Finishes the create request.
    async fn prepare(&self, _google: &Google, _insert: &mut Insert<'_>) -> ApiResult<()> {
        Ok(())
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        of.patch(google, update).await
    }

    /// Sends a merge patch for the object that was just read as `current`.
    async fn send_patch(
        &self,
        of: &Collection,
        google: &Google,
        id: &str,
        current: &Json,
        patch: Json,
    ) -> ApiResult<Step> {
        patch_compute(of, google, id, current, patch).await
    }

    async fn delete(
        &self,
        of: &Collection,
        google: &Google,
        target: &Target<'_>,
        _observed: &Object,
    ) -> ApiResult<Step> {
        of.remove(google, target.id, of.path(target.id)).await
    }
}

pub(super) struct NoQuirks;

impl Quirks for NoQuirks {}

/// Compute changes labels by a call of their own, so they have a route of their own too.
async fn patch_compute(
    of: &Collection,
    google: &Google,
    id: &str,
    current: &Json,
    mut patch: Json,
) -> ApiResult<Step> {
    if let Some(labels) = patch.get("labels") {
        let body = json!({
            "labels": applied(get(current, "labels"), labels),
            "labelFingerprint": get(current, "labelFingerprint"),
        });
        return of.call(google, id, "setLabels", &applied(&Json::Null, &body)).await;
    }
    for key in ["name", "fingerprint"] {
        if let Some(value) = current.get(key) {
            set(&mut patch, key, value.clone());
        }
    }
    of.send(google, id, Method::PATCH, of.path(id), &patch).await
}

//! Hetzner Cloud for Kyku.
//!
//! ```
//! use kyku::prelude::*;
//! use kyku_hetzner::Hetzner;
//!
//! fn declare(stack: &Stack) {
//!     let cloud = stack.provider(Hetzner::from_env().tag("team", "web"));
//!     infra! { cloud =>
//!         resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central" };
//!     }
//! }
//! ```
//!
//! `Bucket` needs the cargo feature `s3`.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing))]

mod api;
mod catalog;
mod dialect;
mod generated;
mod labels;
mod offers;
mod resources;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use generated::*;
use kyku::provider::{Api, ApiResult, Connect, Kind, Pair, async_trait};
use kyku::{Provider, Text, ToValue, Value, value};
use kyku_http::rest::RestApi;

/// One Hetzner Cloud project.
#[derive(Clone, Debug)]
#[must_use]
pub struct Hetzner {
    token: Option<Value>,
    endpoint: Option<Text>,
    storage: Value,
    tags: BTreeMap<String, String>,
}

impl Hetzner {
    /// The project of the token in `HCLOUD_TOKEN`, at `HCLOUD_ENDPOINT` if that is set. They are
    /// read only when the cloud is needed.
    pub fn from_env() -> Self {
        Self { token: None, endpoint: None, storage: Value::Null, tags: BTreeMap::new() }
    }

    /// Uses this token in place of `HCLOUD_TOKEN`. It is never stored.
    pub fn token(self, token: impl Into<Text>) -> Self {
        Self { token: Some(token.into().to_value().secret()), ..self }
    }

    /// Uses this address, which ends in `/v1`, in place of `HCLOUD_ENDPOINT`.
    pub fn endpoint(self, endpoint: impl Into<Text>) -> Self {
        Self { endpoint: Some(endpoint.into()), ..self }
    }

    /// Labels every object. A resource's own `tags` win.
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.tags.insert(key.into(), value.into());
        self
    }

    /// Uses these Object Storage keys in place of `HETZNER_S3_ACCESS_KEY` and `HETZNER_S3_SECRET_KEY`.
    #[cfg(feature = "s3")]
    pub fn s3_keys(mut self, access_key: impl Into<Text>, secret_key: impl Into<Text>) -> Self {
        self.storage.insert("access_key", access_key.into().to_value().secret());
        self.storage.insert("secret_key", secret_key.into().to_value().secret());
        self
    }

    /// Uses this Object Storage address in place of `HETZNER_S3_ENDPOINT`. `{region}` in it stands
    /// for a bucket's location.
    #[cfg(feature = "s3")]
    pub fn s3_endpoint(mut self, endpoint: impl Into<Text>) -> Self {
        self.storage.insert("endpoint", endpoint.into());
        self
    }
}

#[async_trait]
impl Provider for Hetzner {
    fn name(&self) -> &'static str {
        "hetzner"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        let kinds = resources::ALL.iter().map(|rest| rest.kind());
        #[cfg(feature = "s3")]
        let kinds = kinds.chain([&kyku_http::s3::BUCKET]);
        kinds.collect()
    }

    fn pairs(&self) -> Vec<Pair> {
        resources::pairs()
    }

    fn default_tags(&self) -> BTreeMap<String, String> {
        self.tags.clone()
    }

    fn settings(&self) -> Value {
        value!({ "token": self.token, "endpoint": self.endpoint, "storage": self.storage })
    }

    async fn connect(&self, connect: Connect) -> ApiResult<Arc<dyn Api>> {
        let api = RestApi::new(api::Hcloud::connect(&connect.settings)?, resources::ALL);
        #[cfg(feature = "s3")]
        let api =
            api.delegate(&kyku_http::s3::BUCKET, resources::bucket::connect(&connect.settings));
        Ok(Arc::new(api))
    }
}

//! DigitalOcean for Kyku.
//!
//! ```
//! use kyku::prelude::*;
//! use kyku_digitalocean::Digitalocean;
//!
//! fn declare(stack: &Stack) {
//!     let cloud = stack.provider(Digitalocean::from_env());
//!     infra! { cloud =>
//!         resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central" };
//!     }
//! }
//! ```

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing))]

mod api;
mod catalog;
mod dialect;
mod generated;
mod offers;
mod resources;
mod tags;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use generated::*;
use kyku::provider::{Api, ApiResult, Connect, Kind, Pair, async_trait};
use kyku::{Provider, Text, ToValue, Value, value};
use kyku_http::rest::RestApi;
use kyku_http::s3::BUCKET;

/// One DigitalOcean team.
#[derive(Clone, Debug)]
#[must_use]
pub struct Digitalocean {
    token: Option<Value>,
    endpoint: Option<Text>,
    spaces: Value,
    tags: BTreeMap<String, String>,
}

impl Digitalocean {
    /// The team of the token in `DIGITALOCEAN_TOKEN` or `DIGITALOCEAN_ACCESS_TOKEN`, at
    /// `DIGITALOCEAN_API_URL` if that is set. They are read only when the cloud is needed.
    pub fn from_env() -> Self {
        Self { token: None, endpoint: None, spaces: Value::Null, tags: BTreeMap::new() }
    }

    /// Uses this token in place of `DIGITALOCEAN_TOKEN`. It is never stored.
    pub fn token(self, token: impl Into<Text>) -> Self {
        Self { token: Some(token.into().to_value().secret()), ..self }
    }

    /// Uses this address, without `/v2`, in place of `DIGITALOCEAN_API_URL`.
    pub fn endpoint(self, endpoint: impl Into<Text>) -> Self {
        Self { endpoint: Some(endpoint.into()), ..self }
    }

    /// Tags every Droplet, volume, database and cluster `key:value`. A resource's own `tags` win.
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.tags.insert(key.into(), value.into());
        self
    }

    /// Uses these Spaces keys in place of `SPACES_ACCESS_KEY_ID` and `SPACES_SECRET_ACCESS_KEY`.
    pub fn spaces_keys(mut self, access_key: impl Into<Text>, secret_key: impl Into<Text>) -> Self {
        self.spaces.insert("access_key", access_key.into().to_value().secret());
        self.spaces.insert("secret_key", secret_key.into().to_value().secret());
        self
    }

    /// Uses this address in place of `SPACES_ENDPOINT_URL`. `{region}` in it stands for a bucket's.
    pub fn spaces_endpoint(mut self, endpoint: impl Into<Text>) -> Self {
        self.spaces.insert("endpoint", endpoint.into());
        self
    }
}

#[async_trait]
impl Provider for Digitalocean {
    fn name(&self) -> &'static str {
        "digitalocean"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        resources::ALL.iter().map(|rest| rest.kind()).chain([&BUCKET]).collect()
    }

    fn pairs(&self) -> Vec<Pair> {
        resources::pairs()
    }

    fn default_tags(&self) -> BTreeMap<String, String> {
        self.tags.clone()
    }

    fn settings(&self) -> Value {
        value!({ "token": self.token, "endpoint": self.endpoint, "spaces": self.spaces })
    }

    async fn connect(&self, connect: Connect) -> ApiResult<Arc<dyn Api>> {
        let api = RestApi::new(api::Ocean::connect(&connect.settings)?, resources::ALL);
        Ok(Arc::new(api.delegate(&BUCKET, resources::bucket::connect(&connect.settings))))
    }
}

//! Google Cloud for Kyku.
//!
//! ```
//! use kyku::prelude::*;
//! use kyku_gcp::Gcp;
//!
//! fn declare(stack: &Stack) {
//!     let cloud = stack.provider(Gcp::from_env().project("my-project"));
//!     infra! { cloud =>
//!         resource Vpc { id: "main", cidr: "10.0.0.0/16", region: "eu-central" };
//!     }
//! }
//! ```

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing))]

mod api;
mod catalog;
mod generated;
mod resources;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use generated::*;
use kyku::provider::{Api, ApiResult, Connect, Kind, Pair, async_trait};
use kyku::{Provider, Text, Value, value};
pub use resources::GcpSshKeyCustomConfig;

/// One Google Cloud project.
#[derive(Clone, Debug)]
#[must_use]
pub struct Gcp {
    project: Option<Text>,
    endpoint: Option<Text>,
    tags: BTreeMap<String, String>,
}

impl Gcp {
    /// The project in `GOOGLE_PROJECT` or `GOOGLE_CLOUD_PROJECT`, with the token in
    /// `GOOGLE_OAUTH_ACCESS_TOKEN` or else Application Default Credentials. They are read only when
    /// the cloud is needed.
    pub fn from_env() -> Self {
        Self { project: None, endpoint: None, tags: BTreeMap::new() }
    }

    /// Uses the project with this id.
    pub fn project(self, project: impl Into<Text>) -> Self {
        Self { project: Some(project.into()), ..self }
    }

    /// Uses this address in place of `GOOGLE_API_ENDPOINT`. `https://dns.googleapis.com/x` becomes
    /// `<endpoint>/dns/x`, and so on for each API.
    pub fn endpoint(self, endpoint: impl Into<Text>) -> Self {
        Self { endpoint: Some(endpoint.into()), ..self }
    }

    /// Labels every object that can carry labels. A resource's own `tags` win.
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.tags.insert(key.into(), value.into());
        self
    }
}

#[async_trait]
impl Provider for Gcp {
    fn name(&self) -> &'static str {
        "gcp"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        resources::kinds()
    }

    fn pairs(&self) -> Vec<Pair> {
        resources::pairs()
    }

    fn default_tags(&self) -> BTreeMap<String, String> {
        self.tags.clone()
    }

    fn settings(&self) -> Value {
        value!({ "project": self.project, "endpoint": self.endpoint })
    }

    async fn connect(&self, connect: Connect) -> ApiResult<Arc<dyn Api>> {
        Ok(Arc::new(api::Google::connect(&connect.settings).await?))
    }
}

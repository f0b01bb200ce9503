//! The provider and its settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use kyku::Provider;
use kyku::provider::{Api, ApiResult, Connect, Kind, Pair, async_trait};

use crate::api::AwsApi;
use crate::catalog::REGIONS;
use crate::{kinds, resources};

/// Amazon Web Services.
///
/// ```
/// let aws = kyku_aws::Aws::from_env().region("eu-central").tag("team", "web");
/// ```
#[derive(Clone, Debug)]
pub struct Aws {
    region: Option<String>,
    profile: Option<String>,
    default_tags: BTreeMap<String, String>,
}

impl Aws {
    /// Finds credentials, region and endpoint as the AWS CLI does: in the environment, then in
    /// `~/.aws`, then from the machine's own role. Nothing is read until AWS is needed.
    pub fn from_env() -> Self {
        Self { region: None, profile: None, default_tags: BTreeMap::new() }
    }

    /// The region of SSH keys and secrets, which have none of their own, in place of `AWS_REGION`.
    /// It may be a portable name such as `"eu-central"`.
    #[must_use]
    pub fn region(self, region: impl Into<String>) -> Self {
        Self { region: Some(region.into()), ..self }
    }

    /// The profile in `~/.aws/config` to use, in place of `AWS_PROFILE`.
    #[must_use]
    pub fn profile(self, profile: impl Into<String>) -> Self {
        Self { profile: Some(profile.into()), ..self }
    }

    /// Adds a tag for every object that can carry one. A resource's own `tags` override it.
    #[must_use]
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.default_tags.insert(key.into(), value.into());
        self
    }

    /// The provider's region, if the code sets one.
    pub(crate) fn home(&self) -> kyku::Result<Option<&str>> {
        self.region.as_deref().map(|region| REGIONS.resolve(region)).transpose()
    }
}

#[async_trait]
impl Provider for Aws {
    fn name(&self) -> &'static str {
        "aws"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        kinds::drivers().into_iter().map(|driver| driver.kind()).collect()
    }

    fn pairs(&self) -> Vec<Pair> {
        resources::pairs()
    }

    fn default_tags(&self) -> BTreeMap<String, String> {
        self.default_tags.clone()
    }

    #[cfg(feature = "kms")]
    fn key_wrappers(&self) -> Vec<Arc<dyn kyku::keys::KeyWrapper>> {
        vec![crate::Kms::with_profile(self.profile.clone())]
    }

    async fn connect(&self, _: Connect) -> ApiResult<Arc<dyn Api>> {
        Ok(Arc::new(AwsApi::connect(self.home()?, self.profile.as_deref()).await?))
    }
}

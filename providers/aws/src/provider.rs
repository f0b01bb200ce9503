//! The provider and its settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use kyku::Provider;
use kyku::provider::storage::S3Access;
use kyku::provider::{Api, ApiResult, Connect, Kind, Pair, async_trait};

use crate::api::AwsApi;
use crate::session::Connection;
use crate::state_bucket::StateBucket;
use crate::{AwsAccess, kinds, resources};

/// Amazon Web Services.
///
/// ```
/// let aws = kyku_aws::Aws::from_env().region("eu-central").tag("team", "web");
/// ```
#[derive(Clone, Debug)]
pub struct Aws {
    access: AwsAccess,
    #[cfg(feature = "ec2-sdk")]
    uses_sdk: bool,
    default_tags: BTreeMap<String, String>,
}

impl Aws {
    /// Finds credentials, region and endpoint as the AWS CLI does: in the environment, then in
    /// `~/.aws`, then from the machine's own role. Nothing is read until AWS is needed.
    pub fn from_env() -> Self {
        Self {
            access: AwsAccess::default(),
            #[cfg(feature = "ec2-sdk")]
            uses_sdk: true,
            default_tags: BTreeMap::new(),
        }
    }

    /// The region of SSH keys and secrets, which have none of their own, in place of `AWS_REGION`.
    /// It may be a portable name such as `"eu-central"`.
    #[must_use]
    pub fn region(mut self, region: impl Into<String>) -> Self {
        self.access.region = Some(region.into());
        self
    }

    /// The profile in `~/.aws/config` to use, in place of `AWS_PROFILE`.
    #[must_use]
    pub fn profile(mut self, profile: impl Into<String>) -> Self {
        self.access.profile = Some(profile.into());
        self
    }

    /// Adds a tag for every object that can carry one. A resource's own `tags` override it.
    #[must_use]
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.default_tags.insert(key.into(), value.into());
        self
    }

    /// Its profile and region, for a custom resource that calls AWS with an SDK.
    pub fn access(&self) -> AwsAccess {
        self.access.clone()
    }

    /// Calls EC2 as a build without the SDK does, so that one build can test both ways.
    #[cfg(feature = "ec2-sdk")]
    #[doc(hidden)]
    #[must_use]
    pub fn without_sdk(self) -> Self {
        Self { uses_sdk: false, ..self }
    }

    /// The provider's region, if the code sets one.
    pub(crate) fn home(&self) -> kyku::Result<Option<&str>> {
        self.access.home()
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

    fn key_wrappers(&self) -> Vec<Arc<dyn kyku::keys::KeyWrapper>> {
        vec![crate::Kms::with_profile(self.access.profile.clone())]
    }

    fn s3_access(&self) -> Option<Arc<dyn S3Access>> {
        Some(Arc::new(StateBucket::new(self.access())))
    }

    async fn connect(&self, _: Connect) -> ApiResult<Arc<dyn Api>> {
        #[cfg_attr(not(feature = "ec2-sdk"), expect(unused_mut))]
        let mut connection = Connection::new(&self.access).await?;
        #[cfg(feature = "ec2-sdk")]
        {
            connection.uses_sdk = self.uses_sdk;
        }
        Ok(Arc::new(AwsApi::new(connection).await?))
    }
}

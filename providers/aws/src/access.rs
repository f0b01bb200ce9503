//! A provider's profile and region, for code that calls AWS by itself.

use std::sync::Arc;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use kyku::Result;
use kyku_http::Transport;
use serde::{Deserialize, Serialize};

use crate::catalog::REGIONS;
use crate::connector::http_client;

/// How an [`Aws`](crate::Aws) provider finds its credentials and region. It holds no secret, so a
/// custom resource can keep it in a field, and still has it when it is deleted.
///
/// ```
/// # async fn call() -> kyku::Result<()> {
/// let access = kyku_aws::Aws::from_env().profile("prod").region("eu-west").access();
/// let config = access.sdk_config().await?; // For `aws_sdk_sqs::Client::new(&config)`.
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AwsAccess {
    pub(crate) region: Option<String>,
    pub(crate) profile: Option<String>,
}

impl AwsAccess {
    /// The settings for a client of any `aws-sdk-*` crate. They bring an HTTP client, so that crate
    /// can be built without its default features.
    pub async fn sdk_config(&self) -> Result<SdkConfig> {
        self.load(Arc::new(Transport::from_env().map_err(|failed| failed.error)?)).await
    }

    /// The region, if the code sets one.
    pub(crate) fn home(&self) -> Result<Option<&str>> {
        self.region.as_deref().map(|region| REGIONS.resolve(region)).transpose()
    }

    pub(crate) async fn load(&self, transport: Arc<Transport>) -> Result<SdkConfig> {
        let mut loader =
            aws_config::defaults(BehaviorVersion::latest()).http_client(http_client(transport));
        if let Some(region) = self.home()? {
            loader = loader.region(Region::new(region.to_owned()));
        }
        if let Some(profile) = &self.profile {
            loader = loader.profile_name(profile);
        }
        Ok(loader.load().await)
    }
}

impl From<&AwsAccess> for AwsAccess {
    fn from(access: &AwsAccess) -> Self {
        access.clone()
    }
}

//! KMS keys as holders of a state's key.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use aws_config::Region;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_kms::Client;
use aws_sdk_kms::primitives::Blob;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use kyku::keys::{KeyWrapper, Wrapping};
use kyku::provider::{ApiError, Failure, async_trait};
use kyku::{Error, Result};

use crate::refusal::Refusal;
use crate::session::Connection;

/// A plan waits for this before it goes on without the key.
const TIMEOUT: Duration = Duration::from_secs(20);

/// Lets KMS keys open a stack's state: `keys add ci --aws-kms ARN`.
///
/// [`Aws`](crate::Aws) registers one with its own profile, so only a stack without that provider
/// needs this:
///
/// ```
/// # fn infra(stack: &kyku::Stack) {
/// stack.key_wrapper(kyku_aws::Kms::from_env());
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Kms {
    profile: Option<String>,
}

impl Kms {
    /// Finds credentials as the AWS CLI does. The region is that of each key.
    pub fn from_env() -> Self {
        Self { profile: None }
    }

    /// The profile in `~/.aws/config` to use, in place of `AWS_PROFILE`.
    #[must_use]
    pub fn profile(self, profile: impl Into<String>) -> Self {
        Self { profile: Some(profile.into()) }
    }

    pub(crate) fn with_profile(profile: Option<String>) -> Arc<dyn KeyWrapper> {
        Arc::new(Self { profile })
    }

    async fn client(&self, region: &str) -> Result<Client, ApiError> {
        let connection = Connection::new(Some(region), self.profile.as_deref()).await;
        let credentials = connection.credentials().await?;
        let config = aws_sdk_kms::config::Builder::from(connection.config())
            .credentials_provider(credentials)
            .region(Region::new(region.to_owned()))
            // Neither call changes anything, so the SDK may repeat them.
            .retry_config(RetryConfig::standard())
            .timeout_config(TimeoutConfig::builder().operation_timeout(TIMEOUT).build());
        Ok(Client::from_conf(config.build()))
    }
}

#[async_trait]
impl KeyWrapper for Kms {
    fn kind(&self) -> &'static str {
        "aws-kms"
    }

    fn recipient(&self, given: &str) -> Result<String> {
        region_of(given.trim())?;
        Ok(given.trim().to_owned())
    }

    async fn wrap(&self, wrapping: Wrapping<'_>, key: &[u8]) -> Result<Vec<u8>> {
        let region = region_of(wrapping.recipient)?;
        let client = self.client(region).await.map_err(|it| it.error)?;
        let request = client.encrypt().key_id(wrapping.recipient).plaintext(Blob::new(key));
        let reply = request.set_encryption_context(Some(context(wrapping))).send().await;
        let reply = reply.map_err(|error| refused("kms:Encrypt", region, error))?;
        let wrapped = reply.ciphertext_blob.map(Blob::into_inner).filter(|it| !it.is_empty());
        wrapped.ok_or_else(|| Error::new("the reply to kms:Encrypt has no ciphertext"))
    }

    async fn unwrap(&self, wrapping: Wrapping<'_>, wrapped: &[u8]) -> Result<Option<Vec<u8>>> {
        let region = region_of(wrapping.recipient)?;
        let client = match self.client(region).await {
            Err(error) if error.failure == Failure::NoCredentials => return Ok(None),
            client => client.map_err(|it| it.error)?,
        };
        let request =
            client.decrypt().key_id(wrapping.recipient).ciphertext_blob(Blob::new(wrapped));
        let reply = request.set_encryption_context(Some(context(wrapping))).send().await;
        let reply = reply.map_err(|error| refused("kms:Decrypt", region, error))?;
        let key =
            reply.plaintext.ok_or_else(|| Error::new("the reply to kms:Decrypt has no key"))?;
        Ok(Some(key.into_inner()))
    }
}

/// A key's policy can set conditions on these, and CloudTrail records them.
fn context(wrapping: Wrapping<'_>) -> HashMap<String, String> {
    let pairs = [("kyku:stack", wrapping.stack), ("kyku:environment", wrapping.environment)];
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// The region goes into a host name, so it is checked wherever the ARN comes from.
fn region_of(arn: &str) -> Result<&str> {
    let is_word = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    match arn.split(':').collect::<Vec<_>>()[..] {
        ["arn", partition, "kms", region, account, resource]
            if [partition, region, account].into_iter().all(is_word)
                && resource.strip_prefix("key/").is_some_and(is_word) =>
        {
            Ok(region)
        }
        // An alias can be pointed at another key, which would not open what this one wrapped.
        _ => Err(Error::new(
            "that is not the ARN of a KMS key, such as arn:aws:kms:REGION:ACCOUNT:key/ID",
        )
        .help(
            "for an alias or an id, `aws kms describe-key --key-id ALIAS` prints the key's own ARN",
        )),
    }
}

fn refused<E: ProvideErrorMetadata>(
    action: &str,
    region: &str,
    error: SdkError<E, HttpResponse>,
) -> Error {
    let failure = Box::new(error.map_service_error(|error| error.meta().clone()));
    let refusal = Refusal::new(action, region, &failure, false);
    let error = refusal.error.error;
    match refusal.code.as_str() {
        "InvalidCiphertextException" | "IncorrectKeyException" => error
            .context("its wrapped key is damaged, or was made for another stack or environment")
            .help(
                "restore the state file from git, or have another holder remove and add this one",
            ),
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::region_of;

    #[test]
    fn only_a_keys_own_arn_names_a_region() {
        let key = "key/mrk-1234abcd";
        assert_eq!(
            region_of(&format!("arn:aws-cn:kms:cn-north-1:111122223333:{key}")),
            Ok("cn-north-1")
        );
        for arn in [
            "alias/state".to_owned(),
            "arn:aws:kms:us-east-1:111122223333:alias/state".to_owned(),
            format!("arn:aws:kms:example.com/#:111122223333:{key}"),
            format!("arn:aws:kms::111122223333:{key}"),
            format!("arn:aws:s3:us-east-1:111122223333:{key}"),
        ] {
            assert!(region_of(&arn).is_err(), "{arn}");
        }
    }
}

//! KMS keys as holders of a state's key.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kyku::keys::{KeyWrapper, Wrapping};
use kyku::provider::{ApiResult, Failure, async_trait};
use kyku::{Error, Json, Result};
use serde_json::json;

use crate::AwsAccess;
use crate::json::with;
use crate::refusal::Refusal;
use crate::session::{Connection, Session};
use crate::wire::Operation;
use crate::wire::kms::{DECRYPT, ENCRYPT};

/// The waits before the second and the third try. Neither call changes anything.
const PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(1)];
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

    async fn session(&self, region: &str) -> ApiResult<Session> {
        let access = AwsAccess { region: Some(region.to_owned()), profile: self.profile.clone() };
        let connection = Connection::new(&access).await?;
        connection.credentials.get().await?;
        Ok(Session::new(&Arc::new(connection), region))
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
        let aws = self.session(region).await.map_err(|it| it.error)?;
        let input = json!({ "Plaintext": STANDARD.encode(key) });
        let reply = call(&aws, &ENCRYPT, wrapping, input).await?;
        bytes(&reply["CiphertextBlob"])
            .ok_or_else(|| Error::new("the reply to kms:Encrypt has no ciphertext"))
    }

    async fn unwrap(&self, wrapping: Wrapping<'_>, wrapped: &[u8]) -> Result<Option<Vec<u8>>> {
        let aws = match self.session(region_of(wrapping.recipient)?).await {
            Err(error) if error.failure == Failure::NoCredentials => return Ok(None),
            session => session.map_err(|it| it.error)?,
        };
        let input = json!({ "CiphertextBlob": STANDARD.encode(wrapped) });
        let reply = call(&aws, &DECRYPT, wrapping, input).await?;
        let key = bytes(&reply["Plaintext"]);
        key.map(Some).ok_or_else(|| Error::new("the reply to kms:Decrypt has no key"))
    }
}

fn bytes(base64: &Json) -> Option<Vec<u8>> {
    STANDARD.decode(base64.as_str()?).ok().filter(|bytes| !bytes.is_empty())
}

async fn call(
    aws: &Session,
    operation: &Operation,
    wrapping: Wrapping<'_>,
    input: Json,
) -> Result<Json> {
    // A key's policy can set conditions on these, and CloudTrail records them.
    let context = json!({ "kyku:stack": wrapping.stack, "kyku:environment": wrapping.environment });
    let input = with(&input, json!({ "KeyId": wrapping.recipient, "EncryptionContext": context }));
    let tries = async {
        for pause in PAUSES {
            match aws.attempt(operation, input.clone()).await {
                Err(refusal) if refusal.error.failure != Failure::Fatal => {
                    tokio::time::sleep(pause).await
                }
                outcome => return outcome,
            }
        }
        aws.attempt(operation, input.clone()).await
    };
    let late = |_| Error::new(format!("{} got no answer within {TIMEOUT:?}", operation.title()));
    tokio::time::timeout(TIMEOUT, tries).await.map_err(late)?.map_err(refused)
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

fn refused(refusal: Refusal) -> Error {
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

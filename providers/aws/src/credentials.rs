//! Credentials, found by `aws-config` and kept until they are about to end.

use std::sync::{Mutex as SyncMutex, PoisonError};
use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use kyku::provider::{ApiError, ApiResult, Failure};
use tokio::sync::Mutex;

use crate::refusal::{SIGN_IN, explain};

/// A request must arrive before its credentials end.
const MARGIN: Duration = Duration::from_secs(60);
/// How long those that state no end are kept.
const KEPT_FOR: Duration = Duration::from_secs(15 * 60);

pub(crate) struct CredentialCache {
    provider: Option<SharedCredentialsProvider>,
    /// The credentials, and when they end.
    current: Mutex<Option<(Credentials, SystemTime)>>,
    secrets: SyncMutex<Vec<String>>,
}

impl CredentialCache {
    pub fn new(config: &SdkConfig) -> Self {
        let provider = config.credentials_provider();
        Self { provider, current: Mutex::default(), secrets: SyncMutex::default() }
    }

    /// The lock is held while they are looked for, so that calls side by side share one search.
    pub async fn get(&self) -> ApiResult<Credentials> {
        let (mut current, now) = (self.current.lock().await, SystemTime::now());
        if let Some((credentials, _)) = current.as_ref().filter(|(_, end)| now + MARGIN < *end) {
            return Ok(credentials.clone());
        }
        let credentials = self.find().await?;
        let secrets = [Some(credentials.secret_access_key()), credentials.session_token()];
        let mut known = self.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        for secret in secrets.into_iter().flatten() {
            if !known.iter().any(|it| it == secret) {
                known.push(secret.to_owned());
            }
        }
        *current = Some((credentials.clone(), credentials.expiry().unwrap_or(now + KEPT_FOR)));
        Ok(credentials)
    }

    /// Every secret key and token so far.
    pub fn secrets(&self) -> Vec<String> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    async fn find(&self) -> ApiResult<Credentials> {
        let missing = || ApiError::new(Failure::NoCredentials, "no AWS credentials were found");
        let found = self.provider.as_ref().ok_or_else(missing)?.provide_credentials().await;
        let credentials = found.map_err(|error| {
            match error {
                CredentialsError::CredentialsNotLoaded(_) => missing(),
                _ => ApiError::fatal(format!("cannot load AWS credentials: {}", explain(&error))),
            }
            .help(SIGN_IN)
        })?;
        // Both go into headers.
        let sent = [credentials.access_key_id(), credentials.session_token().unwrap_or_default()];
        if !sent.iter().all(|text| text.chars().all(|c| c.is_ascii_graphic())) {
            return Err(ApiError::fatal(
                "the AWS access key or session token holds a space or a control character",
            )
            .help("copy it again, as one word"));
        }
        Ok(credentials)
    }
}

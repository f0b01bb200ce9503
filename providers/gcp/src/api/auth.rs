//! Where the project and access tokens come from.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use gcp_auth::TokenProvider;
use kyku::Error;
use kyku::provider::{ApiError, ApiResult, Failure, Token, async_trait};
use kyku_http::{TokenSource, variable};
use tokio::sync::Mutex;

const TOKEN_VARIABLE: &str = "GOOGLE_OAUTH_ACCESS_TOKEN";
const KEY_FILE_VARIABLE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
/// GKE needs the second to know a service account by its address.
const SCOPES: &[&str] = &[
    "https://www.googleapis.com/auth/cloud-platform",
    "https://www.googleapis.com/auth/userinfo.email",
];

/// The project of the service account's key file. gcloud's current project is never taken, because it
/// changes with whatever the user last worked on.
pub(super) fn project() -> ApiResult<String> {
    let key = match variable(&[TOKEN_VARIABLE]) {
        Some(_) => None,
        None => gcp_auth::CustomServiceAccount::from_env().map_err(unusable)?,
    };
    key.as_ref().and_then(|key| key.project_id()).map(str::to_owned).ok_or_else(|| {
        ApiError::new(Failure::NoCredentials, "no Google Cloud project is set").help(format!(
            "set GOOGLE_PROJECT or call `.project(..)`; credentials come from {TOKEN_VARIABLE}, else Application Default Credentials"
        ))
    })
}

/// A source of access tokens.
pub(super) enum Auth {
    Fixed(String),
    /// Application Default Credentials, which renew a token when it is about to expire.
    Default(Mutex<Arc<dyn TokenProvider>>),
}

impl Auth {
    pub async fn from_env() -> ApiResult<Self> {
        Ok(match variable(&[TOKEN_VARIABLE]) {
            Some(token) => Self::Fixed(token),
            None => Self::Default(Mutex::new(gcp_auth::provider().await.map_err(unusable)?)),
        })
    }

    pub async fn current(&self) -> ApiResult<Token> {
        match self {
            Self::Fixed(token) => Ok(Token::new(token.clone(), None)),
            Self::Default(provider) => {
                let token = provider.lock().await.token(SCOPES).await.map_err(|error| {
                    let error = Error::from(error).context("cannot get a Google access token");
                    ApiError::from(error)
                        .meaning(Failure::Unreachable)
                        .help("check the network, and that the key or login has not been revoked")
                })?;
                let seconds = u64::try_from(token.expires_at().as_second()).unwrap_or(0);
                let expires = UNIX_EPOCH + Duration::from_secs(seconds);
                Ok(Token::new(token.as_str().to_owned(), Some(expires)))
            }
        }
    }
}

#[async_trait]
impl TokenSource for Auth {
    async fn token(&self) -> ApiResult<String> {
        Ok(self.current().await?.value.to_string())
    }

    /// A provider keeps its token until the stated expiry, so a refused one needs a new provider.
    async fn refresh(&self) -> ApiResult<bool> {
        let Self::Default(provider) = self else {
            return Ok(false);
        };
        *provider.lock().await = gcp_auth::provider().await.map_err(unusable)?;
        Ok(true)
    }
}

fn unusable(error: gcp_auth::Error) -> ApiError {
    match (error, variable(&[KEY_FILE_VARIABLE])) {
        (gcp_auth::Error::NoAuthMethod(..), _) => {
            ApiError::new(Failure::NoCredentials, "no Google Cloud credentials were found").help(
                format!("run `gcloud auth application-default login`, or set {TOKEN_VARIABLE}"),
            )
        }
        // serde's message can quote the file, which holds a private key.
        (gcp_auth::Error::Json(..), Some(file)) => ApiError::fatal(format!(
            "{file}, which {KEY_FILE_VARIABLE} names, is not a service account key in JSON with no byte order mark"
        ))
        .help(format!("download the key again; for any other login, set {TOKEN_VARIABLE}")),
        (error, Some(file)) => Error::from(error)
            .context(format!("cannot use {file}, which {KEY_FILE_VARIABLE} names"))
            .help("point the variable at a service account's key file, or unset it")
            .into(),
        (error, None) => Error::from(error).context("cannot load Google credentials").into(),
    }
}

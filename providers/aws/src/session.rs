//! Credentials, and calls to one region.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::{Builder, Connector};
use aws_smithy_runtime_api::client::http::SharedHttpClient;
use kyku::Json;
use kyku::provider::{ApiError, ApiResult, Failure};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::json::{column, typed};
use crate::refusal::{Refusal, SIGN_IN, explain};
use crate::wire::tables::ec2::DESCRIBE_REGIONS;
use crate::wire::tables::sts::GET_CALLER_IDENTITY;
use crate::wire::{self, Operation};

/// For this long after a create, "not found" may only mean "not yet".
const LAG: Duration = Duration::from_secs(120);

/// What all calls share.
pub(crate) struct Connection {
    config: SdkConfig,
    caller: OnceCell<Caller>,
    regions: OnceCell<Vec<String>>,
    last_create: Mutex<Option<Instant>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Caller {
    pub account: String,
}

impl Connection {
    pub async fn new(region: Option<&str>, profile: Option<&str>) -> Self {
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(Duration::from_secs(10))
            .operation_attempt_timeout(wire::REPLY_TIMEOUT);
        let mut loader = aws_config::defaults(BehaviorVersion::latest())
            .http_client(http_client())
            // The engine retries, because only it can tell whether a lost create was carried out.
            .retry_config(RetryConfig::disabled())
            .timeout_config(timeouts.build());
        if let Some(region) = region {
            loader = loader.region(Region::new(region.to_owned()));
        }
        if let Some(profile) = profile {
            loader = loader.profile_name(profile);
        }
        Self {
            config: loader.load().await,
            caller: OnceCell::new(),
            regions: OnceCell::new(),
            last_create: Mutex::default(),
        }
    }

    #[cfg(feature = "kms")]
    pub fn config(&self) -> &SdkConfig {
        &self.config
    }

    /// The provider's own region.
    pub fn home(&self) -> Option<&str> {
        self.config.region().map(Region::as_ref)
    }

    pub async fn credentials(&self) -> ApiResult<Credentials> {
        let missing = || ApiError::new(Failure::NoCredentials, "no AWS credentials were found");
        let provider = self.config.credentials_provider().ok_or_else(missing)?;
        provider.provide_credentials().await.map_err(|error| {
            match error {
                CredentialsError::CredentialsNotLoaded(_) => missing(),
                _ => ApiError::fatal(format!("cannot load AWS credentials: {}", explain(&error))),
            }
            .help(SIGN_IN)
        })
    }

    pub fn note_create(&self) {
        *self.last_create.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    fn lagging(&self) -> bool {
        let last_create = *self.last_create.lock().unwrap_or_else(PoisonError::into_inner);
        last_create.is_some_and(|moment| moment.elapsed() < LAG)
    }
}

/// The SDK's default client, proxy variables included, but with `ring` as its crypto provider.
fn http_client() -> SharedHttpClient {
    Builder::new().build_with_connector_fn(|settings, components| {
        let mut connector = Connector::builder().tls_provider(Provider::Rustls(CryptoMode::Ring));
        connector.set_connector_settings(settings.cloned());
        connector.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector.proxy_config(ProxyConfig::from_env()).build()
    })
}

/// Calls to one region.
pub(crate) struct Session {
    pub connection: Arc<Connection>,
    region: Region,
}

impl Session {
    pub fn new(connection: &Arc<Connection>, region: &str) -> Self {
        Self { connection: Arc::clone(connection), region: Region::new(region.to_owned()) }
    }

    pub fn region(&self) -> &str {
        self.region.as_ref()
    }

    pub async fn caller(&self) -> ApiResult<&Caller> {
        let ask = || async { typed(&self.call(&GET_CALLER_IDENTITY, json!({})).await?) };
        self.connection.caller.get_or_try_init(ask).await
    }

    /// The regions that the account can use.
    pub async fn enabled_regions(&self) -> ApiResult<&Vec<String>> {
        let ask = || async {
            let reply = self.call(&DESCRIBE_REGIONS, json!({})).await?;
            typed(&column(&reply["Regions"], "RegionName"))
        };
        self.connection.regions.get_or_try_init(ask).await
    }

    /// A call whose refusal the caller looks into.
    pub async fn attempt(&self, operation: &Operation, input: Json) -> Result<Json, Refusal> {
        let name = operation.name;
        match wire::send(&self.connection.config, &self.region, operation, &input).await {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(error)) => {
                let error = error.context(format!("cannot read the reply to {name}"));
                let error = ApiError::from(error).meaning(Failure::OutcomeUnknown);
                Err(Refusal { code: String::new(), error })
            }
            Err(failure) => {
                Err(Refusal::new(name, self.region(), &failure, self.connection.lagging()))
            }
        }
    }

    pub async fn call(&self, operation: &Operation, input: Json) -> ApiResult<Json> {
        Ok(self.attempt(operation, input).await?)
    }

    /// `None` if AWS says that what the input names does not exist.
    pub async fn if_found(&self, operation: &Operation, input: Json) -> ApiResult<Option<Json>> {
        match self.attempt(operation, input).await {
            Err(refusal) if refusal.is_not_found() => Ok(None),
            reply => Ok(Some(reply?)),
        }
    }

    /// A change for which the error `done` means that it was made already.
    pub async fn ensure(&self, operation: &Operation, input: Json, done: &str) -> ApiResult<()> {
        match self.attempt(operation, input).await {
            Err(refusal) if refusal.code != done => Err(refusal.into()),
            _ => Ok(()),
        }
    }
}

//! A client for the bucket that holds state.

use std::sync::Arc;
use std::time::Duration;

use kyku::provider::async_trait;
use kyku::provider::log::{self, Body, Status};
use kyku::provider::storage::{S3Access, S3Keys, S3Place};
use kyku::{Error, Result};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, AwsCredential};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService, ReqwestConnector,
};
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::{ClientOptions, CredentialProvider, ObjectStore, RetryConfig};

use super::{Access, SERVICE};
use crate::clock;
use crate::crypto::mask;

/// Credentials in the environment come before a provider's profile, so that state can be kept in
/// another account, or on another cloud.
const SOURCES: [&str; 4] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];

pub(super) async fn connect(
    scheme: &str,
    bucket: &str,
    access: &Access,
) -> Result<Arc<dyn ObjectStore>> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, and is the one provider linked"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut retry = RetryConfig {
        max_retries: 6,
        retry_timeout: Duration::from_secs(60),
        ..RetryConfig::default()
    };
    retry.backoff.init_backoff =
        clock::scaled(retry.backoff.init_backoff).max(Duration::from_millis(1));
    if scheme == "gs" {
        let builder = GoogleCloudStorageBuilder::from_env().with_bucket_name(bucket);
        return Ok(Arc::new(builder.with_retry(retry).with_http_connector(Logging).build()?));
    }

    let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retry);
    if SOURCES.iter().all(|name| std::env::var_os(name).is_none()) {
        match access {
            Some(access) => builder = as_the_provider_does(builder, access).await?,
            None => check_metadata_is_meant()?,
        }
    }
    let setting = |key| builder.get_config_value(&key);
    for key in [AmazonS3ConfigKey::SecretAccessKey, AmazonS3ConfigKey::Token] {
        if let Some(secret) = setting(key) {
            mask::remember_strong(&secret);
        }
    }
    let endpoint =
        setting(AmazonS3ConfigKey::S3Endpoint).or_else(|| setting(AmazonS3ConfigKey::Endpoint));
    let is_plain = endpoint.is_some_and(|endpoint| endpoint.starts_with("http://"));
    Ok(Arc::new(builder.with_allow_http(is_plain).with_http_connector(Logging).build()?))
}

async fn as_the_provider_does(
    mut builder: AmazonS3Builder,
    access: &Arc<dyn S3Access>,
) -> Result<AmazonS3Builder> {
    // Missing credentials are told here in the provider's words, and not inside a failed request.
    access.keys().await?;
    let S3Place { region, endpoint } = access.place().await?;
    for (key, value) in
        [(AmazonS3ConfigKey::Region, region), (AmazonS3ConfigKey::Endpoint, endpoint)]
    {
        if let (None, Some(value)) = (builder.get_config_value(&key), value) {
            builder = builder.with_config(key, value);
        }
    }
    Ok(builder.with_credentials(Arc::new(ProvidersKeys(Arc::clone(access)))))
}

/// With nothing in the environment, the client asks the machine's metadata service.
fn check_metadata_is_meant() -> Result<()> {
    let is_disabled = std::env::var("AWS_EC2_METADATA_DISABLED")
        .is_ok_and(|flag| flag.eq_ignore_ascii_case("true"));
    if !is_disabled && std::env::var_os("AWS_PROFILE").is_none() {
        return Ok(());
    }
    Err(Error::new("there are no credentials for the state's bucket")
        .help("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; a profile or SSO needs `stack.provider(Aws::from_env())`"))
}

#[derive(Debug)]
struct ProvidersKeys(Arc<dyn S3Access>);

#[async_trait]
impl CredentialProvider for ProvidersKeys {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let unloaded = |error: Error| object_store::Error::Generic {
            store: "S3",
            source: error.message().into(),
        };
        let S3Keys { id, secret, token } = self.0.keys().await.map_err(unloaded)?;
        token.iter().chain([&secret]).for_each(|secret| mask::remember_strong(secret));
        Ok(Arc::new(AwsCredential { key_id: id, secret_key: secret, token }))
    }
}

/// Puts each request in the log, those that the client repeats by itself too.
#[derive(Debug)]
struct Logging;

#[derive(Debug)]
struct Logged(HttpClient);

impl HttpConnector for Logging {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Logged(ReqwestConnector::default().connect(options)?)))
    }
}

#[async_trait]
impl HttpService for Logged {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let line = || format!("{} {}", request.method(), request.uri());
        let call = log::begin(SERVICE, line, || Body::Closed(request.body().content_length()));
        let reply = self.0.execute(request).await?;
        call.end(Status::Http(reply.status().as_u16()), || Body::None);
        Ok(reply)
    }
}

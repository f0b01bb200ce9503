//! Credentials, and calls to one region.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use aws_config::{Region, SdkConfig};
use kyku::Json;
use kyku::provider::{ApiError, ApiResult, Failure};
use kyku_http::Transport;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::AwsAccess;
use crate::credentials::CredentialCache;
use crate::json::{column, typed};
use crate::refusal::Refusal;
use crate::wire::tables::ec2::DESCRIBE_REGIONS;
use crate::wire::tables::sts::GET_CALLER_IDENTITY;
use crate::wire::{self, Operation, Request, ServiceError, Signing};

/// For this long after a create, "not found" may only mean "not yet".
const LAG: Duration = Duration::from_secs(120);

/// What all calls share.
pub(crate) struct Connection {
    config: SdkConfig,
    transport: Arc<Transport>,
    pub credentials: CredentialCache,
    /// Whether EC2's requests are left to its SDK.
    #[cfg(feature = "ec2-sdk")]
    pub uses_sdk: bool,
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
    pub async fn new(access: &AwsAccess) -> ApiResult<Self> {
        let transport = Arc::new(Transport::from_env()?);
        let config = access.load(Arc::clone(&transport)).await?;
        Ok(Self {
            credentials: CredentialCache::new(&config),
            config,
            transport,
            #[cfg(feature = "ec2-sdk")]
            uses_sdk: true,
            caller: OnceCell::new(),
            regions: OnceCell::new(),
            last_create: Mutex::default(),
        })
    }

    /// The provider's own region.
    pub fn home(&self) -> Option<&str> {
        self.config.region().map(Region::as_ref)
    }

    async fn request(
        &self,
        region: &str,
        operation: &Operation,
        input: &Json,
    ) -> ApiResult<Request> {
        let credentials = self.credentials.get().await?;
        let signing =
            Signing { config: &self.config, region, credentials, time: SystemTime::now() };
        #[cfg(feature = "ec2-sdk")]
        if self.uses_sdk && wire::sdk::makes(operation) {
            return Ok(wire::sdk::request(&signing, operation, input).await?);
        }
        Ok(wire::request(&signing, operation, input)?)
    }

    /// The address that settings give for S3, if they do.
    pub fn s3_endpoint(&self) -> Option<String> {
        wire::configured(&self.config, "S3")
    }

    pub fn note_create(&self) {
        *self.last_create.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    fn lagging(&self) -> bool {
        let last_create = *self.last_create.lock().unwrap_or_else(PoisonError::into_inner);
        last_create.is_some_and(|moment| moment.elapsed() < LAG)
    }
}

/// Calls to one region.
pub(crate) struct Session {
    pub connection: Arc<Connection>,
    region: String,
}

impl Session {
    pub fn new(connection: &Arc<Connection>, region: &str) -> Self {
        Self { connection: Arc::clone(connection), region: region.to_owned() }
    }

    pub fn region(&self) -> &str {
        &self.region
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
        self.exchange(operation, &input).await
    }

    async fn exchange(&self, operation: &Operation, input: &Json) -> Result<Json, Refusal> {
        let (name, region, connection) = (&operation.title(), self.region(), &self.connection);
        let unanswered = |error| Refusal::without_reply(name, region, error);
        let request = connection.request(region, operation, input).await.map_err(unanswered)?;
        let reply = connection.transport.send_as(name, "AWS", request).await.map_err(unanswered)?;
        if !reply.status().is_success() {
            let (status, said) = (reply.status().as_u16(), ServiceError::read(operation, &reply));
            return Err(Refusal::new(name, region, status, said, connection.lagging()));
        }
        wire::decode(operation, reply.body()).map_err(|error| {
            let error = error.context(format!("cannot read the reply to {name}"));
            let error = ApiError::from(error).meaning(Failure::OutcomeUnknown);
            Refusal { code: String::new(), error }
        })
    }

    pub async fn call(&self, operation: &Operation, input: Json) -> ApiResult<Json> {
        Ok(self.attempt(operation, input).await?)
    }

    /// `None` if AWS says that what the input names does not exist.
    pub async fn if_found(&self, operation: &Operation, input: Json) -> ApiResult<Option<Json>> {
        match self.exchange(operation, &input).await {
            Err(refusal) if refusal.says_gone(operation.name, &input) => Ok(None),
            // Something that it used is on its way out, and the object itself is still there.
            Err(refusal) if refusal.is_not_found() => Err(refusal.error.meaning(Failure::InUse)),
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

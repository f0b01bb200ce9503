//! An HTTP client that keeps the request and sends nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;
use kyku::Json;
use percent_encoding::percent_decode_str;

use crate::wire::{Operation, send};

/// Headers that differ between any two requests, or with the order of a body's keys.
const VOLATILE: [&str; 6] = [
    "amz-sdk-invocation-id",
    "authorization",
    "content-length",
    "user-agent",
    "x-amz-date",
    "x-amz-user-agent",
];

/// A request, less what does not carry meaning.
#[derive(Debug, PartialEq)]
pub(super) struct Sent {
    method: String,
    address: String,
    query: Json,
    headers: BTreeMap<String, String>,
    pub body: Json,
}

fn pairs(text: &str) -> Json {
    let decode = |text| percent_decode_str(text).decode_utf8().unwrap().into_owned();
    let mut pairs = serde_json::Map::new();
    for pair in text.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        assert!(!pair.contains(['+', ' ']), "{pair} is not escaped");
        assert!(pairs.insert(decode(key), decode(value).into()).is_none(), "{key} is sent twice");
    }
    pairs.into()
}

impl From<HttpRequest> for Sent {
    fn from(request: HttpRequest) -> Self {
        let (address, query) = request.uri().split_once('?').unwrap_or((request.uri(), ""));
        let text = std::str::from_utf8(request.body().bytes().unwrap()).unwrap();
        let length = request.headers().get("content-length").unwrap_or("0");
        assert_eq!(length, text.len().to_string());
        let body = match request.headers().get("content-type").unwrap_or_default() {
            "application/x-www-form-urlencoded" => pairs(text),
            json if json.contains("json") => serde_json::from_str(text).unwrap(),
            _ => text.into(),
        };
        let headers = request.headers().iter().filter(|(name, _)| !VOLATILE.contains(name));
        Self {
            method: request.method().to_owned(),
            address: address.to_owned(),
            query: pairs(query),
            headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            body,
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Slot(Arc<Mutex<Option<HttpRequest>>>);

impl HttpConnector for Slot {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        *self.0.lock().unwrap() = Some(request);
        HttpConnectorFuture::ready(Err(ConnectorError::user("captured".into())))
    }
}

pub(super) struct Capture {
    pub config: SdkConfig,
    slot: Slot,
}

impl Capture {
    pub fn new() -> Self {
        let slot = Slot::default();
        let connector = SharedHttpConnector::new(slot.clone());
        let credentials = Credentials::new("dummy", "dummy", None, None, "test");
        let config = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new("eu-west-1"))
            .endpoint_url("http://127.0.0.1:9")
            .credentials_provider(SharedCredentialsProvider::new(credentials))
            .retry_config(RetryConfig::disabled())
            .http_client(http_client_fn(move |_, _| connector.clone()))
            .build();
        Self { config, slot }
    }

    /// The request that was made last.
    pub fn take(&self) -> Sent {
        self.slot.0.lock().unwrap().take().expect("a request was built").into()
    }

    /// The request that Kyku makes of `input`.
    pub async fn send(&self, operation: &Operation, input: &Json) -> Sent {
        let _ = send(&self.config, self.config.region().unwrap(), operation, input).await;
        self.take()
    }
}

//! A request, less what carries no meaning.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use aws_config::{BehaviorVersion, SdkConfig};
use aws_credential_types::Credentials;
use kyku::Json;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::json;

use crate::wire::{Operation, Request, Signing, request};

pub(super) const LOOPBACK: &str = "http://127.0.0.1:9";

/// Headers that differ between any two requests, or that only tell of the SDK itself.
const VOLATILE: [&str; 7] = [
    "amz-sdk-invocation-id",
    "amz-sdk-request",
    "authorization",
    "content-length",
    "user-agent",
    "x-amz-date",
    "x-amz-user-agent",
];

#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Sent {
    pub method: String,
    /// The region and the service that it is signed for.
    pub scope: String,
    pub address: String,
    pub query: Json,
    pub headers: BTreeMap<String, String>,
    pub body: Json,
}

fn pairs(text: &str) -> Json {
    let decode = |text| percent_decode_str(text).decode_utf8().unwrap().into_owned();
    let mut pairs = serde_json::Map::new();
    for pair in text.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        assert!(!pair.contains(['+', ' ']), "{pair} is not escaped");
        let value = Json::from(decode(value));
        let both = |earlier: &mut Json| *earlier = json!([earlier, value]);
        pairs.entry(decode(key)).and_modify(both).or_insert(value.clone());
    }
    pairs.into()
}

impl From<Request> for Sent {
    fn from(request: Request) -> Self {
        let uri = request.uri().to_string();
        let (address, query) = uri.split_once('?').unwrap_or((&uri, ""));
        let header = |name| request.headers().get(name).map(|it| it.to_str().unwrap());
        let text = std::str::from_utf8(request.body()).unwrap();
        assert_eq!(header("content-length").unwrap_or("0"), text.len().to_string());
        let body = match header("content-type").unwrap_or_default() {
            "application/x-www-form-urlencoded" => pairs(text),
            json if json.contains("json") => serde_json::from_str(text).unwrap(),
            _ => text.into(),
        };
        let scope: Vec<_> = header("authorization").unwrap().split('/').skip(2).take(2).collect();
        let names = request.headers().keys().map(|name| name.as_str());
        let names = names.filter(|name| !VOLATILE.contains(name));
        Self {
            method: request.method().to_string(),
            scope: scope.join("/"),
            address: address.to_owned(),
            query: pairs(query),
            headers: names
                .map(|name| (name.to_owned(), header(name).unwrap().to_owned()))
                .collect(),
            body,
        }
    }
}

impl Sent {
    /// What Kyku makes of `input`.
    pub fn of(operation: &Operation, input: &Json) -> Self {
        let config = config("", Some(LOOPBACK));
        request(&signing(&config, "eu-west-1"), operation, input).unwrap().into()
    }

    /// A token that the input did not give is random, so only its length is kept.
    pub fn without_token(mut self, operation: &Operation, input: &Json) -> Self {
        if let Some(member) = operation.token.filter(|member| input.get(member).is_none()) {
            self.body[member] = self.body[member].as_str().unwrap().len().into();
        }
        self
    }
}

/// `variant` may hold the words `fips` and `dual`.
pub(super) fn config(variant: &str, endpoint: Option<&str>) -> SdkConfig {
    let mut config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .use_fips(variant.contains("fips"))
        .use_dual_stack(variant.contains("dual"));
    config.set_endpoint_url(endpoint.map(str::to_owned));
    config.build()
}

pub(super) fn signing<'a>(config: &'a SdkConfig, region: &'a str) -> Signing<'a> {
    let credentials = Credentials::new("dummy", "dummy", None, None, "test");
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
    Signing { config, region, credentials, time }
}

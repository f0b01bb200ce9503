//! EC2's requests, made by the official SDK.
//!
//! The SDK runs the operation with an empty input, and finds the endpoint and signs. An interceptor
//! gives it the body, and its HTTP client hands the finished request over to be sent as any other.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use aws_config::Region;
use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_sdk_ec2::config::Builder;
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::BeforeTransmitInterceptorContextMut;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::ConfigBag;
use kyku::{Error, Json, Result};

use super::encode::encode;
use super::shape::{Operation, Protocol};
use super::tables::ec2_sdk::start;
use super::{Request, Signing};
use crate::refusal::explain;

/// An operation on its way. It ends with the words of its error, if it has one.
pub(super) type Sending = Pin<Box<dyn Future<Output = Option<String>> + Send>>;

/// Erases an operation's types. This is all the code that is compiled for each one.
pub(super) fn sending<T, E: std::error::Error + 'static>(
    future: impl Future<Output = Result<T, E>> + Send + 'static,
) -> Sending {
    let future = Box::pin(future);
    Box::pin(async move { future.await.err().map(|error| explain(&error)) })
}

pub(crate) fn makes(operation: &Operation) -> bool {
    operation.protocol == Protocol::Ec2
}

pub(crate) async fn request(
    signing: &Signing<'_>,
    operation: &Operation,
    input: &Json,
) -> Result<Request> {
    let body = encode(operation, input).body.map(|body| body.text).unwrap_or_default();
    let handover = Handover::default();
    let config = handover.config(signing).interceptor(WithBody(body));
    let client = aws_sdk_ec2::Client::from_conf(config.build());
    let sending =
        start(&client, operation.name).ok_or_else(|| Error::new("EC2 has no such call"))?;
    let failure = sending.await;
    handover.take().ok_or_else(|| Error::new(failure.unwrap_or_default()))
}

/// An HTTP client that keeps the request, and sends nothing.
#[derive(Clone, Default)]
pub(super) struct Handover(Arc<Mutex<Option<Request>>>);

impl Handover {
    /// The settings of an SDK client whose request ends up here.
    pub fn config(&self, signing: &Signing<'_>) -> Builder {
        let connector = SharedHttpConnector::new(self.clone());
        Builder::from(signing.config)
            .region(Region::new(signing.region.to_owned()))
            .credentials_provider(signing.credentials.clone())
            .identity_cache(IdentityCache::no_cache())
            .retry_config(RetryConfig::disabled())
            .http_client(http_client_fn(move |_, _| connector.clone()))
    }

    pub fn take(&self) -> Option<Request> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl HttpConnector for Handover {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let request = request.try_into_http1x().ok();
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) =
            request.map(|it| it.map(|body| body.bytes().unwrap_or_default().to_vec()));
        HttpConnectorFuture::ready(Err(ConnectorError::user("it was handed over".into())))
    }
}

struct WithBody(String);

impl Intercept for WithBody {
    fn name(&self) -> &'static str {
        "Kyku"
    }

    // The signature is computed later than this.
    fn modify_before_retry_loop(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let request = context.request_mut();
        request.headers_mut().try_insert("content-length", self.0.len().to_string())?;
        *request.body_mut() = self.0.as_str().into();
        Ok(())
    }
}

// The SDK wants both to be `Debug`, and a body may hold secrets.
impl fmt::Debug for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handover(..)")
    }
}

impl fmt::Debug for WithBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("WithBody(..)")
    }
}

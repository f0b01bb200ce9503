//! One call through the SDK.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aws_config::{Region, SdkConfig};
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::{
    BeforeDeserializationInterceptorContextMut, BeforeTransmitInterceptorContextMut,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::config_bag::ConfigBag;
use aws_smithy_types::error::metadata::{ErrorMetadata, ProvideErrorMetadata};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kyku::provider::MAX_REPLY_BYTES;
use kyku::{Error, Json};

use super::decode::decode;
use super::encode::{Body, Encoded, encode};
use super::shape::Operation;

/// How long the head of a reply may take, and then its body.
pub(crate) const REPLY_TIMEOUT: Duration = Duration::from_secs(120);

/// The failure of any operation.
pub(crate) type SdkFailure = Box<SdkError<ErrorMetadata, HttpResponse>>;

pub(super) type Sending = Pin<Box<dyn Future<Output = Result<(), SdkFailure>> + Send>>;

/// What a table needs to start an operation.
pub(super) struct Call<'a> {
    pub config: &'a SdkConfig,
    pub region: &'a Region,
    pub exchange: Exchange,
    #[cfg_attr(not(feature = "full"), allow(dead_code, reason = "only REST services have labels"))]
    input: &'a Json,
}

#[cfg_attr(not(feature = "full"), allow(dead_code, reason = "only REST services have labels"))]
impl Call<'_> {
    pub fn label(&self, name: &str) -> &str {
        self.input.get(name).and_then(Json::as_str).unwrap_or_default()
    }

    pub fn labels(&self, name: &str) -> Vec<String> {
        let items = self.input.get(name).and_then(Json::as_array).into_iter().flatten();
        items.filter_map(Json::as_str).map(str::to_owned).collect()
    }
}

/// Sends `input`. The inner error is that of a reply that cannot be read.
pub(crate) async fn send(
    config: &SdkConfig,
    region: &Region,
    operation: &Operation,
    input: &Json,
) -> Result<kyku::Result<Json>, SdkFailure> {
    let exchange = Exchange(Arc::new((encode(operation, input), Mutex::default())));
    let call = Call { config, region, exchange, input };
    let outcome = (operation.send)(&call).await;
    let reply = call.exchange.reply().take();
    let body = match reply {
        Some(body) => body,
        None => outcome.map(|()| SdkBody::empty())?,
    };
    Ok(read(body).await.and_then(|bytes| decode(operation, &bytes)))
}

async fn read(body: SdkBody) -> kyku::Result<Vec<u8>> {
    match tokio::time::timeout(REPLY_TIMEOUT, body.collect()).await? {
        Ok(whole) => Ok(whole.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(Error::new(format!("it is over the limit of {} MiB", MAX_REPLY_BYTES >> 20))
                .help("check AWS_ENDPOINT_URL"))
        }
        Err(error) => Err(Error::from(&*error)),
    }
}

/// Erases an operation's types. This is all the code that is compiled for each one.
pub(super) fn sending<T, E: ProvideErrorMetadata>(
    future: impl Future<Output = Result<T, SdkError<E, HttpResponse>>> + Send + 'static,
) -> Sending {
    let future = Box::pin(future);
    Box::pin(async move {
        match future.await {
            Ok(_) => Ok(()),
            Err(error) => Err(Box::new(error.map_service_error(|error| error.meta().clone()))),
        }
    })
}

/// The interceptor: what to add to the request, and the unread body of a success.
#[derive(Clone)]
pub(super) struct Exchange(Arc<(Encoded, Mutex<Option<SdkBody>>)>);

impl Exchange {
    fn reply(&self) -> MutexGuard<'_, Option<SdkBody>> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Exchange(..)")
    }
}

impl Intercept for Exchange {
    fn name(&self) -> &'static str {
        "Kyku"
    }

    // Checksums and the signature are computed later than this.
    fn modify_before_retry_loop(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        merge(context.request_mut(), &self.0.0)
    }

    // The SDK reads only refusals. Its types for a success would take long to fill, and go unused.
    fn modify_before_deserialization(
        &self,
        context: &mut BeforeDeserializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let response = context.response_mut();
        let body = SdkBody::from_body_1_x(Limited::new(response.take_body(), MAX_REPLY_BYTES));
        if response.status().is_success() {
            *self.reply() = Some(body);
            return Err("the reply was taken".into());
        }
        *response.body_mut() = body;
        Ok(())
    }
}

fn merge(request: &mut HttpRequest, encoded: &Encoded) -> Result<(), BoxError> {
    if !encoded.query.is_empty() {
        let uri = request.uri().trim_end_matches('?');
        let joint = if uri.contains('?') { '&' } else { '?' };
        request.set_uri(format!("{uri}{joint}{}", encoded.query.join("&")))?;
    }
    for (name, value) in &encoded.headers {
        request.headers_mut().try_insert(name.to_ascii_lowercase(), value.clone())?;
    }
    // The SDK's own body holds the action, and a client token unless the input gives one.
    let own = std::str::from_utf8(request.body().bytes().unwrap_or_default())?;
    let body = match &encoded.body {
        Body::Unchanged => return Ok(()),
        Body::Form(pairs) => {
            let own = own.split('&').filter_map(|pair| pair.split_once('='));
            let kept = own.filter(|(key, _)| {
                matches!(*key, "Action" | "Version") || pairs.iter().all(|(ours, _)| ours != key)
            });
            let ours = pairs.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            let pairs = kept.chain(ours).map(|(key, value)| format!("{key}={value}"));
            pairs.collect::<Vec<_>>().join("&")
        }
        Body::Json(entries) => {
            let mut all =
                if own.is_empty() { serde_json::Map::new() } else { serde_json::from_str(own)? };
            all.extend(entries.clone());
            Json::Object(all).to_string()
        }
        Body::Document(content_type, text) => {
            request.headers_mut().try_insert("content-type", *content_type)?;
            text.clone()
        }
    };
    request.headers_mut().try_insert("content-length", body.len().to_string())?;
    *request.body_mut() = SdkBody::from(body);
    Ok(())
}

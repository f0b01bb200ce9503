//! One call through the SDK.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use aws_config::{Region, SdkConfig};
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::{
    AfterDeserializationInterceptorContextRef, BeforeTransmitInterceptorContextMut,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::config_bag::ConfigBag;
use aws_smithy_types::error::metadata::{ErrorMetadata, ProvideErrorMetadata};
use kyku::Json;

use super::decode::decode;
use super::encode::{Body, Encoded, encode};
use super::shape::Operation;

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
    let exchange = Exchange(Arc::new((encode(operation, input), OnceLock::new())));
    let call = Call { config, region, exchange, input };
    (operation.send)(&call).await?;
    Ok(decode(operation, call.exchange.0.1.get().map_or(&[], Vec::as_slice)))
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

/// The interceptor: what to add to the request, and the body of the reply.
#[derive(Clone)]
pub(super) struct Exchange(Arc<(Encoded, OnceLock<Vec<u8>>)>);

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

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        self.0.1.get_or_init(|| context.response().body().bytes().unwrap_or_default().to_vec());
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

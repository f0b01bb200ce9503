//! Kyku's HTTP client as the SDK's, for `aws-config` and for custom resources.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;
use kyku_http::Transport;

pub(crate) fn http_client(transport: Arc<Transport>) -> SharedHttpClient {
    http_client_fn(move |settings, _| {
        let to_connect = settings.connect_timeout().unwrap_or_default();
        let timeout = settings.read_timeout().map(|to_read| to_connect + to_read);
        SharedHttpConnector::new(Connector { transport: Arc::clone(&transport), timeout })
    })
}

#[derive(Clone)]
struct Connector {
    transport: Arc<Transport>,
    /// The search for credentials sets a short one, for a metadata service that may not be there.
    timeout: Option<Duration>,
}

impl Connector {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, ConnectorError> {
        let (head, body) = request.try_into_http1x().map_err(unsendable)?.into_parts();
        let body = ByteStream::new(body).collect().await.map_err(unsendable)?.to_vec();
        let reply = self.transport.send("AWS", http::Request::from_parts(head, body)).await;
        let reply = reply.map_err(|failed| ConnectorError::io(failed.error.message().into()))?;
        HttpResponse::try_from(reply.map(SdkBody::from)).map_err(unsendable)
    }
}

fn unsendable(error: impl std::error::Error + Send + Sync + 'static) -> ConnectorError {
    ConnectorError::other(Box::new(error), None)
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let connector = self.clone();
        HttpConnectorFuture::new(async move {
            let Some(timeout) = connector.timeout else { return connector.send(request).await };
            let reply = tokio::time::timeout(timeout, connector.send(request)).await;
            reply.map_err(|elapsed| ConnectorError::timeout(Box::new(elapsed)))?
        })
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Connector(..)")
    }
}

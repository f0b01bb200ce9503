//! Bytes to and from a server: TLS, timeouts and the size limit.

use std::sync::OnceLock;
use std::time::Duration;

use kyku::Error;
use kyku::provider::log::{self, Body, Status};
use kyku::provider::{ApiError, ApiResult, Failure, MAX_REPLY_BYTES};

const TIMEOUT: Duration = Duration::from_secs(60);
const TIMEOUT_VARIABLE: &str = "KYKU_HTTP_TIMEOUT";

/// What a [`Client`](crate::Client) sends through, for a provider that makes its own requests.
///
/// Its connection pools are made on first use: reading the system's roots is slow, and `http://`
/// needs none.
pub struct Transport {
    timeout: Duration,
    plain: OnceLock<ApiResult<reqwest::Client>>,
    tls: OnceLock<ApiResult<reqwest::Client>>,
}

impl Transport {
    /// One that waits 60 seconds for a reply, or as long as `KYKU_HTTP_TIMEOUT` says.
    pub fn from_env() -> ApiResult<Self> {
        let text = std::env::var(TIMEOUT_VARIABLE).unwrap_or_default();
        Ok(Self { timeout: timeout(&text)?, plain: OnceLock::new(), tls: OnceLock::new() })
    }

    /// Sends a request once, and reads the whole reply. Errors call the server `cloud`.
    pub async fn send(
        &self,
        cloud: &str,
        request: http::Request<Vec<u8>>,
    ) -> ApiResult<http::Response<Vec<u8>>> {
        self.send_as("", cloud, request).await
    }

    /// The same, for an API whose URLs do not say what is asked. The log names the `operation`.
    pub async fn send_as(
        &self,
        operation: &str,
        cloud: &str,
        request: http::Request<Vec<u8>>,
    ) -> ApiResult<http::Response<Vec<u8>>> {
        let line = || format!("{operation} {} {}", request.method(), request.uri());
        let logged = log::begin(cloud, line, || Body::Bytes(request.body().clone()));
        let reply = self.exchange(cloud, request).await?;
        logged.end(Status::Http(reply.status().as_u16()), || Body::Bytes(reply.body().clone()));
        Ok(reply)
    }

    async fn exchange(
        &self,
        cloud: &str,
        request: http::Request<Vec<u8>>,
    ) -> ApiResult<http::Response<Vec<u8>>> {
        let request = reqwest::Request::try_from(request)?;
        let origin = request.url().origin().ascii_serialization();
        let failed = |error| self.failure(cloud, &origin, error);

        let mut response = self.pool(request.url())?.execute(request).await.map_err(failed)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            if body.len() + chunk.len() > MAX_REPLY_BYTES {
                let megabytes = MAX_REPLY_BYTES >> 20;
                let message =
                    format!("the reply from {origin} is over the limit of {megabytes} MiB");
                return Err(ApiError::new(Failure::OutcomeUnknown, message)
                    .help(format!("check that this address is {cloud}'s API")));
            }
            body.extend_from_slice(&chunk);
        }

        let mut reply = http::Response::new(body);
        *reply.status_mut() = response.status();
        *reply.headers_mut() = std::mem::take(response.headers_mut());
        Ok(reply)
    }

    fn pool(&self, url: &url::Url) -> ApiResult<&reqwest::Client> {
        let tls = url.scheme() == "https";
        let pool = if tls { &self.tls } else { &self.plain };
        pool.get_or_init(|| self.build(tls)).as_ref().map_err(ApiError::clone)
    }

    fn build(&self, tls: bool) -> ApiResult<reqwest::Client> {
        // This fails only if the program has chosen a provider already, which then serves.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and is the one provider linked"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = reqwest::Client::builder()
            .user_agent(concat!("kyku/", env!("CARGO_PKG_VERSION")))
            // A redirect would carry the request, and maybe the token, to an address nobody chose.
            .redirect(reqwest::redirect::Policy::none())
            // Only the engine knows whether a request may be sent twice.
            .retry(reqwest::retry::never())
            .connect_timeout(self.timeout / 2)
            .timeout(self.timeout);
        let builder = if tls { builder } else { builder.tls_certs_only([]) };
        builder.build().map_err(|error| {
            let error = Error::from(error).context("cannot set up TLS");
            error.help("install the system's CA certificates, or set SSL_CERT_FILE").into()
        })
    }

    fn failure(&self, cloud: &str, origin: &str, error: reqwest::Error) -> ApiError {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        if error.is_connect() {
            ApiError::new(
                Failure::Unreachable,
                format!("cannot reach {cloud} at {origin}: {cause}"),
            )
            .help("check the network, any proxy, and the endpoint")
        } else if error.is_timeout() {
            let message = format!("{cloud} did not answer within {:?}", self.timeout);
            ApiError::new(Failure::OutcomeUnknown, message).help(format!(
                "run the command again; {TIMEOUT_VARIABLE} sets the wait, in seconds"
            ))
        } else {
            ApiError::new(Failure::OutcomeUnknown, format!("{cloud}'s reply was lost: {cause}"))
                .help("run the command again")
        }
    }
}

fn timeout(text: &str) -> ApiResult<Duration> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(TIMEOUT);
    }
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| {
        ApiError::fatal(format!("{TIMEOUT_VARIABLE} is {text:?}, which is not a time to wait"))
            .help("set it to a number of seconds, above 0 and up to 86400")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timeout_is_a_positive_number_of_seconds() {
        assert_eq!(timeout("").unwrap(), TIMEOUT);
        assert_eq!(timeout(" 0.5\r\n").unwrap(), Duration::from_millis(500));
        for text in ["0", "-1", "NaN", "inf", "1e30", "5s"] {
            assert!(timeout(text).is_err(), "{text}");
        }
    }
}

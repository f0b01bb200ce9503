//! One request to one cloud.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, StatusCode};
use kyku::Json;
use kyku::provider::{ApiError, ApiResult};
use serde::de::DeserializeOwned;

use crate::limit::Budget;
use crate::transport::Transport;
use crate::{Bearer, Credentials, Dialect, Path, Reply, TokenSource};

/// A base address, credentials and a dialect, around a connection pool.
///
/// It follows no redirect, gives up on a request after 60 seconds (or `KYKU_HTTP_TIMEOUT`), and
/// reads at most [`MAX_REPLY_BYTES`](kyku::provider::MAX_REPLY_BYTES).
#[derive(Clone)]
pub struct Client {
    base: String,
    dialect: Arc<dyn Dialect>,
    credentials: Option<Arc<dyn Credentials>>,
    headers: Vec<(&'static str, String)>,
    transport: Arc<Transport>,
    budget: Arc<Budget>,
}

/// A request, before it has an address or credentials.
#[derive(Clone)]
#[must_use]
pub struct Request {
    method: Method,
    path: Path,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Request {
    /// A request with no body.
    pub fn new(method: Method, path: Path) -> Self {
        Self { method, path, headers: Vec::new(), body: Vec::new() }
    }

    /// Sets a JSON body.
    pub fn json(self, body: &Json) -> Self {
        self.body("application/json", body.to_string())
    }

    /// Sets any body.
    pub fn body(self, content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }.header("content-type", content_type)
    }

    /// Adds a header.
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

impl Client {
    /// A client for the API at `base`, which may have a path.
    pub fn new(base: &str, dialect: impl Dialect + 'static) -> ApiResult<Self> {
        Ok(Self {
            base: base_address(dialect.name(), base)?,
            dialect: Arc::new(dialect),
            credentials: None,
            headers: Vec::new(),
            transport: Arc::new(Transport::from_env()?),
            budget: Arc::default(),
        })
    }

    /// A client for another address of the same cloud, with the same credentials and connections.
    pub fn at(&self, base: &str) -> ApiResult<Self> {
        Ok(Self { base: base_address(self.dialect.name(), base)?, ..self.clone() })
    }

    /// Every request carries a bearer token.
    #[must_use]
    pub fn bearer(self, source: impl TokenSource + 'static) -> Self {
        self.credentials(Bearer::new(source))
    }

    /// Every request is authorized by `credentials`.
    #[must_use]
    pub fn credentials(self, credentials: impl Credentials + 'static) -> Self {
        Self { credentials: Some(Arc::new(credentials)), ..self }
    }

    /// Every request carries this header.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// The answer to [`Api::pace`](kyku::provider::Api::pace), from the latest reply's headers.
    pub fn pace(&self) -> Duration {
        self.budget.pace()
    }

    /// The answer to [`Api::credentials`](kyku::provider::Api::credentials).
    pub fn secrets(&self) -> Vec<String> {
        self.credentials.as_ref().map(|credentials| credentials.secrets()).unwrap_or_default()
    }

    /// Reads something that must exist.
    pub async fn get<T: DeserializeOwned>(&self, path: Path) -> ApiResult<T> {
        self.send(Request::new(Method::GET, path)).await?.json()
    }

    /// Reads something. `None` only if the cloud itself says that it does not exist.
    pub async fn get_opt<T: DeserializeOwned>(&self, path: Path) -> ApiResult<Option<T>> {
        self.send(Request::new(Method::GET, path)).await?.json_opt()
    }

    /// Sends a `POST`.
    pub async fn post<T: DeserializeOwned>(&self, path: Path, body: &Json) -> ApiResult<T> {
        self.send(Request::new(Method::POST, path).json(body)).await?.json()
    }

    /// Sends a `PUT`.
    pub async fn put<T: DeserializeOwned>(&self, path: Path, body: &Json) -> ApiResult<T> {
        self.send(Request::new(Method::PUT, path).json(body)).await?.json()
    }

    /// Sends a `PATCH`.
    pub async fn patch<T: DeserializeOwned>(&self, path: Path, body: &Json) -> ApiResult<T> {
        self.send(Request::new(Method::PATCH, path).json(body)).await?.json()
    }

    /// Sends a `DELETE`. `None` if the cloud says that the object was gone already.
    pub async fn delete<T: DeserializeOwned>(&self, path: Path) -> ApiResult<Option<T>> {
        self.send(Request::new(Method::DELETE, path)).await?.json_opt()
    }

    /// Sends any request. It is an error only if no reply came: the [`Reply`] judges the status.
    pub async fn send(&self, request: Request) -> ApiResult<Reply> {
        let mut response = self.send_once(&request).await?;
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(credentials) = &self.credentials
            && credentials.refresh().await?
        {
            response = self.send_once(&request).await?;
        }
        let call = format!("{} {}", request.method, request.path.without_query());
        Ok(Reply::new(&*self.dialect, call.trim_end().to_owned(), response))
    }

    async fn send_once(&self, request: &Request) -> ApiResult<http::Response<Vec<u8>>> {
        let mut builder =
            http::Request::builder().method(&request.method).uri(request.path.under(&self.base)?);
        for (name, value) in self.headers.iter().chain(&request.headers) {
            builder = builder.header(*name, value);
        }
        // Google's front end refuses a `POST` that states no length.
        if request.body.is_empty() && matches!(request.method, Method::POST | Method::PUT) {
            builder = builder.header(http::header::CONTENT_LENGTH, 0);
        }
        let mut request = builder.body(request.body.clone())?;
        if let Some(credentials) = &self.credentials {
            credentials.authorize(&mut request).await?;
        }
        let response = self.transport.send(self.dialect.name(), request).await?;
        if let Some(limit) = self.dialect.rate_limit() {
            self.budget.observe(limit, response.headers());
        }
        Ok(response)
    }
}

/// The address without its final slash. It is not quoted in the error, as it may hold a password.
fn base_address(cloud: &str, text: &str) -> ApiResult<String> {
    let plain = |url: &url::Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    };
    let url = url::Url::parse(text).ok().filter(plain).ok_or_else(|| {
        ApiError::fatal(format!("the endpoint for {cloud} is not a plain http or https address"))
            .help("write it as `https://host/path`, with no user name, query or fragment")
    })?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

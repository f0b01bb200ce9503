//! Credentials, as a layer that every request passes through.

use std::sync::{Arc, Mutex, PoisonError};

use http::HeaderValue;
use http::header::AUTHORIZATION;
use kyku::provider::{ApiError, ApiResult, Failure, async_trait};

/// What proves who sends a request.
#[async_trait]
pub trait Credentials: Send + Sync {
    /// Adds a token or a signature to a finished request.
    async fn authorize(&self, request: &mut http::Request<Vec<u8>>) -> ApiResult<()>;

    /// The cloud answered 401. If this returns `true`, the request is authorized and sent once more.
    async fn refresh(&self) -> ApiResult<bool> {
        Ok(false)
    }

    /// Every secret sent so far, so that it is masked if the cloud echoes it.
    fn secrets(&self) -> Vec<String>;
}

/// Where bearer tokens come from. A `String` is a source of one fixed token.
#[async_trait]
pub trait TokenSource: Send + Sync {
    /// A token that is good now. It is asked for on every request, so the source caches it.
    async fn token(&self) -> ApiResult<String>;

    /// The cloud refused the token. Returns whether [`token`](Self::token) may now give another.
    async fn refresh(&self) -> ApiResult<bool> {
        Ok(false)
    }
}

#[async_trait]
impl TokenSource for String {
    async fn token(&self) -> ApiResult<String> {
        Ok(self.clone())
    }
}

#[async_trait]
impl<T: TokenSource + ?Sized> TokenSource for Arc<T> {
    async fn token(&self) -> ApiResult<String> {
        T::token(self).await
    }

    async fn refresh(&self) -> ApiResult<bool> {
        T::refresh(self).await
    }
}

/// `Authorization: Bearer`, with white space around the token dropped.
pub struct Bearer<S> {
    source: S,
    sent: Mutex<Vec<String>>,
}

impl<S: TokenSource> Bearer<S> {
    /// Credentials that take their tokens from `source`.
    pub fn new(source: S) -> Self {
        Self { source, sent: Mutex::default() }
    }
}

#[async_trait]
impl<S: TokenSource> Credentials for Bearer<S> {
    async fn authorize(&self, request: &mut http::Request<Vec<u8>>) -> ApiResult<()> {
        let token = self.source.token().await?;
        let token = token.trim_start_matches('\u{feff}').trim();
        let mut header = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| {
            ApiError::new(Failure::Fatal, "the token holds a line break or a control character")
                .help("copy the token again, as one line")
        })?;
        header.set_sensitive(true);
        request.headers_mut().insert(AUTHORIZATION, header);

        let mut sent = self.sent.lock().unwrap_or_else(PoisonError::into_inner);
        if !sent.iter().any(|known| known == token) {
            sent.push(token.to_owned());
        }
        Ok(())
    }

    async fn refresh(&self) -> ApiResult<bool> {
        self.source.refresh().await
    }

    fn secrets(&self) -> Vec<String> {
        self.sent.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

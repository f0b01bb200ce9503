//! How state in S3 gets a provider's credentials. This is no public API: it joins two of Kyku's
//! own crates.

use std::fmt;

use async_trait::async_trait;

use crate::Result;

/// A source of credentials and settings for S3.
#[async_trait]
pub trait S3Access: Send + Sync + fmt::Debug {
    /// Where S3 is, as far as the provider's settings say.
    async fn place(&self) -> Result<S3Place>;

    /// Keys that are good now.
    async fn keys(&self) -> Result<S3Keys>;
}

/// Where S3 is.
pub struct S3Place {
    /// The region.
    pub region: Option<String>,
    /// An address to use in place of AWS's.
    pub endpoint: Option<String>,
}

/// What signs a request.
pub struct S3Keys {
    /// The access key's id.
    pub id: String,
    /// Its secret.
    pub secret: String,
    /// The session's token, if the keys are temporary.
    pub token: Option<String>,
}

//! How one provider reaches a cluster that another made.

use std::time::SystemTime;

use async_trait::async_trait;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::ApiResult;

/// Where a Kubernetes cluster is, and who gives tokens for it. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClusterConnection {
    /// The API server's URL.
    pub endpoint: String,
    /// Its CA certificate: PEM, in base64, as in a kubeconfig.
    pub certificate_authority: String,
    /// The key of the provider that made it.
    pub issuer: String,
    /// What that provider's [`Api::cluster_token`](super::Api::cluster_token) needs to find it.
    pub cluster: String,
}

impl ClusterConnection {
    /// The PEM text of a `certificate_authority`. What is not that in base64 stays as it is, as the
    /// sandbox's does.
    pub fn pem(certificate_authority: String) -> String {
        let decoded = STANDARD.decode(&certificate_authority).ok();
        decoded.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(certificate_authority)
    }
}

/// A bearer token. It is never stored.
#[derive(Clone)]
#[non_exhaustive]
pub struct Token {
    /// The token.
    pub value: Zeroizing<String>,
    /// When it stops working, if that is known.
    pub expires: Option<SystemTime>,
}

impl Token {
    /// A token, and when it stops working.
    pub fn new(value: String, expires: Option<SystemTime>) -> Self {
        Self { value: Zeroizing::new(value), expires }
    }
}

/// The engine's way to a cluster's tokens.
#[async_trait]
pub trait Tokens: Send + Sync {
    /// A fresh token, from the provider that made the cluster.
    async fn fetch(&self, connection: &ClusterConnection) -> ApiResult<Token>;
}

//! Tokens for a cluster, from the provider that made it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use kyku::provider::{Api, ApiError, ApiResult, ClusterConnection, Token, Tokens, async_trait};

use crate::crypto::mask;

/// The connected providers, for those that need a token for a cluster that another made.
#[derive(Default)]
pub(super) struct Issuers(Mutex<HashMap<Arc<str>, Weak<dyn Api>>>);

impl Issuers {
    pub fn add(&self, key: &Arc<str>, api: &Arc<dyn Api>) {
        let mut issuers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        issuers.insert(Arc::clone(key), Arc::downgrade(api));
    }
}

#[async_trait]
impl Tokens for Issuers {
    async fn fetch(&self, connection: &ClusterConnection) -> ApiResult<Token> {
        let issuer = connection.issuer.as_str();
        let api = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(issuer)
            .and_then(Weak::upgrade);
        let api = api.ok_or_else(|| {
            ApiError::fatal(format!(
                "the cluster's tokens come from the provider `{issuer}`, which is not connected"
            ))
            .help("register that provider in this stack")
        })?;
        let token = api.cluster_token(&connection.cluster).await?;
        mask::remember_strong(&token.value);
        Ok(token)
    }
}

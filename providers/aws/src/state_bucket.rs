//! The provider's credentials, for state that is kept in S3.

use std::fmt;

use kyku::Result;
use kyku::provider::async_trait;
use kyku::provider::storage::{S3Access, S3Keys, S3Place};
use tokio::sync::OnceCell;

use crate::AwsAccess;
use crate::session::Connection;

pub(crate) struct StateBucket {
    access: AwsAccess,
    connection: OnceCell<Connection>,
}

impl StateBucket {
    pub fn new(access: AwsAccess) -> Self {
        Self { access, connection: OnceCell::new() }
    }

    async fn connection(&self) -> Result<&Connection> {
        let connection = self.connection.get_or_try_init(|| Connection::new(&self.access));
        connection.await.map_err(|failed| failed.error)
    }
}

#[async_trait]
impl S3Access for StateBucket {
    async fn place(&self) -> Result<S3Place> {
        let connection = self.connection().await?;
        Ok(S3Place {
            region: connection.home().map(str::to_owned),
            endpoint: connection.s3_endpoint(),
        })
    }

    async fn keys(&self) -> Result<S3Keys> {
        let found =
            self.connection().await?.credentials.get().await.map_err(|failed| failed.error)?;
        Ok(S3Keys {
            id: found.access_key_id().to_owned(),
            secret: found.secret_access_key().to_owned(),
            token: found.session_token().map(str::to_owned),
        })
    }
}

impl fmt::Debug for StateBucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.access.fmt(f)
    }
}

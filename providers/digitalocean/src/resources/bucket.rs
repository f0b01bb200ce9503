//! `Bucket`: Spaces, which speaks S3 and has keys of its own.

use std::sync::Arc;

use kyku::provider::{Api, Parts};
use kyku::resources::Bucket;
use kyku::{Json, Result, Supports};
use kyku_http::s3::{Service, Variables};

use crate::catalog::SPACES_REGIONS;
use crate::{Digitalocean, DigitaloceanBucketCustomConfig};

static SPACES: Service = Service::new(
    "DigitalOcean Spaces",
    "https://{region}.digitaloceanspaces.com",
    Variables {
        access_key: "SPACES_ACCESS_KEY_ID",
        secret_key: "SPACES_SECRET_ACCESS_KEY",
        endpoint: "SPACES_ENDPOINT_URL",
    },
)
.signed_for("us-east-1");

impl Supports<Bucket> for Digitalocean {
    type CustomConfig = DigitaloceanBucketCustomConfig;

    fn lower(&self, bucket: &Bucket, parts: &mut Parts<'_>) -> Result<()> {
        SPACES.lower(bucket, SPACES_REGIONS.pinned(&bucket.region)?, parts)
    }
}

pub(crate) fn connect(settings: &Json) -> Arc<dyn Api> {
    SPACES.connect(settings.get("spaces").unwrap_or(&Json::Null))
}

//! `Bucket`: Object Storage, which speaks S3 and has keys of its own.

use std::sync::Arc;

use kyku::provider::{Api, Catalog, Parts};
use kyku::resources::Bucket;
use kyku::{Json, Result, Supports};
use kyku_http::s3::{Service, Variables};

use crate::{Hetzner, HetznerBucketCustomConfig};

static STORAGE: Service = Service::new(
    "Hetzner Object Storage",
    "https://{region}.your-objectstorage.com",
    Variables {
        access_key: "HETZNER_S3_ACCESS_KEY",
        secret_key: "HETZNER_S3_SECRET_KEY",
        endpoint: "HETZNER_S3_ENDPOINT",
    },
);

static REGIONS: Catalog = Catalog::new("region", &[("eu-central", "nbg1")], |location| {
    matches!(location, "fsn1" | "nbg1" | "hel1")
});

impl Supports<Bucket> for Hetzner {
    type CustomConfig = HetznerBucketCustomConfig;

    fn lower(&self, bucket: &Bucket, parts: &mut Parts<'_>) -> Result<()> {
        let region = REGIONS.pinned(&bucket.region).map_err(|error| {
            error.help("Hetzner has Object Storage in eu-central only: fsn1, nbg1 and hel1")
        })?;
        STORAGE.lower(bucket, region, parts)
    }
}

pub(crate) fn connect(settings: &Json) -> Arc<dyn Api> {
    STORAGE.connect(settings.get("storage").unwrap_or(&Json::Null))
}

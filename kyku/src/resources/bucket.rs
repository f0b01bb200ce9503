//! Object storage.

use super::Region;
use crate::{Output, Outputs, Resource};

/// A bucket of objects. Its default name gets a random suffix, as such names are global.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = BucketOutputs)]
#[non_exhaustive]
pub struct Bucket {
    /// Its region.
    #[resource(replace)]
    pub region: Region,
    /// Whether old versions of objects are kept.
    #[resource(default = false)]
    pub versioning: bool,
    /// Whether anyone may read its objects.
    #[resource(default = false)]
    pub public: bool,
    /// Whether Kyku may delete it while it holds objects.
    #[resource(default = false)]
    pub force_destroy: bool,
}

/// The outputs of a [`Bucket`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct BucketOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its URL.
    pub endpoint: Output<String>,
}

//! Object storage.

use super::Region;
use crate::{Checks, Error, Output, Outputs, Resource, ToValue, Value};

/// A bucket of objects. Its default name gets a random suffix, as such names are global.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = BucketOutputs, check = Self::validate)]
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
    /// The age in days at which the cloud deletes an object. With `versioning`, it becomes an old version.
    pub expire_days: Option<u32>,
    /// The web pages that may call it from a browser.
    #[resource(default)]
    pub cors: Vec<Cors>,
}

/// What pages of some origins may do with a [`Bucket`].
#[derive(Clone, Debug, Resource)]
#[resource(nested, check = Self::validate)]
#[non_exhaustive]
pub struct Cors {
    /// The origins, such as `"https://example.com"`, or `"*"`.
    pub origins: Vec<String>,
    /// The methods that they may use: GET, HEAD, PUT, POST or DELETE.
    #[resource(default = ["GET", "HEAD"])]
    pub methods: Vec<String>,
    /// The headers that they may send.
    #[resource(default)]
    pub headers: Vec<String>,
    /// How long a browser may remember the answer.
    pub max_age_seconds: Option<u32>,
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

crate::__no_id!(BucketOutputs);

impl Bucket {
    fn validate(&self, checks: &mut Checks) {
        checks.positive("expire_days", self.expire_days);
    }
}

impl ToValue for Cors {
    fn to_value(&self) -> Value {
        let Self { origins, methods, headers, max_age_seconds } = self;
        crate::value!({ "origins": origins, "methods": methods, "headers": headers, "max_age_seconds": max_age_seconds })
    }
}

impl Cors {
    const METHODS: [&str; 5] = ["GET", "HEAD", "PUT", "POST", "DELETE"];

    fn validate(&self, checks: &mut Checks) {
        if self.origins.is_empty() || self.methods.is_empty() {
            let error = Error::new("a `Cors` rule allows nothing");
            checks.error(error.help("give it at least one origin and one method"));
        }
        for method in self.methods.iter().filter(|it| !Self::METHODS.contains(&it.as_str())) {
            let error = Error::new(format!("`methods`: a bucket has no method {method:?}"));
            checks.error(error.help(format!("use {}, in capitals", Self::METHODS.join(", "))));
        }
        // A browser sends its origin with no path, so one with a final slash would never match.
        let is_origin = |text: &str| {
            text == "*"
                || text
                    .split_once("://")
                    .is_some_and(|(_, host)| !host.is_empty() && !host.contains('/'))
        };
        for origin in self.origins.iter().filter(|it| !is_origin(it)) {
            let error = Error::new(format!("`origins`: {origin:?} is not an origin"));
            checks.error(error.help("write it as \"https://example.com\", with no final slash"));
        }
    }
}

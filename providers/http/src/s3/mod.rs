//! Buckets on S3-compatible object storage.
//!
//! A provider describes its [`Service`] in a `static`, lowers each `Bucket` with it, and
//! [delegates](crate::rest::RestApi::delegate) the kind [`BUCKET`] to the API that it connects.
//!
//! Not every service can tag a bucket, so none is tagged. Names are global, and a default one has
//! a random suffix: a lost create is found again by the name that was free just before it.

mod api;
mod create;
mod objects;
mod policy;
mod rules;
mod sign;
mod xml;

use std::sync::Arc;
use std::time::Duration;

use kyku::provider::{
    Api, Attribute, Key, Kind, Marking, Naming, Part, Parts, Read, Removal, Reset, Sample, Sent,
};
use kyku::resources::Bucket;
use kyku::{Error, Json, Result, Value, value};

/// The kind of a bucket. Its id is its name.
pub static BUCKET: Kind = Kind::new("bucket")
    .keys(&[
        Key::new("Bucket").field("name").replaces(),
        Key::new("region").field("region").replaces().sent(Sent::Never).read(Read::Never),
        Key::new("versioning").field("versioning").updates("versioning").sent(Sent::AfterCreate),
        Key::new("public").field("public").updates("public").sent(Sent::AfterCreate),
        Key::new("expire_days")
            .field("expire_days")
            .updates("expiry")
            .sent(Sent::AfterCreate)
            .note("it applies to the objects that exist too"),
        Key::new("cors").field("cors").updates("cors").sent(Sent::AfterCreate),
        Key::new("force_destroy").field("force_destroy").local(),
        Key::new("ACL").updates("acl").reset(Reset::To("\"private\"")).read(Read::Never),
    ])
    .attributes(&[
        Attribute::new("name", Sample::Copy("Bucket")),
        Attribute::new("endpoint", Sample::Host),
    ])
    .marking(Marking::Name)
    .identity(&["Bucket"])
    .unlisted()
    .look_first()
    .holds_data()
    .settle(Duration::from_secs(30))
    .before_delete(may_be_deleted);

/// One cloud's object storage.
#[derive(Debug)]
pub struct Service {
    name: &'static str,
    endpoint: &'static str,
    variables: Variables,
    signing_region: Option<&'static str>,
}

/// The environment variables that stand in for the settings of [`Service::connect`].
#[derive(Debug)]
pub struct Variables {
    /// Holds the access key's id.
    pub access_key: &'static str,
    /// Holds its secret.
    pub secret_key: &'static str,
    /// Holds an address to use in place of the service's own.
    pub endpoint: &'static str,
}

impl Service {
    /// The service that messages call `name`. In `endpoint`, `{region}` stands for the bucket's.
    /// Requests are signed for that region, and a create names it as the `LocationConstraint`.
    pub const fn new(name: &'static str, endpoint: &'static str, variables: Variables) -> Self {
        Self { name, endpoint, variables, signing_region: None }
    }

    /// Every request is signed for this region, and the address alone says where a bucket is.
    pub const fn signed_for(mut self, region: &'static str) -> Self {
        self.signing_region = Some(region);
        self
    }

    /// Lowers `bucket`, whose region the provider has resolved to one that has object storage.
    pub fn lower(&self, bucket: &Bucket, region: Value, parts: &mut Parts<'_>) -> Result<()> {
        parts.explicit_name().map_or(Ok(()), check_name)?;
        if let Some(native) = parts.custom_config().known() {
            create::request_parts(&native, None)?;
        }
        let body = value!({
            "Bucket": parts.name(Naming::up_to(63).at_least(3).random_suffix()),
            "region": region,
            "versioning": bucket.versioning,
            "public": bucket.public,
            "expire_days": bucket.expire_days,
            "cors": (!bucket.cors.is_empty()).then_some(&bucket.cors),
            "force_destroy": bucket.force_destroy,
        });
        let main = parts.main(Part::new(&BUCKET, body));
        parts.output("name", main.attribute("name"));
        parts.output("endpoint", main.attribute("endpoint"));
        Ok(())
    }

    /// The API for [`BUCKET`]. `settings` may hold `access_key`, `secret_key` and `endpoint`; those
    /// that it lacks come from the environment. Missing keys are an error only once a call is made.
    pub fn connect(&'static self, settings: &Json) -> Arc<dyn Api> {
        let setting = |key, variable| crate::setting(settings, key, &[variable]);
        let Variables { access_key, secret_key, endpoint } = self.variables;
        let keys = setting("access_key", access_key).zip(setting("secret_key", secret_key));
        let endpoint = setting("endpoint", endpoint).unwrap_or_else(|| self.endpoint.to_owned());
        Arc::new(api::Buckets::new(self, endpoint, keys))
    }
}

fn check_name(name: &str) -> Result<()> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(plain)
            && label.ends_with(plain)
            && label.chars().all(|c| plain(c) || c == '-')
    };
    if (3..=63).contains(&name.len()) && name.split('.').all(is_label) {
        return Ok(());
    }
    Err(Error::new(format!("{name:?} cannot be a bucket's name"))
        .help("use 3 to 63 lower-case letters, digits and `-`, with a letter or digit at each end"))
}

fn may_be_deleted(removal: &Removal<'_>) -> Result<()> {
    if api::holds_objects(removal.observed) && !may_be_emptied(removal.config) {
        return Err(not_empty());
    }
    Ok(())
}

fn may_be_emptied(config: &Json) -> bool {
    config.get("force_destroy") == Some(&Json::Bool(true))
}

fn not_empty() -> Error {
    Error::new("the bucket holds objects or old versions, and `force_destroy` is not set").help(
        "empty it yourself, or declare `force_destroy: true` and apply that first; to keep it, use `retain: true`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_host_names_in_lower_case() {
        for name in ["abc", "assets.example.com", "0-a"] {
            assert!(check_name(name).is_ok(), "{name}");
        }
        for name in ["ab", "Assets", "a_b", "-ab", "a..b", "a/b", &"a".repeat(64)] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}

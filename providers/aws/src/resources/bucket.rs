//! `Bucket`, on S3.

use kyku::provider::decide::unsupported;
use kyku::provider::{Naming, Part, Parts};
use kyku::resources::Bucket;
use kyku::{Result, Supports, Value, value};

use crate::catalog::{REGIONS, domain, partition};
use crate::kinds::s3::BUCKET;
use crate::{Aws, AwsBucketCustomConfig, tags};

fn is_legal(name: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    (3..=63).contains(&name.len())
        && name.chars().all(|c| plain(c) || c == '-' || c == '.')
        && name.split('.').all(|label| label.starts_with(plain) && label.ends_with(plain))
}

impl Supports<Bucket> for Aws {
    type CustomConfig = AwsBucketCustomConfig;

    fn lower(&self, bucket: &Bucket, parts: &mut Parts<'_>) -> Result<()> {
        let region = REGIONS.resolve(&bucket.region)?;
        if parts.explicit_name().is_some_and(|name| !is_legal(name)) {
            let instead = "use 3 to 63 lower-case letters, digits, `-` and `.`, with a letter or digit at each end";
            parts.error(unsupported("AWS", "name", instead));
        }
        let body = value!({
            "Region": region,
            "Bucket": parts.name(Naming::up_to(63).random_suffix()),
            "Versioning": bucket.versioning,
            "Public": bucket.public,
            "Tags": tags::declared_plainly(parts),
            "expire_days": bucket.expire_days,
            "cors": (!bucket.cors.is_empty()).then_some(&bucket.cors),
            "force_destroy": bucket.force_destroy,
        });
        let name = parts.main(Part::new(&BUCKET, body)).id();
        let host = value!(format!(".s3.{region}.{}", domain(region)));
        parts.output("endpoint", Value::concat(vec![value!("https://"), name.clone(), host]));
        let prefix = value!(format!("arn:{}:s3:::", partition(region)));
        parts.output("arn", Value::concat(vec![prefix, name.clone()]));
        parts.output("name", name);
        Ok(())
    }
}

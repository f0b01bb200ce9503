//! Regions, sizes and images.

use kyku::provider::Catalog;

use crate::partition::Partition;

/// A region decides which client makes a call, so it is not pinned in state: an entry never changes.
pub(crate) static REGIONS: Catalog = Catalog::new(
    "region",
    &[
        ("us-east", "us-east-1"),
        ("us-west", "us-west-2"),
        ("eu-central", "eu-central-1"),
        ("eu-west", "eu-west-1"),
        ("ap-southeast", "ap-southeast-1"),
    ],
    is_region,
);

pub(crate) static SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "t3.small"), ("medium", "t3.medium"), ("large", "t3.large")],
    |size| size.split('.').count() == 2,
);

pub(crate) static DATABASE_SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "db.t4g.small"), ("medium", "db.t4g.medium"), ("large", "db.t4g.large")],
    |size| size.starts_with("db."),
);

/// A portable image stays as it is in a body, and is looked for at launch.
pub(crate) static IMAGES: Catalog = Catalog::new(
    "image",
    &[
        ("ubuntu-22.04", "ubuntu-22.04"),
        ("ubuntu-24.04", "ubuntu-24.04"),
        ("debian-12", "debian-12"),
        ("debian-13", "debian-13"),
    ],
    |image| image.starts_with("ami-"),
);

/// The account that publishes a portable image, and the pattern of its names.
pub(crate) fn image(portable: &str) -> Option<(&'static str, &'static str)> {
    const CANONICAL: &str = "099720109477";
    const DEBIAN: &str = "136693071363";
    Some(match portable {
        "ubuntu-22.04" => (CANONICAL, "ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-{arch}-server-*"),
        "ubuntu-24.04" => {
            (CANONICAL, "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-{arch}-server-*")
        }
        "debian-12" => (DEBIAN, "debian-12-{arch}-*"),
        "debian-13" => (DEBIAN, "debian-13-{arch}-*"),
        _ => return None,
    })
}

/// Words and then a number, as in `us-gov-west-1`. It becomes part of a host name.
fn is_region(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase());
    name.rsplit_once('-').is_some_and(|(words, number)| {
        words.contains('-') && words.split('-').all(is_word) && number.parse::<u8>().is_ok()
    })
}

/// How many of a region's zones a network spans.
pub(crate) fn zone_count(region: &str) -> u8 {
    if region == "us-west-1" { 2 } else { 3 }
}

/// What a region's ARNs start with, after `arn:`.
pub(crate) fn partition(region: &str) -> &'static str {
    Partition::of(region).name
}

/// What a region's host names end with.
pub(crate) fn domain(region: &str) -> &'static str {
    Partition::of(region).domain
}

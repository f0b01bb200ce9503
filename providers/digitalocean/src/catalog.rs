//! DigitalOcean's regions, sizes and images, as data.

use kyku::provider::Catalog;

const PORTABLE_REGIONS: &[(&str, &str)] = &[
    ("us-east", "nyc3"),
    ("us-west", "sfo3"),
    ("eu-central", "fra1"),
    ("eu-west", "lon1"),
    ("ap-southeast", "sgp1"),
];

/// Three letters and a digit, as in `ams3`.
pub(crate) static REGIONS: Catalog = Catalog::new("region", PORTABLE_REGIONS, |region| {
    matches!(region.as_bytes(), [b'a'..=b'z', b'a'..=b'z', b'a'..=b'z', b'0'..=b'9'])
});

pub(crate) static SPACES_REGIONS: Catalog = Catalog::new("region", PORTABLE_REGIONS, |region| {
    ["nyc3", "sfo2", "sfo3", "fra1", "ams3", "lon1", "sgp1", "syd1", "tor1", "blr1", "atl1"]
        .contains(&region)
});

pub(crate) static SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "s-1vcpu-2gb"), ("medium", "s-2vcpu-4gb"), ("large", "s-4vcpu-8gb")],
    is_slug,
);

pub(crate) static DATABASE_SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "db-s-1vcpu-2gb"), ("medium", "db-s-2vcpu-4gb"), ("large", "db-s-4vcpu-8gb")],
    is_slug,
);

pub(crate) static IMAGES: Catalog = Catalog::new(
    "image",
    &[
        ("ubuntu-24.04", "ubuntu-24-04-x64"),
        ("debian-12", "debian-12-x64"),
        ("debian-13", "debian-13-x64"),
    ],
    // Apps can be one word, and snapshots go by their ids.
    |image| image.chars().all(is_slug_char),
);

fn is_slug(text: &str) -> bool {
    text.contains('-') && text.chars().all(is_slug_char)
}

pub(crate) fn is_slug_char(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'
}

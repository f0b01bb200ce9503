//! Google Cloud's regions, sizes and images, as data.

use kyku::provider::Catalog;

pub(crate) static REGIONS: Catalog = Catalog::new(
    "region",
    &[
        ("us-east", "us-east4"),
        ("us-west", "us-west1"),
        ("eu-central", "europe-west3"),
        ("eu-west", "europe-west1"),
        ("ap-southeast", "asia-southeast1"),
    ],
    |region| {
        is_slug(region)
            && region.ends_with(|c: char| c.is_ascii_digit())
            && region.split('-').count() == 2
    },
);

pub(crate) static SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "e2-small"), ("medium", "e2-medium"), ("large", "e2-standard-2")],
    is_slug,
);

pub(crate) static DATABASE_SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "db-g1-small"), ("medium", "db-custom-1-3840"), ("large", "db-custom-2-7680")],
    |tier| tier.starts_with("db-"),
);

pub(crate) static IMAGES: Catalog = Catalog::new(
    "image",
    &[
        ("ubuntu-24.04", "projects/ubuntu-os-cloud/global/images/family/ubuntu-2404-lts-amd64"),
        ("debian-12", "projects/debian-cloud/global/images/family/debian-12"),
        ("debian-13", "projects/debian-cloud/global/images/family/debian-13"),
    ],
    |image| image.contains("global/images/"),
);

fn is_slug(text: &str) -> bool {
    text.contains('-')
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

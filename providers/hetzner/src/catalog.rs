//! Hetzner's regions, sizes and images, as data.

use kyku::provider::Catalog;
use kyku::resources::{Image, Region, Size, Zone};
use kyku::{Error, Result, Value};

/// A network zone, which is what a portable region stands for.
struct NetworkZone {
    name: &'static str,
    /// In the order that the portable `zone` counts them.
    locations: &'static [&'static str],
    sizes: &'static Catalog,
}

static ZONES: &[NetworkZone] = &[
    NetworkZone { name: "eu-central", locations: &["nbg1", "fsn1", "hel1"], sizes: &SIZES },
    NetworkZone { name: "us-east", locations: &["ash"], sizes: &US_SIZES },
    NetworkZone { name: "us-west", locations: &["hil"], sizes: &US_SIZES },
    NetworkZone { name: "ap-southeast", locations: &["sin"], sizes: &SIZES },
];

static SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "cpx12"), ("medium", "cpx22"), ("large", "cpx32")],
    is_server_type,
);

static US_SIZES: Catalog = Catalog::new(
    "instance_type",
    &[("small", "cpx11"), ("medium", "cpx21"), ("large", "cpx31")],
    is_server_type,
);

static IMAGES: Catalog = Catalog::new(
    "image",
    &[("ubuntu-24.04", "ubuntu-24.04"), ("debian-12", "debian-12"), ("debian-13", "debian-13")],
    // Apps are one word, such as `docker-ce`, and snapshots go by their ids.
    |image| image.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c)),
);

/// Letters and then digits, as in `cax11`.
fn is_server_type(name: &str) -> bool {
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit());
    !family.is_empty() && family != name && family.chars().all(|c| c.is_ascii_lowercase())
}

pub(crate) fn image(image: &Image) -> Result<Value> {
    IMAGES.pinned(image)
}

/// A declared region: a network zone, or one location of it.
pub(crate) struct Place {
    zone: &'static NetworkZone,
    named: Option<&'static str>,
}

impl Place {
    pub fn of(region: &Region) -> Result<Self> {
        let is_it = |name: &&str| name.eq_ignore_ascii_case(region.as_str());
        let place = |zone: &'static NetworkZone| {
            let named = zone.locations.iter().copied().find(is_it);
            (named.is_some() || is_it(&zone.name)).then_some(Self { zone, named })
        };
        ZONES.iter().find_map(place).ok_or_else(|| {
            let zones: Vec<_> = ZONES.iter().map(|zone| zone.name).collect();
            let locations: Vec<_> = ZONES.iter().flat_map(|zone| zone.locations).copied().collect();
            Error::new(format!("Hetzner has no region {:?}", region.as_str())).help(format!(
                "use one of {}, or of the locations {}",
                zones.join(", "),
                locations.join(", ")
            ))
        })
    }

    pub fn network_zone(&self) -> &'static str {
        self.zone.name
    }

    /// The location, if the region named one.
    pub fn named_location(&self) -> Option<&'static str> {
        self.named
    }

    /// The [location](Self::location_name), pinned so that a newer table moves nothing.
    pub fn location(&self, zone: Zone<'_>) -> Result<Value> {
        let region = self.named.unwrap_or(self.zone.name);
        Ok(Value::pinned("zone", format!("{zone} in {region}"), self.location_name(zone)?))
    }

    /// The location that the portable `zone` names, or counts to. One that the region named comes first.
    pub fn location_name(&self, zone: Zone<'_>) -> Result<&'static str> {
        let others = self.zone.locations.iter().copied().filter(|name| Some(*name) != self.named);
        let locations: Vec<_> = self.named.into_iter().chain(others).collect();
        let region = self.named.unwrap_or(self.zone.name);
        let found = match zone {
            Zone::Index(index) => locations.get(usize::from(index)),
            Zone::Name(name) => locations.iter().find(|it| **it == name),
        };
        found.copied().ok_or_else(|| {
            let choices: Vec<_> =
                (0..).zip(&locations).map(|(n, it)| format!("{n} ({it})")).collect();
            Error::new(format!("Hetzner has no zone {zone} in {region}"))
                .help(format!("use {}", choices.join(" or ")))
        })
    }

    /// The server type. What a portable size stands for depends on the place.
    pub fn size(&self, size: &Size) -> Result<Value> {
        let declared = format!("{size} in {}", self.zone.name);
        Ok(Value::pinned("instance_type", declared, self.zone.sizes.resolve(size)?))
    }
}

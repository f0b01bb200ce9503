//! What DigitalOcean offers: regions, sizes and images.

use serde_json::{Value, json};

use super::common::{self, invalid, not_found};
use crate::fake::cloud::{Answer, Call, Handler, reply};
use crate::fake::values::LONG_AGO;
use crate::fake::world::World;

pub(super) const REGIONS: [&str; 12] = [
    "nyc1", "nyc2", "nyc3", "sfo2", "sfo3", "ams3", "fra1", "lon1", "sgp1", "tor1", "blr1", "syd1",
];

/// Slug, cores, and memory and disk in GB.
const SIZES: [(&str, u32, u32, u32); 9] = [
    ("s-1vcpu-1gb", 1, 1, 25),
    ("s-1vcpu-2gb", 1, 2, 50),
    ("s-2vcpu-2gb", 2, 2, 60),
    ("s-2vcpu-4gb", 2, 4, 80),
    ("s-4vcpu-8gb", 4, 8, 160),
    ("s-8vcpu-16gb", 8, 16, 320),
    ("c-2", 2, 4, 25),
    ("g-2vcpu-8gb", 2, 8, 25),
    ("gpu-h100x1-80gb", 20, 240, 720),
];

const IMAGES: [(&str, &str); 6] = [
    ("ubuntu-22-04-x64", "Ubuntu"),
    ("ubuntu-24-04-x64", "Ubuntu"),
    ("ubuntu-26-04-x64", "Ubuntu"),
    ("debian-12-x64", "Debian"),
    ("debian-13-x64", "Debian"),
    ("rockylinux-9-x64", "Rocky Linux"),
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "regions_list" | "sizes_list" | "images_list" => common::list,
        "images_get" => get_image,
        _ => return None,
    })
}

pub(super) fn seed(world: &mut World) {
    for slug in REGIONS {
        let region = json!({
            "slug": slug, "name": slug.to_uppercase(), "available": true,
            "features": ["backups", "ipv6", "metadata", "storage"], "sizes": SIZES.map(|size| size.0),
        });
        world.provide("regions", slug, region);
    }
    for (slug, cores, memory, disk) in SIZES {
        let size = json!({
            "slug": slug, "vcpus": cores, "memory": memory * 1024, "disk": disk, "transfer": 1.0,
            "price_monthly": 0.0, "price_hourly": 0.0, "regions": REGIONS, "available": true, "description": "Basic",
        });
        world.provide("sizes", slug, size);
    }
    for (id, (slug, distribution)) in (1001_u64..).zip(IMAGES) {
        let image = json!({
            "id": id, "slug": slug, "name": slug, "distribution": distribution, "type": "base", "public": true,
            "regions": REGIONS, "created_at": LONG_AGO, "min_disk_size": 7, "status": "available", "tags": [],
        });
        world.provide("images", id, image);
    }
}

pub(super) fn region(world: &World, slug: &Value) -> Answer<Value> {
    world.get("regions", slug).cloned().ok_or_else(|| invalid("You specified an invalid region."))
}

pub(super) fn size(world: &World, slug: &Value) -> Answer<Value> {
    world.get("sizes", slug).cloned().ok_or_else(|| invalid("You specified an invalid size."))
}

/// The image with this id or slug.
pub(super) fn image(world: &World, name: &Value) -> Answer<Value> {
    let found = world.get("images", name).or_else(|| world.find("images", "slug", name));
    found.cloned().ok_or_else(|| invalid("You specified an invalid image."))
}

fn get_image(world: &mut World, call: &Call) -> Answer {
    let image = image(world, &json!(call.param("image_id"))).map_err(|_| not_found())?;
    reply(200, json!({ "image": image }))
}

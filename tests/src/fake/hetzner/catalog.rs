//! What Hetzner offers: locations, server and balancer types, and images.

use serde_json::{Value, json};

use super::common::{self, error, invalid, named};
use crate::fake::cloud::{Answer, Handler, ensure};
use crate::fake::json::Json;
use crate::fake::values::{LONG_AGO, now};
use crate::fake::world::World;

/// Name, city, country and network zone.
const LOCATIONS: [(&str, &str, &str, &str); 6] = [
    ("fsn1", "Falkenstein", "DE", "eu-central"),
    ("nbg1", "Nuremberg", "DE", "eu-central"),
    ("hel1", "Helsinki", "FI", "eu-central"),
    ("ash", "Ashburn, VA", "US", "us-east"),
    ("hil", "Hillsboro, OR", "US", "us-west"),
    ("sin", "Singapore", "SG", "ap-southeast"),
];

const EUROPE: &[&str] = &["fsn1", "nbg1", "hel1"];
const OUTSIDE_US: &[&str] = &["fsn1", "nbg1", "hel1", "sin"];
const US: &[&str] = &["ash", "hil"];
const EVERYWHERE: &[&str] = &["fsn1", "nbg1", "hel1", "ash", "hil", "sin"];

/// Name, cores, memory and disk in GB, and where it can be ordered.
const SERVER_TYPES: [(&str, u32, u32, u32, &[&str]); 15] = [
    ("cpx11", 2, 2, 40, US),
    ("cpx21", 3, 4, 80, US),
    ("cpx31", 4, 8, 160, US),
    ("cpx41", 8, 16, 240, US),
    ("cpx12", 1, 2, 40, OUTSIDE_US),
    ("cpx22", 2, 4, 80, OUTSIDE_US),
    ("cpx32", 4, 8, 160, OUTSIDE_US),
    ("cpx42", 8, 16, 320, OUTSIDE_US),
    ("cx22", 2, 4, 40, &[]),
    ("cx23", 2, 4, 40, EUROPE),
    ("cx33", 4, 8, 80, EUROPE),
    ("cax11", 2, 4, 40, EUROPE),
    ("cax21", 4, 8, 80, EUROPE),
    ("ccx13", 2, 8, 80, EVERYWHERE),
    ("ccx23", 4, 16, 160, EVERYWHERE),
];

/// Name, and the most services, targets and certificates.
const BALANCER_TYPES: [(&str, u32, u32, u32); 3] =
    [("lb11", 5, 25, 10), ("lb21", 15, 75, 25), ("lb31", 30, 150, 50)];

const IMAGES: [&str; 6] =
    ["ubuntu-22.04", "ubuntu-24.04", "ubuntu-26.04", "debian-12", "debian-13", "rocky-9"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "list_locations" | "list_server_types" | "list_load_balancer_types" | "list_images" => {
            common::list
        }
        "get_location" | "get_server_type" | "get_load_balancer_type" | "get_image" => common::get,
        _ => return None,
    })
}

pub(super) fn seed(world: &mut World) {
    for (id, (name, city, country, zone)) in (1_u64..).zip(LOCATIONS) {
        let location = json!({
            "id": id, "name": name, "description": city, "city": city, "country": country,
            "latitude": 0.0, "longitude": 0.0, "network_zone": zone,
        });
        world.provide("locations", id, location);
    }
    for (id, (name, cores, memory, disk, offered)) in (101_u64..).zip(SERVER_TYPES) {
        let server_type = json!({
            "id": id, "name": name, "description": name.to_uppercase(),
            "cores": cores, "memory": memory, "disk": disk,
            "deprecated": offered.is_empty(), "prices": [], "storage_type": "local",
            "cpu_type": if name.starts_with("ccx") { "dedicated" } else { "shared" },
            "architecture": if name.starts_with("cax") { "arm" } else { "x86" },
            "locations": availability(offered),
        });
        world.provide("server_types", id, server_type);
    }
    for (id, (name, services, targets, certificates)) in (1_u64..).zip(BALANCER_TYPES) {
        let balancer_type = json!({
            "id": id, "name": name, "description": name.to_uppercase(), "max_connections": 10_000 * id,
            "max_services": services, "max_targets": targets, "max_assigned_certificates": certificates,
            "deprecated": null, "deprecation": null, "prices": [],
        });
        world.provide("load_balancer_types", id, balancer_type);
    }
    let images = IMAGES.into_iter().flat_map(|name| [(name, "arm"), (name, "x86")]);
    for (id, (name, architecture)) in (1001_u64..).zip(images) {
        let (flavor, version) = name.split_once('-').unwrap_or_default();
        let image = json!({
            "id": id, "type": "system", "status": "available", "name": name, "description": name,
            "image_size": null, "disk_size": 5, "created": LONG_AGO, "created_from": null, "bound_to": null,
            "os_flavor": flavor, "os_version": version, "rapid_deploy": true, "protection": { "delete": false },
            "deprecated": null, "deleted": null, "labels": {}, "architecture": architecture,
        });
        world.provide("images", id, image);
    }
}

/// A type that is no longer offered in Europe is still listed there, as retired.
fn availability(offered: &[&str]) -> Value {
    let listed =
        (1..).zip(EVERYWHERE).filter(|(_, name)| offered.contains(name) || EUROPE.contains(name));
    let retirement = json!({ "announced": LONG_AGO, "unavailable_after": "2026-01-01T00:00:00Z" });
    let entry = |(id, name): (u32, &&str)| {
        let available = offered.contains(name);
        json!({
            "id": id, "name": name, "available": available, "recommended": available,
            "deprecation": (!available).then_some(&retirement),
        })
    };
    listed.map(entry).collect()
}

/// The server type of this name or id, if it can be ordered in `location`.
pub(super) fn server_type(world: &World, name: &Value, location: &Value) -> Answer<Value> {
    let server_type = named(world, "server_types", "server_type", name)?;
    let entry =
        server_type["locations"].items().iter().find(|entry| entry["name"] == location["name"]);
    let is_retired = |entry: &Value| {
        entry["deprecation"]["unavailable_after"].as_str().is_some_and(|end| *end < *now())
    };
    let entry = entry.filter(|entry| !is_retired(entry));
    let entry =
        entry.ok_or_else(|| invalid("server_type", "unsupported location for server type"))?;
    ensure(entry["available"] == true, || {
        error(412, "resource_unavailable", "server type is unavailable")
    })?;
    Ok(server_type)
}

/// The image of this name or id that runs on `server_type`.
pub(super) fn image(world: &World, name: &Value, server_type: &Value) -> Answer<Value> {
    let mut images =
        world.all("images").filter(|image| image["architecture"] == server_type["architecture"]);
    let found = images.find(|image| image["name"] == *name || image["id"] == name.number());
    found.cloned().ok_or_else(|| invalid("image", "unknown image for this architecture"))
}

//! What Compute offers: regions, zones, machine types and public images.

use serde_json::{Value, json};

use super::collection::PAGE;
use super::links::{Place, key_of, link_to};
use crate::fake::cloud::{Answer, Call, Handler, ensure, reply};
use crate::fake::gcp::common::{self, not_found, short_name};
use crate::fake::gcp::{GCP_PROJECT, GCP_PROJECT_NUMBER};
use crate::fake::json::Json;
use crate::fake::values::LONG_AGO;
use crate::fake::world::World;

/// Each region, and the letters of its zones. Not all have an `a`.
const REGIONS: [(&str, &str); 8] = [
    ("us-central1", "abcf"),
    ("us-east1", "bcd"),
    ("us-east4", "abc"),
    ("us-west1", "abc"),
    ("europe-west1", "bcd"),
    ("europe-west3", "abc"),
    ("europe-west4", "abc"),
    ("asia-southeast1", "abc"),
];

/// Project and family.
const IMAGES: [(&str, &str); 6] = [
    ("ubuntu-os-cloud", "ubuntu-2204-lts"),
    ("ubuntu-os-cloud", "ubuntu-2404-lts-amd64"),
    ("ubuntu-os-cloud", "ubuntu-2604-lts-amd64"),
    ("debian-cloud", "debian-12"),
    ("debian-cloud", "debian-13"),
    ("rocky-linux-cloud", "rocky-linux-9"),
];

const DISK_TYPES: [&str; 8] = [
    "pd-standard",
    "pd-balanced",
    "pd-ssd",
    "pd-extreme",
    "hyperdisk-balanced",
    "hyperdisk-extreme",
    "hyperdisk-throughput",
    "local-ssd",
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "regions.list" | "zones.list" => {
            |w, call| common::page(w, call, "items", common::listed(w, call.segment(5), ""), PAGE)
        }
        "regions.get" | "zones.get" => {
            |w, call| common::show(w, call.segment(5), &key_of(&call.path))
        }
        "images.get" | "images.getFromFamily" => {
            |world, call| reply(200, image(world, &call.path)?)
        }
        "machineTypes.get" => get_machine_type,
        "diskTypes.get" => get_disk_type,
        "projects.get" => |_, _| {
            let account = format!("{GCP_PROJECT_NUMBER}-compute@developer.gserviceaccount.com");
            reply(
                200,
                json!({ "kind": "compute#project", "name": GCP_PROJECT, "defaultServiceAccount": account }),
            )
        },
        _ => return None,
    })
}

pub(in crate::fake::gcp) fn seed(world: &mut World) {
    for (region, letters) in REGIONS {
        let path = format!("regions/{region}");
        let zones: Vec<_> =
            letters.chars().map(|letter| format!("zones/{region}-{letter}")).collect();
        for zone in &zones {
            provide(
                world,
                "zones",
                zone,
                json!({ "kind": "compute#zone", "status": "UP", "region": link_to(&path) }),
            );
        }
        let zones: Value = zones.iter().map(|zone| link_to(zone)).collect();
        provide(
            world,
            "regions",
            &path,
            json!({ "kind": "compute#region", "status": "UP", "zones": zones }),
        );
    }
    for (project, family) in IMAGES {
        let image = json!({ "kind": "compute#image", "family": family, "status": "READY", "diskSizeGb": "10" });
        provide(
            world,
            "images",
            &format!("projects/{project}/global/images/{family}-v20260101"),
            image,
        );
    }
    let network = json!({ "kind": "compute#network", "autoCreateSubnetworks": true, "mtu": 1460 });
    provide(world, "networks", "global/networks/default", network);
}

fn provide(world: &mut World, collection: &str, path: &str, object: Value) {
    let id = world.next_id().to_string();
    let common = json!({ "id": id, "name": short_name(path), "selfLink": link_to(path), "creationTimestamp": LONG_AGO });
    world.provide(collection, key_of(path), object.merged(&common));
}

/// The image that a link names, directly or as the newest of a family.
pub(super) fn image(world: &World, link: &str) -> Answer<Value> {
    let key = key_of(link);
    let Some((prefix, family)) = key.split_once("family/") else {
        return common::fetch(world, "images", &key);
    };
    let images = common::listed(world, "images", prefix);
    images.into_iter().rfind(|image| image["family"] == family).ok_or_else(|| not_found(&key))
}

/// The zones of a region, or a zone by itself; none if there is no such place.
pub(in crate::fake::gcp) fn zones_of(world: &World, location: &str) -> Vec<String> {
    let zones = world
        .all("zones")
        .filter(|zone| zone["name"] == location || short_name(zone["region"].text()) == location);
    zones.map(|zone| zone["name"].text().to_owned()).collect()
}

pub(in crate::fake::gcp) fn is_down(world: &World, zone: &str) -> bool {
    world
        .get("zones", key_of(&format!("zones/{zone}")))
        .is_some_and(|zone| zone["status"] == "DOWN")
}

pub(in crate::fake::gcp) fn is_machine_type(name: &str) -> bool {
    let is_number = |text: &&str| text.parse::<u32>().is_ok();
    let is_series =
        |series| ["e2", "n1", "n2", "n2d", "n4", "c2", "c3", "c4", "t2a", "t2d"].contains(series);
    match &name.split('-').collect::<Vec<_>>()[..] {
        ["e2", "micro" | "small" | "medium"] => true,
        [series, "standard" | "highmem" | "highcpu", cores] => {
            is_series(series) && is_number(cores)
        }
        [series, "custom", cores, memory] => {
            is_series(series) && is_number(cores) && is_number(memory)
        }
        _ => false,
    }
}

fn get_machine_type(_: &mut World, call: &Call) -> Answer {
    let place = Place::of(call);
    ensure(is_machine_type(&place.name), || not_found(&place.key()))?;
    reply(
        200,
        json!({ "kind": "compute#machineType", "name": place.name, "selfLink": link_to(&place.key()) }),
    )
}

fn get_disk_type(_: &mut World, call: &Call) -> Answer {
    let place = Place::of(call);
    ensure(DISK_TYPES.contains(&place.name.as_str()), || not_found(&place.key()))?;
    reply(
        200,
        json!({ "kind": "compute#diskType", "name": place.name, "selfLink": link_to(&place.key()) }),
    )
}

//! Zonal disks.

use serde_json::{Value, json};

use super::collection::{change, fill, insert};
use super::links::{Place, link_to};
use super::{Kind, Labels, catalog};
use crate::fake::cloud::{Answer, Call, Handler};
use crate::fake::gcp::common::{apply_mask, require};
use crate::fake::json::Json;
use crate::fake::world::World;

pub(super) const KINDS: &[Kind] =
    &[Kind { labels: Labels::FromCreate, complete, ..Kind::new("disks", "disk") }];

const MOST_GIGABYTES: u64 = 65_536;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "disks.insert" => |world, call| insert(world, call, json!({ "status": "READY" })),
        "disks.resize" => resize,
        "disks.update" => update,
        "disks.addResourcePolicies" => add_policy,
        "disks.removeResourcePolicies" => remove_policies,
        _ => return None,
    })
}

fn complete(world: &mut World, place: &Place, disk: &mut Value) -> Answer<()> {
    let mut least = 1;
    if let Some(link) = disk["sourceImage"].as_str() {
        let image = catalog::image(world, link)?;
        least = image["diskSizeGb"].number();
        fill(disk, json!({ "sizeGb": image["diskSizeGb"] }));
        disk.merge(&json!({ "sourceImage": image["selfLink"], "sourceImageId": image["id"] }));
    }
    let standard = place.beside("diskTypes", "pd-standard").key();
    fill(
        disk,
        json!({ "sizeGb": "500", "type": standard, "physicalBlockSizeBytes": "4096", "status": "CREATING" }),
    );
    require(place.holds(&disk["type"]), "The disk type must be a link to one in the disk's zone")?;
    disk["type"] = link_to(disk["type"].text());
    if disk["resourcePolicies"].is_array() {
        disk["resourcePolicies"] = policies(disk).into();
    }
    require(
        (least..=MOST_GIGABYTES).contains(&disk["sizeGb"].number()),
        "Invalid value for field 'sizeGb'",
    )
}

fn resize(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, disk, request| {
        let larger = disk["sizeGb"].number() + 1..=MOST_GIGABYTES;
        require(
            larger.contains(&request["sizeGb"].number()),
            "The new size must be larger than the existing size",
        )?;
        disk.merge(request);
        Ok(())
    })
}

fn update(world: &mut World, call: &Call) -> Answer {
    let mask = [call.query_all("updateMask"), call.query_all("paths")].concat().join(",");
    change(world, call, |_, _, disk, request| {
        apply_mask(
            disk,
            request,
            &mask,
            &["provisionedIops", "provisionedThroughput", "accessMode"],
        )
    })
}

fn policies(holder: &Value) -> Vec<Value> {
    holder["resourcePolicies"].items().iter().map(|link| link_to(link.text())).collect()
}

fn add_policy(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, disk, request| {
        let all = [policies(disk), policies(request)].concat();
        require(all.len() == 1, "A disk can have only one resource policy")?;
        disk["resourcePolicies"] = all.into();
        Ok(())
    })
}

fn remove_policies(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, disk, request| {
        require(
            policies(request) == policies(disk),
            "The disk does not have that resource policy",
        )?;
        disk.unset("resourcePolicies");
        Ok(())
    })
}

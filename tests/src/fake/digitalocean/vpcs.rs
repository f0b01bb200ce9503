//! VPCs and their members.

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::catalog::{self, REGIONS};
use super::common::{self, addressed, check_name, error, invalid, require, show};
use crate::fake::cloud::{Answer, Call, Handler, ensure};
use crate::fake::json::{Id, Json};
use crate::fake::values::{is_private, now, overlap, range};
use crate::fake::world::World;

/// The region in which the first VPC that a client makes becomes the default.
const UNUSED_REGION: &str = "syd1";

/// What can be in a VPC: the collection, the field that names the VPC, and the kind in a URN.
const MEMBERS: [(&str, &str, &str); 4] = [
    ("droplets", "vpc_uuid", "droplet"),
    ("load_balancers", "vpc_uuid", "loadbalancer"),
    ("databases", "private_network_uuid", "dbaas"),
    ("kubernetes_clusters", "vpc_uuid", "kubernetes"),
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "vpcs_list" => common::list,
        "vpcs_get" => common::get,
        "vpcs_create" => create,
        "vpcs_update" | "vpcs_patch" => update,
        "vpcs_delete" => delete,
        "vpcs_list_members" => list_members,
        _ => return None,
    })
}

pub(super) fn seed(world: &mut World) {
    for region in REGIONS.into_iter().filter(|region| *region != UNUSED_REGION) {
        provide_default(world, &json!(region)).expect("a new account has room");
    }
}

/// The id of the VPC that a new member asked for, or else of its region's default.
pub(super) fn place(world: &mut World, region: &Value, wanted: &Value) -> Answer<Value> {
    if wanted.text().is_empty() {
        return default_of(world, region).map_or_else(|| provide_default(world, region), Ok);
    }
    let vpc = world.get("vpcs", wanted).ok_or_else(|| invalid("the VPC does not exist"))?;
    require(vpc["region"] == *region, "the VPC is in another region")?;
    Ok(wanted.clone())
}

/// Something deleted stays a member for a while.
pub(super) fn leave(world: &mut World, collection: &str, member: &Value) {
    if let Some((_, field, _)) = MEMBERS.into_iter().find(|(kind, ..)| *kind == collection) {
        world.linger("vpcs", &member[field]);
    }
}

fn default_of(world: &World, region: &Value) -> Option<Value> {
    world
        .all("vpcs")
        .find(|vpc| vpc["region"] == *region && vpc["default"] == true)
        .map(|vpc| vpc["id"].clone())
}

fn provide_default(world: &mut World, region: &Value) -> Answer<Value> {
    let vpc =
        new_vpc(world, &json!({ "name": format!("default-{}", region.text()), "region": region }))?;
    world.provide("vpcs", &vpc["id"], vpc.clone());
    Ok(vpc["id"].clone())
}

fn new_vpc(world: &mut World, request: &Value) -> Answer<Value> {
    catalog::region(world, &request["region"])?;
    check_details(world, request, &Value::Null)?;
    let id = world.next_uuid();
    Ok(json!({
        "id": id,
        "urn": format!("do:vpc:{id}"),
        "name": request["name"],
        "description": request["description"].or(""),
        "region": request["region"],
        "ip_range": free_range(world, &request["ip_range"])?.to_string(),
        "default": default_of(world, &request["region"]).is_none(),
        "created_at": now(),
    }))
}

fn check_details(world: &World, request: &Value, own_id: &Value) -> Answer<()> {
    if let Some(name) = request.get("name") {
        check_name(name)?;
        let holder = world.find("vpcs", "name", name);
        require(
            holder.is_none_or(|vpc| vpc["id"] == *own_id),
            "a VPC with the same name already exists",
        )?;
    }
    Ok(())
}

/// Ranges may not overlap anywhere in the account, whatever their regions.
fn free_range(world: &World, wanted: &Value) -> Answer<Ipv4Net> {
    let used: Vec<_> = world.all("vpcs").filter_map(|vpc| range(vpc["ip_range"].text())).collect();
    let is_free = |candidate: &Ipv4Net| !used.iter().any(|other| overlap(*other, *candidate));
    let Some(wanted) = wanted.as_str() else {
        let pool = range("10.104.0.0/13").and_then(|pool| pool.subnets(20).ok());
        return pool.into_iter().flatten().find(is_free).ok_or_else(|| invalid("no range is free"));
    };
    let wanted =
        range(wanted).filter(|range| is_private(*range) && (16..=28).contains(&range.prefix_len()));
    let wanted =
        wanted.ok_or_else(|| invalid("ip_range must be a private range from /28 to /16"))?;
    require(
        is_free(&wanted),
        "This range/size overlaps with another VPC network in your account.",
    )?;
    Ok(wanted)
}

fn create(world: &mut World, call: &Call) -> Answer {
    let vpc = new_vpc(world, &call.body)?;
    world.insert("vpcs", &vpc["id"], vpc.clone());
    show(world, 201, "vpcs", &vpc["id"])
}

fn update(world: &mut World, call: &Call) -> Answer {
    let mut vpc = addressed(world, call)?;
    check_details(world, &call.body, &vpc["id"])?;
    require(
        call.body["default"] != false || vpc["default"] == false,
        "a default VPC stays so until another is made the default",
    )?;
    if call.body["default"] == true {
        world.edit_where(
            "vpcs",
            |other| other["region"] == vpc["region"],
            |other| other["default"] = json!(false),
        );
    }
    if call.operation == "vpcs_update" {
        vpc["description"] = json!("");
    }
    vpc.copy_from(&call.body, &["name", "description", "default"]);
    world.save("vpcs", &vpc["id"], &vpc);
    show(world, 200, "vpcs", &vpc["id"])
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let vpc = addressed(world, call)?;
    ensure(vpc["default"] != true, || error(403, "Can not delete default VPCs"))?;
    let in_use = !members(world, &vpc["id"], None).is_empty() || world.lingers("vpcs", &vpc["id"]);
    ensure(!in_use, || error(403, "Can not delete VPC with members"))?;
    common::delete(world, call)
}

fn members(world: &World, vpc: &Value, only: Option<&str>) -> Vec<Value> {
    let kinds = MEMBERS.into_iter().filter(|(.., kind)| only.is_none_or(|only| only == *kind));
    let of_kind = |(collection, field, kind)| {
        world.all(collection).filter(move |member| member[field] == *vpc).map(move |member| {
            let urn = format!("do:{kind}:{}", member["id"].key());
            json!({ "urn": urn, "name": member["name"], "created_at": member["created_at"] })
        })
    };
    kinds.flat_map(of_kind).collect()
}

fn list_members(world: &mut World, call: &Call) -> Answer {
    let members = members(world, &addressed(world, call)?["id"], call.query("resource_type"));
    common::page_of(world, call, "members", &Vec::from_iter(&members))
}

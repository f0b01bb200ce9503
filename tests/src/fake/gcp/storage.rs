//! Cloud Storage: buckets, and objects as far as they keep a bucket from being deleted.

use serde_json::{Value, json};

use super::GCP_PROJECT_NUMBER;
use super::common::{self, check_labels, ensure_unchanged, error, fetch, require, show};
use super::compute::zones_of;
use crate::fake::cloud::{Answer, Call, Handler, ensure, no_content};
use crate::fake::json::Json;
use crate::fake::values::{is_lower_case, is_word, now};
use crate::fake::world::World;

const PAGE: (usize, usize) = (1000, 1000);

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("storage.")? {
        "buckets.list" => |w, call| {
            common::page(
                w,
                call,
                "items",
                common::listed(w, "buckets", call.query("prefix").unwrap_or_default()),
                PAGE,
            )
        },
        "buckets.get" => |world, call| show(world, "buckets", call.param("bucket")),
        "buckets.insert" => create,
        "buckets.patch" => patch,
        "buckets.delete" => delete,
        "objects.list" => list_objects,
        "objects.get" => {
            |world, call| show(world, "objects", &object_key(call, call.param("object")))
        }
        "objects.insert" => create_object,
        "objects.delete" => |world, call| {
            common::remove(world, "objects", &object_key(call, call.param("object")))
                .and(no_content())
        },
        _ => return None,
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let name = call.body["name"].text();
    require(
        name.len() >= 3 && is_word(name, "-_.") && is_lower_case(name) && !name.starts_with("goog"),
        "Invalid bucket name",
    )?;
    ensure(world.get("buckets", name).is_none(), || {
        error(
            409,
            "conflict",
            "Your previous request to create the named bucket succeeded and you already own it.",
        )
    })?;
    let location = call.body["location"].or("US").text().to_uppercase();
    let is_region = zones_of(world, &location.to_lowercase()).len() > 1;
    require(
        is_region || matches!(location.as_str(), "US" | "EU" | "ASIA"),
        "The specified location constraint is not valid.",
    )?;
    let defaults = json!({
        "storageClass": "STANDARD",
        "iamConfiguration": { "uniformBucketLevelAccess": { "enabled": false }, "publicAccessPrevention": "inherited" },
        "softDeletePolicy": { "retentionDurationSeconds": "604800" },
    });
    let mut bucket = defaults.merged(&call.body).merged(&json!({
        "kind": "storage#bucket", "id": name, "projectNumber": GCP_PROJECT_NUMBER, "timeCreated": now(),
        "selfLink": format!("https://www.googleapis.com/storage/v1/b/{name}"),
        "location": location, "locationType": if is_region { "region" } else { "multi-region" },
    }));
    touch(world, &mut bucket)?;
    world.insert("buckets", name, bucket);
    show(world, "buckets", name)
}

/// Checks a new or changed bucket, and gives it its next generation.
fn touch(world: &mut World, bucket: &mut Value) -> Answer<()> {
    let generation = (bucket["metageneration"].number() + 1).to_string();
    bucket.merge(&json!({ "metageneration": generation, "etag": common::fresh_tag(world), "updated": now() }));
    check_labels(&bucket["labels"])
}

/// The bucket in a request's path, if it has the generation that the request expects.
fn expected(world: &World, call: &Call) -> Answer<Value> {
    let bucket = fetch(world, "buckets", call.param("bucket"))?;
    let current = call
        .query("ifMetagenerationMatch")
        .is_none_or(|expected| bucket["metageneration"] == expected);
    ensure(current, || {
        error(
            412,
            "conditionNotMet",
            "At least one of the pre-conditions you specified did not hold.",
        )
    })?;
    Ok(bucket)
}

fn patch(world: &mut World, call: &Call) -> Answer {
    let old = expected(world, call)?;
    let mut new = old.clone().merged(&call.body);
    new["location"] = json!(new["location"].text().to_uppercase());
    ensure_unchanged(
        &old,
        &new,
        &["name", "location", "hierarchicalNamespace", "customPlacementConfig"],
    )?;
    touch(world, &mut new)?;
    world.save("buckets", &old["name"], &new);
    show(world, "buckets", call.param("bucket"))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let bucket = expected(world, call)?;
    ensure(world.find("objects", "bucket", &bucket["name"]).is_none(), || {
        let mut refusal = error(409, "conflict", "The bucket you tried to delete is not empty.");
        refusal.body["error"].unset("status");
        refusal
    })?;
    common::remove(world, "buckets", call.param("bucket"))?;
    no_content()
}

fn object_key(call: &Call, name: &str) -> String {
    format!("{}/{name}", call.param("bucket"))
}

fn list_objects(world: &mut World, call: &Call) -> Answer {
    expected(world, call)?;
    let objects = common::listed(
        world,
        "objects",
        &object_key(call, call.query("prefix").unwrap_or_default()),
    );
    common::page(world, call, "items", objects, PAGE)
}

/// Makes an empty object.
fn create_object(world: &mut World, call: &Call) -> Answer {
    let bucket = fetch(world, "buckets", call.param("bucket"))?;
    let name = call.query("name").unwrap_or(call.body["name"].text());
    require(!name.is_empty(), "An object needs a name")?;
    let generation = world.next_id().to_string();
    let object = json!({ "kind": "storage#object", "bucket": bucket["name"], "name": name, "generation": generation, "size": "0" });
    world.insert("objects", object_key(call, name), object);
    show(world, "objects", &object_key(call, name))
}

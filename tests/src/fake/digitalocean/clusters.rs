//! Kubernetes clusters, which hold their node pools.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::common::{
    self, add_all, addressed, change, idle, invalid, not_found, require, settle, show, target,
};
use super::{catalog, tags, vpcs};
use crate::fake::cloud::{Answer, Call, Handler, reply};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::{CERTIFICATE_PEM, is_lower_case, is_word, now, public_ipv4, time_in};
use crate::fake::world::World;

const CLUSTERS: &str = "kubernetes_clusters";

/// Oldest first, one for each minor version.
const VERSIONS: [&str; 5] =
    ["1.32.10-do.2", "1.33.6-do.2", "1.34.3-do.1", "1.35.1-do.0", "1.36.0-do.0"];

const TOKEN_SECONDS: usize = 7 * 24 * 3600;

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "kubernetes_list_options" => options,
        "kubernetes_list_clusters" => common::list,
        "kubernetes_get_cluster" => common::get,
        "kubernetes_create_cluster" => create,
        "kubernetes_update_cluster" => update,
        "kubernetes_delete_cluster" => common::delete,
        "kubernetes_get_availableUpgrades" => list_upgrades,
        "kubernetes_upgrade_cluster" => upgrade,
        "kubernetes_get_credentials" => credentials,
        "kubernetes_list_nodePools" => list_pools,
        "kubernetes_get_nodePool" => get_pool,
        "kubernetes_add_nodePool" => add_pool,
        "kubernetes_update_nodePool" => update_pool,
        "kubernetes_delete_nodePool" => delete_pool,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, cluster: &mut Value) {
    if let Some(access) = world.cluster_access.as_ref().filter(|_| cluster["endpoint"] != "") {
        cluster["endpoint"] = json!(access.endpoint);
    }
}

fn describe(slug: &str) -> Value {
    json!({ "slug": slug, "kubernetes_version": slug.split('-').next(), "supported_features": [] })
}

fn options(world: &mut World, _: &Call) -> Answer {
    let named = |collection| {
        world
            .all(collection)
            .map(|it| json!({ "name": it["slug"], "slug": it["slug"] }))
            .collect::<Value>()
    };
    let versions: Value = VERSIONS.into_iter().rev().map(describe).collect();
    reply(
        200,
        json!({ "options": { "regions": named("regions"), "sizes": named("sizes"), "versions": versions } }),
    )
}

/// The slug that a slug, a minor version or `latest` stands for.
fn expand(version: &Value) -> Answer<&'static str> {
    let wanted = version.text();
    let found = VERSIONS.into_iter().rfind(|slug| {
        wanted == "latest" || wanted == *slug || slug.split('.').take(2).eq(wanted.split('.'))
    });
    found.ok_or_else(|| invalid("invalid version slug"))
}

/// The tags that were asked for, and those that the cloud adds.
fn with_own_tags(world: &mut World, cluster: &Value, wanted: &Value) -> Answer<Value> {
    let is_own = |tag: &&Value| *tag == "k8s" || tag.text().starts_with("k8s:");
    let mut all =
        tags::make(world, &wanted.items().iter().filter(|tag| !is_own(tag)).cloned().collect())?;
    add_all(&mut all, &json!(["k8s", format!("k8s:{}", cluster["id"].text())]));
    Ok(all)
}

fn check_name(request: &Value) -> Answer<()> {
    let name = request["name"].text();
    require(is_word(name, "-") && is_lower_case(name), "a name may hold only a-z, 0-9 and -")
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    check_name(body)?;
    catalog::region(world, &body["region"])?;
    require(!body["node_pools"].items().is_empty(), "a cluster needs a node pool")?;
    let id = json!(world.next_uuid());
    let defaults = json!({
        "cluster_subnet": "10.244.0.0/16", "service_subnet": "10.245.0.0/16",
        "maintenance_policy": { "start_time": "00:00", "duration": "4h0m0s", "day": "any" },
        "auto_upgrade": false, "surge_upgrade": false, "ha": body["version"].text() >= "1.36", "registry_enabled": false,
    });
    let mut cluster = defaults.merged(body).merged(&json!({
        "id": id,
        "version": expand(&body["version"])?,
        "vpc_uuid": vpcs::place(world, &body["region"], &body["vpc_uuid"])?,
        "status": { "state": "provisioning" },
        "endpoint": "", "ipv4": "", "node_pools": [], "created_at": now(), "updated_at": now(),
    }));
    cluster["tags"] = with_own_tags(world, &cluster, &body["tags"])?;
    let running = json!({
        "status": { "state": "running" },
        "endpoint": format!("https://{}.k8s.example", id.text()),
        "ipv4": public_ipv4(world.next_id()),
    });
    settle(
        world,
        CLUSTERS,
        &id,
        running,
        json!({ "status": { "state": "error", "message": "provisioning failed" } }),
    );
    for pool in body["node_pools"].items() {
        push_pool(world, &mut cluster, pool)?;
    }
    world.insert(CLUSTERS, &id, cluster);
    show(world, 201, CLUSTERS, id)
}

fn update(world: &mut World, call: &Call) -> Answer {
    check_name(&call.body)?;
    change(world, call, |world, cluster| {
        require(
            call.body["ha"] != false || cluster["ha"] != true,
            "high availability cannot be turned off",
        )?;
        cluster.merge(&call.body);
        cluster["tags"] = with_own_tags(world, cluster, &cluster["tags"])?;
        Ok(())
    })?;
    show(world, 202, CLUSTERS, target(call).1)
}

/// A cluster goes up one minor version at a time.
fn next_version(cluster: &Value) -> Option<&'static str> {
    let minor = |slug: &str| slug.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    VERSIONS.into_iter().find(|slug| minor(slug) > minor(cluster["version"].text()))
}

fn list_upgrades(world: &mut World, call: &Call) -> Answer {
    let next = next_version(&addressed(world, call)?);
    reply(200, json!({ "available_upgrade_versions": next.map(|slug| [describe(slug)]) }))
}

fn upgrade(world: &mut World, call: &Call) -> Answer {
    let cluster = idle(world, call)?;
    let next = next_version(&cluster).filter(|slug| call.body["version"] == *slug);
    let version = next.ok_or_else(|| invalid("the version is not an available upgrade"))?;
    world.edit(CLUSTERS, &cluster["id"], |cluster| cluster["status"]["state"] = json!("upgrading"));
    let upgraded = json!({ "version": version, "status": { "state": "running" } });
    settle(world, CLUSTERS, &cluster["id"], upgraded, json!({ "status": { "state": "error" } }));
    reply(202, Value::Null)
}

fn credentials(world: &mut World, call: &Call) -> Answer {
    let mut cluster = addressed(world, call)?;
    derive(world, &mut cluster);
    let fresh = format!("fake-cluster-token-{}", world.random_text(12));
    let (ca, token) = world
        .cluster_access
        .as_ref()
        .map_or((CERTIFICATE_PEM, &fresh), |it| (&it.ca_pem, &it.token));
    let seconds =
        call.query_number("expiry_seconds").filter(|seconds| *seconds > 0).unwrap_or(TOKEN_SECONDS);
    let credentials = json!({
        "server": cluster["endpoint"],
        "certificate_authority_data": BASE64_STANDARD.encode(ca),
        "client_certificate_data": null,
        "client_key_data": null,
        "token": token,
        "expires_at": time_in(Duration::from_secs(seconds as u64)),
    });
    reply(200, credentials)
}

fn pool_at(cluster: &Value, call: &Call) -> Answer<usize> {
    cluster["node_pools"]
        .items()
        .iter()
        .position(|pool| pool["id"] == call.param("node_pool_id"))
        .ok_or_else(not_found)
}

fn push_pool(world: &mut World, cluster: &mut Value, request: &Value) -> Answer<()> {
    catalog::size(world, &request["size"])?;
    let pool = json!({
        "id": world.next_uuid(), "labels": null, "taints": [], "auto_scale": false, "min_nodes": 0, "max_nodes": 0,
    });
    let pool = configure_pool(world, cluster, pool, request)?;
    cluster["node_pools"].items_mut().push(pool);
    Ok(())
}

/// Applies a request to a pool, and starts the nodes that it lacks.
fn configure_pool(
    world: &mut World,
    cluster: &Value,
    mut pool: Value,
    request: &Value,
) -> Answer<Value> {
    check_name(request)?;
    let clash = |other: &Value| other["name"] == request["name"] && other["id"] != pool["id"];
    require(
        !cluster["node_pools"].items().iter().any(clash),
        "a node pool with that name already exists",
    )?;
    pool.copy_from(
        request,
        &[
            "name",
            "size",
            "count",
            "tags",
            "labels",
            "taints",
            "auto_scale",
            "min_nodes",
            "max_nodes",
        ],
    );
    let count = pool["count"].number();
    let bounds = pool["min_nodes"].number()..=pool["max_nodes"].number();
    require(
        pool["auto_scale"] != true || bounds.contains(&count),
        "count must be from min_nodes to max_nodes",
    )?;
    pool["tags"] = with_own_tags(world, cluster, &pool["tags"])?;
    add_all(&mut pool["tags"], &json!(["k8s:worker"]));
    pool["nodes"].items_mut().resize_with(count as usize, || {
        json!({ "id": world.next_uuid(), "name": request["name"], "status": { "state": "provisioning" }, "created_at": now() })
    });
    let (cluster_id, pool_id) = (cluster["id"].clone(), pool["id"].clone());
    world.start_lasting(vec![subject(CLUSTERS, &cluster_id)], move |world, succeeded| {
        world.edit(CLUSTERS, cluster_id, |cluster| {
            let pools = cluster["node_pools"]
                .items_mut()
                .iter_mut()
                .filter(|pool| succeeded && pool["id"] == pool_id);
            pools
                .flat_map(|pool| pool["nodes"].items_mut())
                .for_each(|node| node["status"]["state"] = json!("running"));
        });
    });
    Ok(pool)
}

fn list_pools(world: &mut World, call: &Call) -> Answer {
    world.poll(CLUSTERS, target(call).1);
    reply(200, json!({ "node_pools": addressed(world, call)?["node_pools"] }))
}

fn get_pool(world: &mut World, call: &Call) -> Answer {
    world.poll(CLUSTERS, target(call).1);
    let cluster = addressed(world, call)?;
    reply(200, json!({ "node_pool": cluster["node_pools"][pool_at(&cluster, call)?] }))
}

fn add_pool(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, cluster| push_pool(world, cluster, &call.body))?;
    reply(201, json!({ "node_pool": addressed(world, call)?["node_pools"].items().last() }))
}

fn update_pool(world: &mut World, call: &Call) -> Answer {
    let mut cluster = addressed(world, call)?;
    let index = pool_at(&cluster, call)?;
    cluster["node_pools"][index] =
        configure_pool(world, &cluster, cluster["node_pools"][index].clone(), &call.body)?;
    world.save(CLUSTERS, &cluster["id"], &cluster);
    reply(202, json!({ "node_pool": cluster["node_pools"][index] }))
}

fn delete_pool(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, cluster| {
        let index = pool_at(cluster, call)?;
        require(cluster["node_pools"].items().len() > 1, "the last node pool cannot be deleted")?;
        cluster["node_pools"].items_mut().remove(index);
        Ok(())
    })
}

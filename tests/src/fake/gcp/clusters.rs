//! GKE: clusters, which hold their node pools.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::common::{
    self, Operation, check_fingerprint, check_labels, check_name, ensure_free, error, fetch,
    fresh_tag, invalid, not_found, require, short_name,
};
use super::compute::{is_down, is_machine_type, key_of, link_to, mark_uses, resolve, zones_of};
use super::{GCP_PROJECT, Gcp};
use crate::fake::cloud::{Answer, Call, Cloud, Handler, ensure, reply};
use crate::fake::jobs::subject;
use crate::fake::json::{Json, fields};
use crate::fake::values::{CERTIFICATE_PEM, now, public_ipv4};
use crate::fake::world::World;

const CLUSTERS: &str = "clusters";
const OPERATIONS: &str = "clusterOperations";

/// Oldest first, one for each minor version.
const VERSIONS: [&str; 4] =
    ["1.32.9-gke.1200", "1.33.5-gke.1300", "1.34.1-gke.2000", "1.35.0-gke.1000"];
const DEFAULT_VERSION: &str = VERSIONS[2];

/// The fields of a cluster that an update sets as `desired<Field>`.
const DESIRED: &[&str] = &[
    "addonsConfig",
    "authenticatorGroupsConfig",
    "binaryAuthorization",
    "controlPlaneEndpointsConfig",
    "costManagementConfig",
    "databaseEncryption",
    "identityServiceConfig",
    "locations",
    "loggingConfig",
    "loggingService",
    "masterAuthorizedNetworksConfig",
    "meshCertificates",
    "monitoringConfig",
    "monitoringService",
    "notificationConfig",
    "podAutoscaling",
    "privateClusterConfig",
    "releaseChannel",
    "resourceUsageExportConfig",
    "secretManagerConfig",
    "securityPostureConfig",
    "shieldedNodes",
    "verticalPodAutoscaling",
    "workloadIdentityConfig",
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    if operation == "compute.instanceGroupManagers.get" {
        return Some(get_node_group);
    }
    Some(match operation.strip_prefix("container.projects.locations.")? {
        "getServerConfig" => server_config,
        "operations.get" => {
            |world, call| common::poll(world, OPERATIONS, call.param("operationsId"))
        }
        "operations.list" => {
            |w, _| reply(200, json!({ "operations": common::listed(w, OPERATIONS, "") }))
        }
        "clusters.list" => list,
        "clusters.get" => |world, call| common::poll(world, CLUSTERS, &key(call)),
        "clusters.create" => create,
        "clusters.update" => update,
        "clusters.updateMaster" => |w, call| {
            change(w, call, "UPGRADE_MASTER", |_, it| upgrade(it, &call.body["masterVersion"]))
        },
        "clusters.setResourceLabels" => set_labels,
        "clusters.setAddons" => |world, call| set_field(world, call, "addonsConfig"),
        "clusters.setMaintenancePolicy" => {
            |world, call| set_field(world, call, "maintenancePolicy")
        }
        "clusters.setNetworkPolicy" => |world, call| set_field(world, call, "networkPolicy"),
        "clusters.delete" => delete,
        "clusters.nodePools.list" => {
            |w, call| reply(200, json!({ "nodePools": viewed(w, call)?["nodePools"].items() }))
        }
        "clusters.nodePools.get" => get_pool,
        "clusters.nodePools.create" => |w, call| {
            change(w, call, "CREATE_NODE_POOL", |_, it| add_pool(it, &call.body["nodePool"]))
        },
        "clusters.nodePools.update" => update_pool,
        "clusters.nodePools.setSize" => {
            |w, call| set_pool_field(w, call, "initialNodeCount", call.body["nodeCount"].or(0))
        }
        "clusters.nodePools.setAutoscaling" => {
            |w, call| set_pool_field(w, call, "autoscaling", call.body["autoscaling"].clone())
        }
        "clusters.nodePools.setManagement" => {
            |w, call| set_pool_field(w, call, "management", call.body["management"].clone())
        }
        "clusters.nodePools.delete" => delete_pool,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, cluster: &mut Value) {
    let nodes =
        |pool: &Value| pool["initialNodeCount"].number() * pool["locations"].items().len() as u64;
    cluster["currentNodeCount"] =
        json!(cluster["nodePools"].items().iter().map(nodes).sum::<u64>());
    if let Some(access) = world.cluster_access.as_ref().filter(|_| cluster["endpoint"].is_string())
    {
        cluster["endpoint"] = json!(access.endpoint.trim_start_matches("https://"));
        cluster["masterAuth"]["clusterCaCertificate"] =
            json!(BASE64_STANDARD.encode(&access.ca_pem));
    }
    omit_zeros(cluster);
}

/// GKE leaves out every false and every zero.
fn omit_zeros(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(omit_zeros),
        Value::Object(object) => object.retain(|_, value| {
            omit_zeros(value);
            *value != false && *value != 0
        }),
        _ => {}
    }
}

fn key(call: &Call) -> String {
    format!("{}/{}", call.param("locationsId"), call.param("clustersId"))
}

fn viewed(world: &mut World, call: &Call) -> Answer<Value> {
    common::poll(world, CLUSTERS, &key(call)).map(|reply| reply.body)
}

fn link(location: &str, path: &str) -> String {
    format!(
        "https://container.googleapis.com/v1/projects/{GCP_PROJECT}/locations/{location}/{path}"
    )
}

fn start(
    world: &mut World,
    id: &str,
    kind: &str,
    done: impl FnOnce(&mut World) + Send + 'static,
) -> Answer {
    let (location, cluster) = id.split_once('/').unwrap_or_default();
    let name = format!("operation-{}", world.next_id());
    let operation = Operation {
        collection: OPERATIONS,
        record: json!({
            "name": name, "operationType": kind, "status": "RUNNING", "location": location, "startTime": now(),
            "selfLink": link(location, &format!("operations/{name}")), "targetLink": link(location, &format!("clusters/{cluster}")),
        }),
        ended: json!({ "status": "DONE", "endTime": now() }),
        failure: json!({ "error": { "code": 8, "message": "Insufficient quota: the operation failed" } }),
    };
    operation.start(world, subject(CLUSTERS, id), done)
}

fn server_config(_: &mut World, _: &Call) -> Answer {
    let newest_first = Vec::from_iter(VERSIONS.into_iter().rev());
    let config = json!({
        "defaultClusterVersion": DEFAULT_VERSION, "validMasterVersions": newest_first, "validNodeVersions": newest_first,
        "channels": [{ "channel": "REGULAR", "defaultVersion": DEFAULT_VERSION, "validVersions": newest_first }],
    });
    reply(200, config)
}

/// The position in [`VERSIONS`] of a version, a prefix of one, or an alias.
fn version_at(version: &Value) -> Answer<usize> {
    let wanted = match version.text() {
        "" | "-" => DEFAULT_VERSION,
        "latest" => VERSIONS[VERSIONS.len() - 1],
        wanted => wanted,
    };
    let index = VERSIONS.iter().rposition(|known| {
        known
            .strip_prefix(wanted)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-']))
    });
    index.ok_or_else(|| invalid(&format!("Version {version} is unsupported")))
}

/// Not paged.
fn list(world: &mut World, call: &Call) -> Answer {
    let prefix = format!("{}/", call.param("locationsId"));
    let mut clusters = common::listed(world, CLUSTERS, if prefix == "-/" { "" } else { &prefix });
    let missing: Value = world
        .all("zones")
        .map(|zone| zone["name"].clone())
        .filter(|zone| is_down(world, zone.text()))
        .collect();
    clusters.retain(|cluster| !cluster["locations"].items().iter().any(|zone| missing.has(zone)));
    let mut body = json!({ "clusters": clusters, "missingZones": missing });
    common::omit_empty(&mut body);
    reply(200, body)
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (given, location) = (&call.body["cluster"], call.param("locationsId"));
    let name = check_name(&given["name"], 40)?;
    let id = format!("{location}/{name}");
    ensure_free(world, CLUSTERS, &id)?;
    check_labels(&given["resourceLabels"])?;
    let zones = Vec::from_iter(zones_of(world, location).into_iter().take(3));
    let region = zones
        .first()
        .and_then(|zone| zone.rsplit_once('-'))
        .ok_or_else(|| invalid("Unknown location"))?
        .0;
    let links = network_links(world, given, region)?;
    let version = VERSIONS[version_at(&given["initialClusterVersion"])?];
    let defaults = json!({ "locations": zones, "releaseChannel": { "channel": "REGULAR" }, "shieldedNodes": { "enabled": true } });
    let mut cluster = defaults.merged(given).merged(&json!({
        "id": world.next_uuid(), "location": location, "selfLink": link(location, &format!("clusters/{name}")),
        "status": "PROVISIONING", "createTime": now(), "labelFingerprint": fresh_tag(world),
        "initialClusterVersion": version, "currentMasterVersion": version, "nodePools": [],
        "network": short_name(links["network"].text()), "subnetwork": links["subnetwork"].as_str().map(short_name),
        "networkConfig": links,
    }));
    let default_pool = json!([{ "name": "default-pool", "initialNodeCount": given["initialNodeCount"], "config": given["nodeConfig"] }]);
    require(
        given["nodePools"].items().is_empty() != (given["initialNodeCount"].number() == 0),
        "Exactly one of nodePools and initialNodeCount must be given",
    )?;
    for pool in given["nodePools"].or(default_pool).items() {
        add_pool(&mut cluster, pool)?;
    }
    world.insert(CLUSTERS, &id, cluster);
    mark_uses(world, CLUSTERS, &id, links);
    let ca = BASE64_STANDARD.encode(CERTIFICATE_PEM);
    let running = json!({ "status": "RUNNING", "endpoint": public_ipv4(world.next_id()), "masterAuth": { "clusterCaCertificate": ca } });
    start(world, &id.clone(), "CREATE_CLUSTER", move |world| {
        world.edit(CLUSTERS, id, |cluster| cluster.merge(&running));
    })
}

/// The ids of the network and subnetwork that a request names, by name or by link.
fn network_links(world: &World, cluster: &Value, region: &str) -> Answer<Value> {
    let network = resolve(
        world,
        &format!("global/networks/{}", short_name(cluster["network"].or("default").text())),
    )?;
    let mut links = json!({ "network": key_of(network["selfLink"].text()) });
    if network["autoCreateSubnetworks"] != true {
        let name = cluster["subnetwork"]
            .as_str()
            .map(short_name)
            .ok_or_else(|| invalid("The network needs a subnetwork to be specified"))?;
        let subnetwork = resolve(world, &format!("regions/{region}/subnetworks/{name}"))?;
        require(
            subnetwork["network"] == network["selfLink"],
            "The subnetwork is not in that network",
        )?;
        links["subnetwork"] = json!(key_of(subnetwork["selfLink"].text()));
    }
    Ok(links)
}

/// The cluster in a request's path, which runs one operation at a time.
fn idle(world: &World, call: &Call) -> Answer<Value> {
    let cluster = fetch(world, CLUSTERS, &key(call))?;
    ensure(!world.is_busy(CLUSTERS, key(call)), || {
        error(400, "failedPrecondition", "Cluster is running incompatible operation.")
    })?;
    Ok(cluster)
}

fn change(
    world: &mut World,
    call: &Call,
    kind: &str,
    edit: impl FnOnce(&mut World, &mut Value) -> Answer<()>,
) -> Answer {
    let mut cluster = idle(world, call)?;
    edit(world, &mut cluster)?;
    world.save(CLUSTERS, key(call), &cluster);
    start(world, &key(call), kind, |_| {})
}

fn update(world: &mut World, call: &Call) -> Answer {
    change(world, call, "UPDATE_CLUSTER", |_, cluster| {
        let wishes =
            Vec::from_iter(fields(&call.body["update"]).filter(|(name, _)| *name != "etag"));
        let [(wish, value)] = wishes[..] else {
            return Err(invalid("Exactly one field can be updated at a time"));
        };
        let field = match wish.trim_start_matches("desired") {
            "MasterVersion" => return upgrade(cluster, value),
            "ClusterAutoscaling" => Some(&"autoscaling"),
            wish => DESIRED.iter().find(|field| field.eq_ignore_ascii_case(wish)),
        };
        cluster[field.ok_or_else(|| invalid(&format!("the fake has no update for {wish}")))?] =
            value.clone();
        Ok(())
    })
}

fn upgrade(cluster: &mut Value, version: &Value) -> Answer<()> {
    let (current, wanted) = (version_at(&cluster["currentMasterVersion"])?, version_at(version)?);
    require(
        wanted == current || wanted == current + 1,
        "The master goes up one minor version at a time",
    )?;
    cluster["currentMasterVersion"] = json!(VERSIONS[wanted]);
    Ok(())
}

fn set_labels(world: &mut World, call: &Call) -> Answer {
    change(world, call, "SET_LABELS", |world, cluster| {
        check_fingerprint(&cluster["labelFingerprint"], &call.body["labelFingerprint"])?;
        cluster["resourceLabels"] = call.body["resourceLabels"].clone();
        cluster["labelFingerprint"] = fresh_tag(world);
        check_labels(&cluster["resourceLabels"])
    })
}

fn set_field(world: &mut World, call: &Call, field: &str) -> Answer {
    change(world, call, "UPDATE_CLUSTER", |_, cluster| {
        cluster[field] = call.body[field].clone();
        Ok(())
    })
}

fn delete(world: &mut World, call: &Call) -> Answer {
    idle(world, call)?;
    let id = key(call);
    world.edit(CLUSTERS, &id, |cluster| cluster["status"] = json!("STOPPING"));
    start(world, &key(call), "DELETE_CLUSTER", move |world| Gcp.remove(world, CLUSTERS, &id))
}

fn pool_at(cluster: &Value, name: &str) -> Answer<usize> {
    cluster["nodePools"]
        .items()
        .iter()
        .position(|pool| pool["name"] == name)
        .ok_or_else(|| not_found(name))
}

/// A pool's count is for each of its zones.
fn add_pool(cluster: &mut Value, given: &Value) -> Answer<()> {
    let name = check_name(&given["name"], 40)?;
    ensure(pool_at(cluster, name).is_err(), || {
        error(409, "alreadyExists", "The node pool already exists")
    })?;
    let defaults = json!({
        "locations": cluster["locations"], "version": cluster["currentMasterVersion"],
        "config": { "machineType": "e2-medium", "diskSizeGb": 100, "diskType": "pd-balanced", "imageType": "COS_CONTAINERD" },
        "management": { "autoUpgrade": true, "autoRepair": true },
    });
    let mut given = given.clone();
    common::omit_empty(&mut given);
    let mut pool = defaults.merged(&given);
    let group = |zone: &Value| {
        link_to(&format!(
            "zones/{}/instanceGroupManagers/gke-{}-{name}-grp",
            zone.text(),
            cluster["name"].text()
        ))
    };
    pool.merge(&json!({
        "status": "RUNNING",
        "selfLink": format!("{}/nodePools/{name}", cluster["selfLink"].text()),
        "instanceGroupUrls": pool["locations"].items().iter().map(group).collect::<Value>(),
    }));
    check_pool(cluster, &mut pool)?;
    cluster["nodePools"].items_mut().push(pool);
    Ok(())
}

fn check_pool(cluster: &Value, pool: &mut Value) -> Answer<()> {
    require(is_machine_type(pool["config"]["machineType"].text()), "Unknown machine type")?;
    let version = version_at(&pool["version"])?;
    require(
        version <= version_at(&cluster["currentMasterVersion"])?,
        "Nodes cannot be newer than the master",
    )?;
    pool["version"] = json!(VERSIONS[version]);
    let limit = |name: &str| pool["autoscaling"][name].number();
    let (each, total) = (limit("maxNodeCount"), limit("totalMaxNodeCount"));
    let sound = (each == 0) != (total == 0)
        && limit("minNodeCount") <= each
        && limit("totalMinNodeCount") <= total;
    require(
        pool["autoscaling"]["enabled"] != true || sound,
        "Autoscaling needs limits for each zone or in total, but not both",
    )
}

fn get_pool(world: &mut World, call: &Call) -> Answer {
    let mut cluster = viewed(world, call)?;
    let index = pool_at(&cluster, call.param("nodePoolsId"))?;
    reply(200, cluster["nodePools"][index].take())
}

fn change_pool(world: &mut World, call: &Call, edit: impl FnOnce(&Value, &mut Value)) -> Answer {
    change(world, call, "UPDATE_CLUSTER", |_, cluster| {
        let index = pool_at(cluster, call.param("nodePoolsId"))?;
        let mut pool = cluster["nodePools"][index].clone();
        edit(cluster, &mut pool);
        check_pool(cluster, &mut pool)?;
        cluster["nodePools"][index] = pool;
        Ok(())
    })
}

fn set_pool_field(world: &mut World, call: &Call, field: &str, value: Value) -> Answer {
    change_pool(world, call, |_, pool| pool[field] = value)
}

fn update_pool(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    change_pool(world, call, |cluster, pool| {
        pool["version"] = match body["nodeVersion"].as_str() {
            Some("-") => cluster["currentMasterVersion"].clone(),
            _ => body["nodeVersion"].or(pool["version"].clone()),
        };
        pool.copy_from(body, &["upgradeSettings"]);
        pool["config"].copy_from(body, &["machineType", "imageType", "diskType"]);
        for (field, inner) in [
            ("labels", "labels"),
            ("resourceLabels", "labels"),
            ("tags", "tags"),
            ("taints", "taints"),
        ] {
            if let Some(wrapper) = body.get(field) {
                pool["config"][field] = wrapper[inner].clone();
            }
        }
    })
}

fn delete_pool(world: &mut World, call: &Call) -> Answer {
    change(world, call, "DELETE_NODE_POOL", |_, cluster| {
        let index = pool_at(cluster, call.param("nodePoolsId"))?;
        cluster["nodePools"].items_mut().remove(index);
        Ok(())
    })
}

/// The managed instance group that holds a pool's nodes in one zone.
fn get_node_group(world: &mut World, call: &Call) -> Answer {
    let link = link_to(&call.path);
    let mut pools = world.all(CLUSTERS).flat_map(|cluster| cluster["nodePools"].items());
    let pool = pools
        .find(|pool| pool["instanceGroupUrls"].has(&link))
        .ok_or_else(|| not_found(link.text()))?;
    reply(
        200,
        json!({ "name": short_name(link.text()), "selfLink": link, "targetSize": pool["initialNodeCount"].number() }),
    )
}

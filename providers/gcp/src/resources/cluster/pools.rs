//! A cluster's node pools. In a config, `machineType` stands beside `config`, which is the user's.

use kyku::provider::{ApiResult, Change, Object, Parts, Proposal, Step, Update, Verdict};
use kyku::resources::NodePool;
use kyku::{Error, Json, Result, Value, value};
use kyku_http::Method;
use kyku_http::rest::{items, reshaped, text};
use serde_json::json;

use super::{CLUSTERS, call};
use crate::api::names::{relative, whole};
use crate::api::patch::{applied, get, set};
use crate::api::{Google, Service, again, at};
use crate::catalog::SIZES;
use crate::resources::offers::{self, Zonal};
use crate::resources::{is_name, refuse};

pub(super) fn lower(pool: &NodePool, parts: &mut Parts<'_>) -> Result<Value> {
    refuse(
        parts,
        !is_name(&pool.name, 40),
        "node_pools",
        "name each pool with up to 40 lower-case letters, digits and `-`, with a letter first",
    );
    Ok(value!({
        "name": pool.name,
        "machineType": SIZES.pinned(&pool.instance_type)?,
        // The autoscaler's count is not drift.
        "initialNodeCount": pool.max_count.is_none().then_some(pool.count),
        "autoscaling": { "enabled": pool.max_count.is_some(), "totalMinNodeCount": pool.max_count.map(|_| pool.count), "totalMaxNodeCount": pool.max_count },
    }))
}

pub(super) fn is_fixed(change: &Change<'_>) -> Verdict {
    let error = Error::new(format!("`{}` is fixed once the pool is made", change.path));
    Verdict::Refuse(error.help("give the pool another `name` too, which replaces it and no other"))
}

pub(super) fn request(declared: &Json) -> Json {
    let count = declared
        .get("initialNodeCount")
        .unwrap_or_else(|| get(declared, "autoscaling.totalMinNodeCount"));
    applied(
        declared,
        &json!({ "machineType": null, "config": { "machineType": get(declared, "machineType") }, "initialNodeCount": count }),
    )
}

/// Its `initialNodeCount` is left out, since it is not kept up to date: see [`count`].
pub(super) fn observed(pool: &Json) -> Json {
    reshaped(
        pool,
        json!({ "machineType": get(pool, "config.machineType"), "initialNodeCount": null }),
    )
}

/// Adds how many nodes each pool has in a zone.
pub(super) async fn count(google: &Google, mut cluster: Object) -> ApiResult<Object> {
    for (index, pool) in items(&cluster.facts, "nodePools").iter().enumerate() {
        if let Some(link) = get(pool, "instanceGroupUrls.0").as_str()
            && let Some(group) =
                google.api(Service::Compute)?.get_opt::<Json>(at(relative(link))).await?
        {
            set(
                &mut cluster.config,
                &format!("nodePools.{index}.initialNodeCount"),
                whole(get(&group, "targetSize")).unwrap_or(0),
            );
        }
    }
    Ok(cluster)
}

/// Each machine type that the cluster does not run yet must be offered where its nodes are.
pub(super) async fn objection(
    google: &Google,
    proposal: &Proposal<'_>,
) -> ApiResult<Option<Error>> {
    let Some(declared) = proposal.sends("nodePools").and_then(Json::as_array) else {
        return Ok(None);
    };
    let updated = proposal.observed.filter(|_| proposal.changed.is_some());
    let running = updated.map(|cluster| items(&cluster.config, "nodePools")).unwrap_or_default();
    for pool in declared {
        let Some(size) = get(pool, "machineType").as_str() else { continue };
        if running.iter().any(|other| get(other, "machineType") == size) {
            continue;
        }
        let placed = [Some(pool), Some(proposal.config), updated.map(|cluster| &cluster.config)];
        let zone = match placed.into_iter().flatten().find_map(|it| get(it, "locations.0").as_str())
        {
            Some(zone) => zone.to_owned(),
            None => google.zone(&text(proposal.config, "region")?, 0).await??,
        };
        if let Some(objection) = offers::in_zone(google, &zone, Zonal::MachineType, size).await? {
            return Ok(Some(objection));
        }
    }
    Ok(None)
}

fn id(cluster: &str, pool: &Json) -> ApiResult<String> {
    Ok(format!("{cluster}/nodePools/{}", text(pool, "name")?))
}

/// Updates the pool that was `observed`. The call insists on its version and image.
pub(super) async fn put(
    google: &Google,
    cluster: &str,
    observed: &Json,
    changes: Json,
) -> ApiResult<Step> {
    let (id, kept) = (
        id(cluster, observed)?,
        json!({ "nodeVersion": get(observed, "version"), "imageType": get(observed, "config.imageType") }),
    );
    CLUSTERS.send(google, &id, Method::PUT, at(&id), &reshaped(&kept, changes)).await
}

/// GKE leaves out every `false` and every zero.
fn agrees(declared: &Json, observed: &Json) -> bool {
    let same = |(key, value): (&String, &Json)| {
        observed.get(key).map_or(*value == false || *value == 0, |other| other == value)
    };
    declared.as_object().into_iter().flatten().all(same)
}

/// Starts the first change that is still needed. New pools come before old ones go.
pub(super) async fn reconcile(google: &Google, update: &Update<'_>) -> ApiResult<Step> {
    let cluster = update.target.id;
    let [wanted, previous, present] =
        [update.target.config, update.previous, &update.observed.config]
            .map(|config| items(config, "nodePools"));
    let among = |pools: &[Json], pool: &Json| {
        pools.iter().find(|other| other.get("name") == pool.get("name")).cloned()
    };
    for declared in wanted {
        let (id, differs) = (id(cluster, declared)?, |observed: &Json, key| {
            !agrees(get(declared, key), get(observed, key))
        });
        let step = match among(present, declared) {
            None => CLUSTERS.send(google, cluster, Method::POST, at(cluster).join("nodePools"), &json!({ "nodePool": request(declared) })).await,
            Some(pool) if get(&pool, "machineType") != get(declared, "machineType") => {
                put(google, cluster, &pool, json!({ "machineType": get(declared, "machineType") })).await
            }
            Some(pool) if differs(&pool, "autoscaling") => call(google, &id, "setAutoscaling", json!({ "autoscaling": get(declared, "autoscaling") })).await,
            Some(pool) if differs(&pool, "management") => {
                call(google, &id, "setManagement", json!({ "management": applied(get(&pool, "management"), get(declared, "management")) })).await
            }
            Some(pool) => match (declared.get("initialNodeCount"), pool.get("initialNodeCount")) {
                (Some(count), Some(other)) if count != other => call(google, &id, "setSize", json!({ "nodeCount": count })).await,
                _ => continue,
            },
        };
        return step.map(again);
    }
    match present
        .iter()
        .find(|pool| among(previous, pool).is_some() && among(wanted, pool).is_none())
    {
        Some(dropped) => {
            CLUSTERS.remove(google, cluster, at(&id(cluster, dropped)?)).await.map(again)
        }
        None => Ok(Step::Settling),
    }
}

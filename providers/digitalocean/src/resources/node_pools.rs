//! A cluster's node pools.
//!
//! A pool's size cannot change, names are unique, and the last pool cannot be deleted. So a pool of
//! another size is renamed, its successor is started, and only then is it deleted.

use kyku::provider::{ApiResult, Health, Parts, Step, Update};
use kyku::resources::NodePool;
use kyku::{Json, Result, Value, value};
use kyku_http::rest::{Cloud, items, reshaped, text};
use kyku_http::{Method, Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::refuse;
use crate::api::Ocean;
use crate::catalog::{SIZES, is_slug_char};

/// Ends the name of a pool that is on its way out.
const RETIRED: &str = "-kyku-old";

pub(super) fn lower(pool: &NodePool, parts: &mut Parts<'_>) -> Result<Value> {
    let is_legal = pool.name.chars().all(is_slug_char) && !pool.name.ends_with(RETIRED);
    refuse(
        parts,
        !is_legal,
        "node_pools",
        "name each pool with lower-case letters, digits and `-`",
    );
    Ok(value!({
        "name": pool.name,
        "size": SIZES.pinned(&pool.instance_type)?,
        "auto_scale": pool.max_count.is_some(),
        // The autoscaler's count is not drift.
        "count": pool.max_count.is_none().then_some(pool.count),
        "min_nodes": pool.max_count.map(|_| pool.count),
        "max_nodes": pool.max_count,
    }))
}

#[derive(Deserialize)]
struct Pool {
    id: String,
    name: String,
    size: String,
    count: u64,
    #[serde(default)]
    nodes: Vec<Json>,
}

fn pools(cluster: &Json) -> ApiResult<Vec<Pool>> {
    items(cluster, "node_pools").iter().map(decode).collect()
}

pub(super) fn health(cluster: &Json) -> ApiResult<Health> {
    let pools = pools(cluster)?;
    let is_starting =
        |node: &Json| text(node, "status.state").is_ok_and(|state| state == "provisioning");
    Ok(if pools.iter().flat_map(|pool| &pool.nodes).any(is_starting) {
        Health::Pending("its nodes are starting".to_owned())
    } else if let Some(pool) = pools.iter().find(|pool| pool.name.ends_with(RETIRED)) {
        Health::Failed(format!("the replaced pool {} is still there", pool.name))
    } else {
        Health::Ready
    })
}

/// Every request needs a count. A pool that scales keeps the one it has, within its bounds.
pub(super) fn request(declared: &Json, count: Option<u64>) -> Json {
    let number = |key| declared.get(key).and_then(Json::as_u64);
    let bounded = || {
        count
            .unwrap_or(0)
            .min(number("max_nodes").unwrap_or(0))
            .max(number("min_nodes").unwrap_or(0))
    };
    reshaped(declared, json!({ "count": number("count").unwrap_or_else(bounded) }))
}

/// Makes the calls that follow from what was observed, which the engine reads again after any error.
pub(super) async fn reconcile(cloud: &Ocean, path: Path, update: &Update<'_>) -> ApiResult<Step> {
    let (present, wanted) =
        (pools(&update.observed.config)?, items(update.target.config, "node_pools"));
    let named = |list: &[Json], name: &str| {
        list.iter().find(|pool| pool.get("name").is_some_and(|it| it == name)).cloned()
    };
    let (previous, at) =
        (items(update.previous, "node_pools"), |pool: &Pool| path.clone().segment(&pool.id));
    for declared in wanted {
        let name = text(declared, "name")?;
        match present.iter().find(|pool| pool.name == name) {
            Some(pool) if pool.size == text(declared, "size")? => continue,
            Some(pool) => {
                cloud
                    .change(
                        Method::PUT,
                        at(pool),
                        &json!({ "name": name + RETIRED, "count": pool.count }),
                    )
                    .await?
            }
            None => cloud.change(Method::POST, path.clone(), &request(declared, None)).await?,
        };
        return Ok(Step::Again(None));
    }
    let is_leaving = |pool: &&Pool| {
        pool.name.ends_with(RETIRED)
            || (named(wanted, &pool.name).is_none() && named(previous, &pool.name).is_some())
    };
    if present.iter().any(|pool| is_leaving(&pool))
        && matches!(update.observed.health, Health::Pending(_))
    {
        return Ok(Step::Again(None));
    }
    for pool in &present {
        if is_leaving(&pool) {
            cloud.client().delete::<Json>(at(pool)).await?;
        } else if let Some(declared) = named(wanted, &pool.name) {
            let had = |key| named(previous, &pool.name).is_some_and(|old| old.get(key).is_some());
            let emptied = [("labels", json!({})), ("taints", json!([])), ("tags", json!([]))]
                .into_iter()
                .filter(|(key, _)| had(*key));
            let body = reshaped(&emptied.collect(), request(&declared, Some(pool.count)));
            cloud.change(Method::PUT, at(pool), &reshaped(&body, json!({ "size": null }))).await?;
        }
    }
    Ok(Step::Settling)
}

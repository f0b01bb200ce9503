//! A cluster's node pools.
//!
//! A pool's size cannot change, names are unique, and the last pool cannot be deleted. So a pool of
//! another size is renamed, its successor is started, and only then is it deleted. Each call follows
//! from the pools that are there, so a change that was cut off goes on towards any declaration.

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

#[derive(Debug, PartialEq, Deserialize)]
struct Pool {
    id: String,
    name: String,
    size: String,
    count: u64,
    #[serde(default)]
    nodes: Vec<Json>,
}

impl Pool {
    fn states(&self) -> impl Iterator<Item = &str> {
        self.nodes
            .iter()
            .map(|node| node.pointer("/status/state").and_then(Json::as_str).unwrap_or_default())
    }

    fn is_starting(&self) -> bool {
        self.states().any(|state| state == "provisioning")
    }

    /// A deleted pool is listed until its nodes are gone.
    fn is_stopping(&self) -> bool {
        !self.nodes.is_empty()
            && self.states().all(|state| matches!(state, "draining" | "deleting"))
    }

    fn is_retired(&self) -> bool {
        self.name.ends_with(RETIRED)
    }
}

fn pools(cluster: &Json) -> ApiResult<Vec<Pool>> {
    items(cluster, "node_pools").iter().map(decode).collect()
}

pub(super) fn health(cluster: &Json) -> ApiResult<Health> {
    let pools = pools(cluster)?;
    Ok(if pools.iter().any(Pool::is_starting) {
        Health::Pending("its nodes are starting".to_owned())
    } else if pools.iter().any(Pool::is_stopping) {
        Health::Pending("its old nodes are stopping".to_owned())
    } else if let Some(pool) = pools.iter().find(|pool| pool.is_retired()) {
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

/// The next call towards a pool of one name and size.
#[derive(Debug, PartialEq)]
enum Call<'a> {
    Create,
    Rename(&'a Pool, String),
    Delete(&'a Pool),
}

fn next_call<'a>(name: &str, size: &str, present: &'a [Pool]) -> Option<Call<'a>> {
    let retired_name = format!("{name}{RETIRED}");
    let named = |name: &str| present.iter().find(|pool| pool.name == name);
    match (named(name), named(&retired_name)) {
        (Some(pool), _) if pool.size == size => None,
        (Some(pool), None) => Some(Call::Rename(pool, retired_name)),
        // The successor of a change that was cut off is no longer wanted. The retired pool still serves.
        (Some(successor), Some(_)) => Some(Call::Delete(successor)),
        (None, Some(retired)) if retired.size == size => {
            Some(Call::Rename(retired, name.to_owned()))
        }
        (None, _) => Some(Call::Create),
    }
}

fn named<'a>(pools: &'a [Json], name: &str) -> Option<&'a Json> {
    pools.iter().find(|pool| pool.get("name").is_some_and(|it| it == name))
}

/// Makes the calls that follow from what was observed, which the engine reads again after any error.
pub(super) async fn reconcile(cloud: &Ocean, path: Path, update: &Update<'_>) -> ApiResult<Step> {
    let present = pools(&update.observed.config)?;
    let [wanted, previous] =
        [update.target.config, update.previous].map(|config| items(config, "node_pools"));
    let at = |pool: &Pool| path.clone().segment(&pool.id);
    // A pool that is stopping still has its name, and must not be counted on.
    if present.iter().any(Pool::is_stopping) {
        return Ok(Step::Again(None));
    }
    for declared in wanted {
        match next_call(&text(declared, "name")?, &text(declared, "size")?, &present) {
            None => continue,
            Some(Call::Create) => {
                cloud.change(Method::POST, path.clone(), &request(declared, None)).await?;
            }
            Some(Call::Rename(pool, name)) => {
                let body = json!({ "name": name, "count": pool.count });
                cloud.change(Method::PUT, at(pool), &body).await?;
            }
            Some(Call::Delete(pool)) => {
                cloud.client().delete::<Json>(at(pool)).await?;
            }
        }
        return Ok(Step::Again(None));
    }

    let is_leaving = |pool: &&Pool| {
        pool.is_retired()
            || (named(wanted, &pool.name).is_none() && named(previous, &pool.name).is_some())
    };
    let (leaving, staying): (Vec<_>, Vec<_>) = present.iter().partition(is_leaving);
    // Only the nodes that take over are waited for: those that leave may never start.
    if !leaving.is_empty() && staying.iter().any(|pool| pool.is_starting()) {
        return Ok(Step::Again(None));
    }
    for pool in staying {
        if let Some(declared) = named(wanted, &pool.name) {
            let body = settings(declared, named(previous, &pool.name), pool.count);
            cloud.change(Method::PUT, at(pool), &body).await?;
        }
    }
    for pool in leaving {
        cloud.client().delete::<Json>(at(pool)).await?;
    }
    Ok(Step::Settling)
}

/// The body of a pool's `PUT`, which leaves alone what it omits.
fn settings(declared: &Json, previous: Option<&Json>, count: u64) -> Json {
    let emptied = [("labels", json!({})), ("taints", json!([])), ("tags", json!([]))]
        .into_iter()
        .filter(|(key, _)| previous.is_some_and(|old| old.get(key).is_some()));
    let body = reshaped(&emptied.collect(), request(declared, Some(count)));
    reshaped(&body, json!({ "size": null }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pool(name: &str, size: &str, states: &[&str]) -> Json {
        let nodes: Json = states.iter().map(|it| json!({ "status": { "state": it } })).collect();
        json!({ "id": name, "name": name, "size": size, "count": states.len(), "nodes": nodes })
    }

    #[test]
    fn a_cut_off_resize_goes_on_towards_any_size() {
        let both = [pool("main-kyku-old", "old", &[]), pool("main", "new", &[])];
        let both = pools(&json!({ "node_pools": both })).unwrap();
        let (retired, successor) = (&both[..1], &both[1..]);
        let rename = |pool, name: &str| Some(Call::Rename(pool, name.to_owned()));
        assert_eq!(next_call("main", "third", successor), rename(&both[1], "main-kyku-old"));
        assert_eq!(next_call("main", "new", retired), Some(Call::Create));
        assert_eq!(next_call("main", "old", retired), rename(&both[0], "main"));
        assert_eq!(next_call("main", "new", &both), None);
        for size in ["old", "third"] {
            assert_eq!(next_call("main", size, &both), Some(Call::Delete(&both[1])));
        }
    }

    #[test]
    fn a_retired_pool_is_waited_for_while_it_stops_and_is_a_failure_otherwise() {
        let of =
            |states| health(&json!({ "node_pools": [pool("a-kyku-old", "s", states)] })).unwrap();
        assert!(matches!(of(&["draining", "deleting"]), Health::Pending(_)));
        assert!(matches!(of(&["draining", "running"]), Health::Failed(_)));
    }
}

//! `KubernetesCluster`: a regional GKE cluster, whose request holds its node pools.

mod pools;

use std::time::Duration;

use kyku::provider::decide::{never_lower, version_matches};
use kyku::provider::{
    ApiResult, Attribute, ClusterConnection, Health, Key, Kind, List, Object, Part, Parts,
    Proposal, Read, Sample, Step, Update, async_trait,
};
use kyku::resources::KubernetesCluster;
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::Method;
use kyku_http::rest::{items, text};
use serde_json::json;

use super::{NAME, REGION, fact, labels, name, offers, region, short_name, told};
use crate::api::patch::{applied, get, set};
use crate::api::{Carrier, Collection, Google, Insert, Place, Quirks, Service, again};
use crate::resources::kind;
use crate::{Gcp, GcpKubernetesClusterCustomConfig};

const AUTHORITY: &str = "certificate_authority";

/// GKE takes one of these at a time, as `desired<Key>`, so each is its own route.
const fn desired(key: &'static str) -> Key {
    Key::new(key).updates(key)
}

pub(super) static CLUSTER: Kind = kind("cluster")
    .keys(&[
        NAME,
        REGION,
        Key::new("resourceLabels").field("tags").updates("labels"),
        Key::new("network").field("network").replaces(),
        Key::new("subnetwork").field("network").replaces(),
        Key::new("initialClusterVersion")
            .field("version")
            .decided("upgrade", never_lower)
            .satisfied_by(kyku::provider::decide::minor_suffices)
            .one_way()
            .note("the nodes are replaced one by one"),
        Key::new("nodePools").field("node_pools").updates("pools").list(List::Keyed("name")),
        Key::new("nodePools.*.*").decided("pools", pools::is_fixed),
        Key::new("nodePools.*.machineType")
            .updates("pools")
            .note("the pool's nodes are replaced one by one"),
        Key::new("nodePools.*.initialNodeCount").updates("pools").read(Read::Directly),
        Key::new("nodePools.*.autoscaling").updates("pools"),
        Key::new("nodePools.*.management").updates("pools"),
        desired("locations").list(List::Set),
        desired("addonsConfig"),
        desired("authenticatorGroupsConfig"),
        desired("autoscaling"),
        desired("binaryAuthorization"),
        desired("controlPlaneEndpointsConfig"),
        desired("costManagementConfig"),
        desired("databaseEncryption"),
        desired("identityServiceConfig"),
        desired("loggingConfig"),
        desired("maintenancePolicy"),
        desired("masterAuthorizedNetworksConfig"),
        desired("meshCertificates"),
        desired("monitoringConfig"),
        desired("networkPolicy"),
        desired("notificationConfig"),
        desired("podAutoscaling"),
        desired("releaseChannel"),
        desired("resourceUsageExportConfig"),
        desired("secretManagerConfig"),
        desired("securityPostureConfig"),
        desired("shieldedNodes"),
        desired("verticalPodAutoscaling"),
        desired("workloadIdentityConfig"),
    ])
    .attributes(&[
        Attribute::new("endpoint", Sample::Json("\"https://cluster.invalid\"")),
        Attribute::new(AUTHORITY, Sample::Text),
    ])
    .scope(&["region"])
    .identity(&["region", "name"])
    .timeout(Duration::from_secs(90 * 60));

pub(super) static CLUSTERS: Collection =
    Collection::new(&CLUSTER, Service::Container, Place::Location, "clusters")
        .marked(Carrier::Labels("resourceLabels"))
        .quirks(&Clusters);

impl Supports<KubernetesCluster> for Gcp {
    type CustomConfig = GcpKubernetesClusterCustomConfig;

    fn lower(&self, cluster: &KubernetesCluster, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({
            "name": name(parts, 40),
            "resourceLabels": labels(parts),
            "region": region(&cluster.network),
            "network": cluster.network.output("name"),
            "subnetwork": cluster.network.output("subnetwork_name"),
            "initialClusterVersion": cluster.version.trim_start_matches('v'),
            "nodePools": cluster.node_pools.iter().map(|pool| pools::lower(pool, parts)).collect::<Result<Value>>()?,
        });
        let main = parts.main(Part::new(&CLUSTER, body));
        parts.output("name", short_name(&main.id()));
        parts
            .output("certificate_authority", main.attribute(AUTHORITY).map(ClusterConnection::pem));
        parts.output("endpoint", main.attribute("endpoint"));
        parts.output(
            "connection",
            parts.cluster_connection(
                main.attribute("endpoint"),
                main.attribute(AUTHORITY),
                main.id(),
            ),
        );
        Ok(())
    }
}

/// Calls a method of the cluster or pool `id`.
async fn call(google: &Google, id: &str, method: &'static str, body: Json) -> ApiResult<Step> {
    CLUSTERS.send(google, id, Method::POST, CLUSTERS.path(id).verb(method), &body).await
}

fn minor(version: &str) -> Option<u32> {
    version.split('.').nth(1)?.parse().ok()
}

/// The first pool whose minor version is below the control plane's.
fn lagging_pool(cluster: &Object) -> Option<&Json> {
    let master = minor(fact(cluster, "currentMasterVersion"));
    let mut pools = items(&cluster.facts, "nodePools").iter();
    pools.find(|pool| get(pool, "version").as_str().and_then(minor) < master)
}

/// The control plane goes up one minor version at a time, and the pools follow each step.
async fn upgrade(google: &Google, update: &Update<'_>) -> ApiResult<Step> {
    let (id, wanted) = (update.target.id, text(update.target.config, "initialClusterVersion")?);
    let present = fact(update.observed, "currentMasterVersion");
    if let Some(pool) = lagging_pool(update.observed) {
        return pools::put(google, id, pool, json!({ "nodeVersion": "-" })).await.map(again);
    }
    if version_matches(&json!(wanted), &json!(present)) {
        return Ok(Step::Settling);
    }
    let step = minor(present)
        .map(|minor| minor.saturating_add(1))
        .filter(|next| Some(*next) < minor(&wanted));
    call(
        google,
        id,
        "updateMaster",
        json!({ "masterVersion": step.map_or(wanted, |next| format!("1.{next}")) }),
    )
    .await
    .map(again)
}

struct Clusters;

#[async_trait]
impl Quirks for Clusters {
    fn observe(&self, mut cluster: Object) -> ApiResult<Option<Object>> {
        let facts = cluster.facts.clone();
        set(
            &mut cluster.config,
            "initialClusterVersion",
            get(&facts, "currentMasterVersion").clone(),
        );
        set(
            &mut cluster.config,
            "nodePools",
            items(&facts, "nodePools").iter().map(pools::observed).collect::<Json>(),
        );
        told(
            &mut cluster,
            "endpoint",
            get(&facts, "endpoint").as_str().map(|host| format!("https://{host}")).into(),
        );
        told(&mut cluster, AUTHORITY, get(&facts, "masterAuth.clusterCaCertificate").clone());
        let health = match fact(&cluster, "status") {
            "RUNNING" | "DEGRADED" => Health::Ready,
            "ERROR" => Health::Failed(
                text(&facts, "statusMessage").unwrap_or_else(|_| "GKE has it as ERROR".to_owned()),
            ),
            other => Health::Pending(other.to_lowercase()),
        };
        cluster.partial = lagging_pool(&cluster).is_some();
        Ok(Some(cluster.health(health)))
    }

    /// An upgrade that was cut off leaves pools behind the control plane. The cluster then has their
    /// version, so that the upgrade is planned again.
    async fn complete(
        &self,
        google: &Google,
        config: &Json,
        mut cluster: Object,
    ) -> ApiResult<Object> {
        let applied = get(config, "initialClusterVersion").as_str().and_then(minor);
        if applied < minor(fact(&cluster, "currentMasterVersion"))
            && let Some(version) = lagging_pool(&cluster).map(|pool| get(pool, "version").clone())
            && version.as_str().and_then(minor) >= applied
        {
            set(&mut cluster.config, "initialClusterVersion", version);
        }
        cluster.partial = false;
        pools::count(google, cluster).await
    }

    async fn objection(
        &self,
        _: &Collection,
        google: &Google,
        proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        if let Some(version) = proposal.sends("initialClusterVersion").and_then(Json::as_str) {
            let region = text(proposal.config, "region")?;
            if let Some(objection) = offers::cluster_version(google, &region, version).await? {
                return Ok(Some(objection));
            }
        }
        pools::objection(google, proposal).await
    }

    async fn prepare(&self, google: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        let mut cluster = insert.body.take();
        set(
            &mut cluster,
            "nodePools",
            items(insert.config, "nodePools").iter().map(pools::request).collect::<Json>(),
        );
        // A pool's count is for each zone, so in one zone it is the count that was declared.
        if cluster.get("locations").is_none() {
            set(
                &mut cluster,
                "locations",
                vec![google.zone(&text(insert.config, "region")?, 0).await??],
            );
        }
        insert.body = json!({ "cluster": cluster });
        Ok(())
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        let (id, key) = (update.target.id, update.route);
        let value = applied(get(&update.observed.facts, key), get(update.target.config, key));
        let wish = match key {
            "labels" => return of.patch(google, update).await,
            "upgrade" => return upgrade(google, update).await,
            "pools" => return pools::reconcile(google, update).await,
            "maintenancePolicy" => {
                return call(google, id, "setMaintenancePolicy", json!({ key: value })).await;
            }
            "networkPolicy" => {
                return call(google, id, "setNetworkPolicy", json!({ key: value })).await;
            }
            "autoscaling" => "desiredClusterAutoscaling".to_owned(),
            _ => key
                .split_at_checked(1)
                .map(|(first, rest)| format!("desired{}{rest}", first.to_uppercase()))
                .unwrap_or_default(),
        };
        of.send(google, id, Method::PUT, of.path(id), &json!({ "update": { wish: value } })).await
    }

    /// Labels are all that is patched.
    async fn send_patch(
        &self,
        _: &Collection,
        google: &Google,
        id: &str,
        current: &Json,
        patch: Json,
    ) -> ApiResult<Step> {
        let labels = applied(get(current, "resourceLabels"), get(&patch, "resourceLabels"));
        call(google, id, "setResourceLabels", json!({ "resourceLabels": labels, "labelFingerprint": get(current, "labelFingerprint") })).await
    }
}

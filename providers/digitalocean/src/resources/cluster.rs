//! `KubernetesCluster`: a DOKS cluster, whose request holds its node pools.

use std::time::{Duration, SystemTime};

use kyku::provider::decide::{never_lower, one_way_on, version_matches};
use kyku::provider::{
    ApiError, ApiResult, Attribute, Checked, ClusterConnection, Create, Created, Health, Key, Kind,
    List, Mark, Object, OnChange, Part, Parts, Proposal, Reset, Sample, Step, Target, Token,
    Update, async_trait,
};
use kyku::resources::KubernetesCluster;
use kyku::{Json, Result, Supports, Value, value};
use kyku_http::rest::{
    Cloud, Envelope, Rest, checked, items, pick, plain, reshaped, set, text, unknown_route,
};
use kyku_http::{Method, Path};
use serde::Deserialize;
use serde_json::json;

use super::{NAME, REGION, SETTINGS, SETTLE_LONG, node_pools, region, slug_name, told};
use crate::api::Ocean;
use crate::tags::{self, Retag};
use crate::{Digitalocean, DigitaloceanKubernetesClusterCustomConfig, offers};

const TOKEN_LIFE: Duration = Duration::from_secs(3600);
const AUTHORITY: &str = "certificate_authority";

const fn option(key: &'static str) -> Key {
    Key::new(key).updates(SETTINGS)
}

/// An add-on that is off unless it is asked for.
const fn add_on(key: &'static str) -> Key {
    option(key).reset(Reset::To(r#"{"enabled":false}"#))
}

pub(super) static CLUSTER: Kind = Kind::new("cluster")
    .keys(&[
        NAME,
        option("tags").field("tags"),
        REGION,
        Key::new("vpc_uuid").field("network").replaces(),
        Key::new("version")
            .field("version")
            .decided("upgrade", never_lower)
            .satisfied_by(version_matches)
            .one_way()
            .note("the nodes are replaced one by one"),
        Key::new("node_pools").field("node_pools").updates("pools").list(List::Keyed("name")),
        Key::new("node_pools.*.size")
            .note("the pool is replaced: its new nodes start before the old ones go"),
        Key::new("node_pools.*.tags").satisfied_by(kyku_http::rest::is_among),
        Key::new("ha").decided(SETTINGS, one_way_on).one_way(),
        option("auto_upgrade").reset(Reset::To("false")),
        option("surge_upgrade").reset(Reset::To("false")),
        option("maintenance_policy"),
        option("cluster_autoscaler_configuration"),
        add_on("control_plane_firewall"),
        add_on("sso"),
        add_on("routing_agent"),
        add_on("p2p_oci_registry_plugin"),
        option("amd_gpu_device_plugin"),
        option("amd_gpu_device_metrics_exporter_plugin"),
        option("nvidia_gpu_device_plugin"),
        option("rdma_shared_dev_plugin"),
        option("coredns_autoscaler"),
    ])
    .attributes(&[
        Attribute::new("endpoint", Sample::Json("\"https://cluster.invalid\"")),
        Attribute::new(AUTHORITY, Sample::Text),
        Attribute::new("name", Sample::Copy("name")).changes_with(&["name"]),
    ])
    .repair("pools")
    .timeout(Duration::from_secs(60 * 60))
    .settle(SETTLE_LONG);

impl Supports<KubernetesCluster> for Digitalocean {
    type CustomConfig = DigitaloceanKubernetesClusterCustomConfig;

    fn lower(&self, cluster: &KubernetesCluster, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({
            "name": slug_name(parts),
            "tags": tags::declared(parts),
            "region": region(&cluster.network),
            "vpc_uuid": cluster.network.provider_id(),
            "version": cluster.version.trim_start_matches('v'),
            "node_pools": cluster.node_pools.iter().map(|pool| node_pools::lower(pool, parts)).collect::<Result<Value>>()?,
        });
        let main = parts.main(Part::new(&CLUSTER, body));
        parts.output("name", main.attribute("name"));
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

#[derive(Deserialize)]
struct Credentials {
    certificate_authority_data: String,
    token: String,
}

async fn credentials(cloud: &Ocean, cluster: &str) -> ApiResult<Credentials> {
    let path = Clusters.collection(cloud, &Json::Null)?.segment(cluster).join("credentials");
    cloud.client().get(path.query("expiry_seconds", TOKEN_LIFE.as_secs())).await
}

pub(crate) async fn token(cloud: &Ocean, cluster: &str) -> ApiResult<Token> {
    let expires = SystemTime::now() + TOKEN_LIFE;
    Ok(Token::new(credentials(cloud, cluster).await?.token, Some(expires)))
}

/// Goes up one offered version at a time, until the cluster has the declared one.
async fn upgrade(cloud: &Ocean, path: Path, update: &Update<'_>) -> ApiResult<Step> {
    let (wanted, present) =
        (text(update.target.config, "version")?, text(&update.observed.config, "version")?);
    if version_matches(&json!(wanted), &json!(present)) {
        return Ok(Step::Settling);
    }
    if matches!(update.observed.health, Health::Pending(_)) {
        return Ok(Step::Again(None));
    }
    let numbers = |version: &str| {
        version.split(['.', '-']).filter_map(|it| it.parse().ok()).collect::<Vec<u32>>()
    };
    let reply: Json = cloud.client().get(path.clone().join("upgrades")).await?;
    let offered =
        items(&reply, "available_upgrade_versions").iter().filter_map(|it| text(it, "slug").ok());
    let on_the_way = offered.filter(|slug| numbers(slug).get(..2) <= numbers(&wanted).get(..2));
    let next = on_the_way.max_by_key(|slug| numbers(slug)).ok_or_else(|| {
        ApiError::fatal(format!("DigitalOcean offers no upgrade from {present} towards {wanted}"))
            .help("declare a version that `doctl kubernetes options versions` lists")
    })?;
    cloud.change(Method::POST, path.join("upgrade"), &json!({ "version": next })).await?;
    Ok(Step::Again(None))
}

/// A `PUT` turns off the flags that it omits, so it carries the cluster's own values of the others.
async fn put(cloud: &Ocean, path: Path, observed: &Object, changes: Json) -> ApiResult<Step> {
    let _in_use = cloud.tag_use.read().await;
    let kept = pick(&observed.facts, &["name", "tags", "auto_upgrade", "surge_upgrade", "ha"]);
    cloud.change(Method::PUT, path, &reshaped(&kept, changes)).await
}

/// Every cluster of the team. One that was seen before and is not listed is read, to be sure.
pub(crate) async fn all(cloud: &Ocean) -> ApiResult<Vec<Object>> {
    let mut all = plain::all(&Clusters, cloud, Clusters.collection(cloud, &Json::Null)?).await?;
    let mut unlisted = cloud.seen_clusters().clone();
    unlisted.retain(|id| all.iter().all(|cluster| cluster.id != *id));
    for id in unlisted {
        all.extend(plain::read(&Clusters, cloud, &Target::new(&CLUSTER, &id, &Json::Null)).await?);
    }
    Ok(all)
}

pub(super) struct Clusters;

#[async_trait]
impl Rest<Ocean> for Clusters {
    fn kind(&self) -> &'static Kind {
        &CLUSTER
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("kubernetes_cluster", "kubernetes_clusters")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("kubernetes/clusters"))
    }

    fn object(&self, cloud: &Ocean, item: &Json) -> ApiResult<Object> {
        let mut object = tags::observed(text(item, "id")?, item, json!({}));
        cloud.seen_clusters().insert(object.id.clone());
        told(&mut object, "endpoint", text(item, "endpoint").ok());
        told(&mut object, "name", text(item, "name").ok());
        Ok(object.health(match text(item, "status.state")?.as_str() {
            "running" | "degraded" => node_pools::health(item)?,
            state @ ("error" | "invalid") => {
                Health::Failed(text(item, "status.message").unwrap_or_else(|_| state.to_owned()))
            }
            other => Health::Pending(other.to_owned()),
        }))
    }

    fn create_body(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Json> {
        let pools: Json = items(create.config, "node_pools")
            .iter()
            .map(|pool| node_pools::request(pool, None))
            .collect();
        // From 1.36 on, leaving it out turns on a control plane that costs more, for good.
        let ha = create.body.get("ha").unwrap_or(&Json::Bool(false));
        let mut body = reshaped(create.body, json!({ "node_pools": pools, "ha": ha }));
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    /// A list lacks the CA, which never changes, so the stored one serves.
    async fn read(&self, cloud: &Ocean, target: &Target<'_>) -> ApiResult<Option<Object>> {
        match plain::read(self, cloud, target).await? {
            Some(cluster) if cluster.health == Health::Ready => {
                let authority = credentials(cloud, &cluster.id).await?.certificate_authority_data;
                Ok(Some(cluster.attribute(AUTHORITY, authority)))
            }
            other => Ok(other),
        }
    }

    async fn check(&self, cloud: &Ocean, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_cluster(cloud, proposal).await)
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        tags::create(self, cloud, create).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        let path = self.path(cloud, &update.target)?;
        match update.route {
            "upgrade" => upgrade(cloud, path, update).await,
            "pools" => node_pools::reconcile(cloud, path.join("node_pools"), update).await,
            SETTINGS => {
                let routed = CLUSTER.keys.iter().filter(|key| {
                    matches!(
                        key.on_change,
                        Some(OnChange::Update(SETTINGS) | OnChange::Decide(SETTINGS, _))
                    )
                });
                let mut changes =
                    pick(update.target.config, &routed.map(|key| key.pattern).collect::<Vec<_>>());
                set(&mut changes, "tags", Retag::of(update).applied(update.observed));
                put(cloud, path, update.observed, changes).await
            }
            _ => Err(unknown_route(update)),
        }
    }

    async fn mark(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
        mark: &Mark,
    ) -> ApiResult<Step> {
        let tags = Retag::marking(observed, mark).applied(observed);
        put(cloud, self.path(cloud, target)?, observed, json!({ "tags": tags })).await
    }

    async fn delete(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        tags::delete(self, cloud, target, observed).await
    }
}

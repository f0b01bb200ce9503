//! EKS control planes.

use std::collections::BTreeSet;
use std::time::Duration;

use kyku::provider::decide::version_matches;
use kyku::provider::{
    ApiResult, Attribute, Create, Created, Key, Kind, List, Listing, Object, Page, Proposal,
    Removal, Reset, Sample, Step, Update, async_trait, every_page,
};
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

use super::{health, is_finished, one_minor_up, start};
use crate::json::{items, next_page, only, text_at, texts, typed, with};
use crate::kinds::{ARN, Driver, REGION, SETTLE, read_each, unprotected};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::eks::*;

const LOG_TYPES: [&str; 5] = ["api", "audit", "authenticator", "controllerManager", "scheduler"];

/// `UpdateClusterConfig` takes one sort of change at a time, so each key is its own route.
const fn setting(key: &'static str) -> Key {
    Key::new(key).updates(key)
}

const fn endpoint(key: &'static str, default: &'static str) -> Key {
    Key::new(key).updates("resourcesVpcConfig").reset(Reset::To(default))
}

pub(crate) static CLUSTER: Kind = Kind::new("eks_cluster")
    .keys(&[
        REGION,
        TAGS,
        Key::new("name").field("name").replaces(),
        Key::new("resourcesVpcConfig.subnetIds").field("network").replaces().list(List::Set),
        Key::new("resourcesVpcConfig.securityGroupIds").list(List::Set),
        Key::new("version")
            .field("version")
            .decided("version", one_minor_up)
            .satisfied_by(version_matches)
            .one_way(),
        endpoint("resourcesVpcConfig.endpointPublicAccess", "true"),
        endpoint("resourcesVpcConfig.endpointPrivateAccess", "false"),
        endpoint("resourcesVpcConfig.publicAccessCidrs", r#"["0.0.0.0/0"]"#).list(List::Set),
        setting("logging").reset(Reset::Omit),
        Key::new("logging.clusterLogging").canonical(enabled_logs),
        setting("deletionProtection").reset(Reset::To("false")),
        setting("upgradePolicy"),
        setting("zonalShiftConfig"),
        Key::new("accessConfig.authenticationMode").updates("accessConfig").one_way(),
    ])
    .attributes(&[
        ARN,
        Attribute::new("endpoint", Sample::Json(r#""https://simulated.invalid""#)),
        Attribute::new("certificate_authority", Sample::Text),
        Attribute::new("security_group", Sample::Text),
        Attribute::new("oidc_issuer", Sample::Json(r#""https://oidc.simulated.invalid""#)),
    ])
    .scope(&["Region"])
    .identity(&["Region", "name"])
    .holds_data()
    .before_delete(may_be_deleted)
    .settle(SETTLE)
    .timeout(Duration::from_secs(60 * 60));

fn may_be_deleted(removal: &Removal<'_>) -> kyku::Result<()> {
    unprotected(removal.observed, "deletionProtection")
}

fn enabled_types(setups: &Json) -> BTreeSet<&str> {
    let enabled = items(setups).iter().filter(|setup| setup["enabled"] == true);
    enabled.flat_map(|setup| texts(&setup["types"])).collect()
}

/// EKS returns one entry for the logs that are on, and one for all the others.
fn enabled_logs(setups: &Json) -> Json {
    if setups.is_array() {
        json!([{ "enabled": true, "types": enabled_types(setups) }])
    } else {
        setups.clone()
    }
}

/// The value that `UpdateClusterConfig` takes for a route.
fn change(route: &str, declared: &Json) -> Json {
    match route {
        "resourcesVpcConfig" => only(declared, |key| key.contains("Access")),
        "accessConfig" => only(declared, |key| key == "authenticationMode"),
        "logging" => {
            let on = enabled_types(&declared["clusterLogging"]);
            let off = LOG_TYPES.into_iter().filter(|log| !on.contains(log)).collect();
            let setups =
                [(true, on), (false, off)].into_iter().filter(|(_, types)| !types.is_empty());
            let setups: Json = setups
                .map(|(enabled, types)| json!({ "enabled": enabled, "types": types }))
                .collect();
            json!({ "clusterLogging": setups })
        }
        _ => declared.clone(),
    }
}

async fn supported_versions(aws: &Session) -> ApiResult<Vec<String>> {
    every_page(|next| async move {
        let reply = aws.call(&DESCRIBE_CLUSTER_VERSIONS, json!({ "nextToken": next })).await?;
        let mut versions: Vec<Version> = typed(&reply["clusterVersions"])?;
        versions.retain(|it| it.version_status.as_deref() != Some("UNSUPPORTED"));
        let names = versions.into_iter().map(|it| it.cluster_version).collect();
        Ok((names, next_page(&reply["nextToken"])))
    })
    .await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    cluster_version: String,
    version_status: Option<String>,
}

pub(super) struct Clusters;

#[async_trait]
impl Driver for Clusters {
    fn kind(&self) -> &'static Kind {
        &CLUSTER
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let reply = aws
            .call(&LIST_CLUSTERS, json!({ "maxResults": 100, "nextToken": listing.page }))
            .await?;
        read_each(self, aws, texts(&reply["clusters"]), &reply["nextToken"]).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let reply = aws.if_found(&DESCRIBE_CLUSTER, json!({ "name": id })).await?;
        Ok(reply.map(|reply| {
            let cluster = &reply["cluster"];
            tags::object(id, cluster, tags::from_map(&cluster["tags"]))
                .health(health(cluster))
                .attribute("arn", cluster["arn"].clone())
                .attribute("endpoint", cluster["endpoint"].clone())
                .attribute("oidc_issuer", cluster["identity"]["oidc"]["issuer"].clone())
                .attribute("certificate_authority", cluster["certificateAuthority"]["data"].clone())
                .attribute(
                    "security_group",
                    cluster["resourcesVpcConfig"]["clusterSecurityGroupId"].clone(),
                )
        }))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/name")?, config).await
    }

    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        let Some(version) = proposal.sends("version").and_then(Json::as_str) else {
            return Ok(None);
        };
        let supported = supported_versions(aws).await?;
        if supported.iter().any(|known| known == version) {
            return Ok(None);
        }
        let error = Error::new(format!("EKS does not offer Kubernetes {version}"));
        Ok(Some(error.help(format!("use one of {}", supported.join(", ")))))
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let marks = json!({ "Tags": null, "tags": tags::for_create(create), "clientRequestToken": create.mark.uuid() });
        // Under the API's default, `CONFIG_MAP`, nodes whose role has a path may fail to join.
        let access = json!({ "authenticationMode": "API_AND_CONFIG_MAP" });
        let access = json!({ "accessConfig": with(&access, create.body["accessConfig"].clone()) });
        let reply = aws.call(&CREATE_CLUSTER, with(&with(create.body, access), marks)).await?;
        Ok(Created::new(text_at(&reply, "/cluster/name")?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let (name, route) = (update.target.id, update.route);
        let operation =
            if route == "version" { &UPDATE_CLUSTER_VERSION } else { &UPDATE_CLUSTER_CONFIG };
        let input = json!({ "name": name, route: change(route, &update.target.config[route]) });
        start(aws, &CLUSTER, operation, input, json!({ "name": name })).await
    }

    async fn tag(&self, aws: &Session, cluster: &Object, tags: &Tags) -> ApiResult<()> {
        super::tag(aws, cluster, tags).await
    }

    async fn untag(&self, aws: &Session, cluster: &Object, keys: &[String]) -> ApiResult<()> {
        super::untag(aws, cluster, keys).await
    }

    async fn delete(&self, aws: &Session, _: &Json, cluster: &Object) -> ApiResult<Step> {
        if cluster.config["status"] != "DELETING" {
            aws.if_found(&DELETE_CLUSTER, json!({ "name": cluster.id })).await?;
        }
        Ok(Step::Settling)
    }

    async fn poll(&self, aws: &Session, input: Json) -> ApiResult<bool> {
        is_finished(aws, input).await
    }
}

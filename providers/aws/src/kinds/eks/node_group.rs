//! Managed node groups. An id is `cluster/name`.

use std::time::Duration;

use kyku::provider::decide::version_matches;
use kyku::provider::{
    ApiError, ApiResult, Create, Created, Key, Kind, List, Listing, Object, Page, Proposal, Read,
    Reset, Step, Update, async_trait,
};
use kyku::{Error, Json};
use serde_json::json;

use super::cluster::Clusters;
use super::{health, is_finished, one_minor_up, start};
use crate::json::{only, text_at, texts, with};
use crate::kinds::ec2::instance_type;
use crate::kinds::{ARN, Driver, REGION, SETTLE, read_each, scopes_inside};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::eks::*;

pub(crate) static NODE_GROUP: Kind = Kind::new("eks_node_group")
    .keys(&[
        REGION,
        TAGS,
        Key::new("subnets").field("network").replaces().list(List::Set),
        Key::new("instanceTypes").field("instance_type").replaces(),
        Key::new("scalingConfig").field("count").updates("settings"),
        Key::new("scalingConfig.maxSize").field("max_count"),
        Key::new("labels").updates("settings").read(Read::Always).reset(Reset::Omit).not_secret(),
        Key::new("taints").list(List::Set),
        Key::new("version")
            .field("version")
            .decided("version", one_minor_up)
            .satisfied_by(version_matches)
            .one_way(),
    ])
    .attributes(&[ARN])
    .scope(&["Region", "clusterName"])
    .identity(&["Region", "clusterName", "nodegroupName"])
    .settle(SETTLE)
    .timeout(Duration::from_secs(60 * 60));

fn names(id: &str) -> ApiResult<Json> {
    let (cluster, group) = id
        .split_once('/')
        .ok_or_else(|| ApiError::fatal(format!("`{id}` is not `cluster/node-group`")))?;
    Ok(json!({ "clusterName": cluster, "nodegroupName": group }))
}

fn id_of(config: &Json) -> ApiResult<String> {
    Ok(format!("{}/{}", text_at(config, "/clusterName")?, text_at(config, "/nodegroupName")?))
}

/// A pool that scales declares no size. It keeps the one it has, within its new bounds.
fn scaling(declared: &Json, current: &Json) -> Json {
    let [least, most] =
        ["minSize", "maxSize"].map(|key| declared[key].as_u64().unwrap_or_default());
    let size = current["desiredSize"].as_u64().unwrap_or(least).min(most).max(least);
    with(&json!({ "desiredSize": size }), declared.clone())
}

fn settings(update: &Update<'_>) -> Json {
    let (config, current) = (update.target.config, &update.observed.config);
    let labels = update.changes("labels").then(|| {
        let set = tags::from_map(&config["labels"]);
        let removed = only(&update.previous["labels"], |key| !set.contains_key(key));
        let removed: Vec<_> = tags::from_map(&removed).into_keys().collect();
        with(
            &Json::Null,
            json!({
                "addOrUpdateLabels": (!set.is_empty()).then_some(set),
                "removeLabels": (!removed.is_empty()).then_some(removed),
            }),
        )
    });
    let scaling = update
        .changes("scalingConfig")
        .then(|| scaling(&config["scalingConfig"], &current["scalingConfig"]));
    json!({ "scalingConfig": scaling, "labels": labels })
}

/// EKS's default image is for x86, whatever the nodes are. A launch template may bring its own.
async fn image_type(aws: &Session, body: &Json) -> ApiResult<Json> {
    if body.get("amiType").is_some() || body.get("launchTemplate").is_some() {
        return Ok(body["amiType"].clone());
    }
    let architectures =
        instance_type::architectures(aws, text_at(body, "/instanceTypes/0")?).await??;
    Ok(json!(architectures.iter().any(|it| it == "arm64").then_some("AL2023_ARM_64_STANDARD")))
}

pub(super) struct NodeGroups;

#[async_trait]
impl Driver for NodeGroups {
    fn kind(&self) -> &'static Kind {
        &NODE_GROUP
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let cluster = text_at(listing.scope, "/clusterName")?;
        let input = json!({ "clusterName": cluster, "maxResults": 100, "nextToken": listing.page });
        let reply = aws.if_found(&LIST_NODEGROUPS, input).await?.unwrap_or_default();
        let ids: Vec<_> =
            texts(&reply["nodegroups"]).iter().map(|name| format!("{cluster}/{name}")).collect();
        read_each(self, aws, ids.iter().map(String::as_str).collect(), &reply["nextToken"]).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        Ok(aws.if_found(&DESCRIBE_NODEGROUP, names(id)?).await?.map(|reply| {
            let group = &reply["nodegroup"];
            let object = tags::object(id, group, tags::from_map(&group["tags"]));
            object.health(health(group)).attribute("arn", group["nodegroupArn"].clone())
        }))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, &id_of(config)?, config).await
    }

    async fn scopes(&self, aws: &Session) -> ApiResult<Vec<Json>> {
        scopes_inside(&Clusters, aws, "clusterName").await
    }

    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        for size in proposal.sends("instanceTypes").map(texts).unwrap_or_default() {
            if let Err(objection) = instance_type::architectures(aws, size).await? {
                return Ok(Some(objection));
            }
        }
        Ok(None)
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let id = id_of(create.body)?;
        let additions = json!({
            "Tags": null,
            "tags": tags::for_create(create),
            "clientRequestToken": create.mark.uuid(),
            "amiType": image_type(aws, create.body).await?,
            "scalingConfig": scaling(&create.body["scalingConfig"], &Json::Null),
        });
        aws.call(&CREATE_NODEGROUP, with(create.body, additions)).await?;
        Ok(Created::new(id, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let names = names(update.target.id)?;
        let (operation, changes) = match update.route {
            "version" => {
                (&UPDATE_NODEGROUP_VERSION, json!({ "version": update.target.config["version"] }))
            }
            _ => (&UPDATE_NODEGROUP_CONFIG, settings(update)),
        };
        let subject =
            json!({ "name": names["clusterName"], "nodegroupName": names["nodegroupName"] });
        start(aws, &NODE_GROUP, operation, with(&names, changes), subject).await
    }

    async fn tag(&self, aws: &Session, group: &Object, tags: &Tags) -> ApiResult<()> {
        super::tag(aws, group, tags).await
    }

    async fn untag(&self, aws: &Session, group: &Object, keys: &[String]) -> ApiResult<()> {
        super::untag(aws, group, keys).await
    }

    async fn delete(&self, aws: &Session, _: &Json, group: &Object) -> ApiResult<Step> {
        if group.config["status"] != "DELETING" {
            aws.if_found(&DELETE_NODEGROUP, names(&group.id)?).await?;
        }
        Ok(Step::Settling)
    }

    async fn poll(&self, aws: &Session, input: Json) -> ApiResult<bool> {
        is_finished(aws, input).await
    }
}

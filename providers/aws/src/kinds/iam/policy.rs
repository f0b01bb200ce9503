//! Managed policies.

use kyku::Json;
use kyku::provider::{
    ApiResult, Create, Created, Key, Kind, List, Listing, Object, Page, Step, Update, async_trait,
    every_page,
};
use serde::Deserialize;
use serde_json::json;

use super::{canonical_policy, document, page, request};
use crate::json::{items, next_page, text_at, typed, with};
use crate::kinds::{Driver, SETTLE};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::iam::*;

/// How many versions IAM keeps of a policy.
const MOST_VERSIONS: usize = 5;

pub(crate) static POLICY: Kind = Kind::new("iam_policy")
    .keys(&[
        TAGS,
        Key::new("PolicyName").field("name").replaces(),
        Key::new("Description").replaces().note("IAM fixes a policy's description when it is made"),
        Key::new("PolicyDocument").updates("version").canonical(canonical_policy).not_secret(),
        Key::new("PolicyDocument.Statement.*.**").list(List::Set),
    ])
    .identity(&["PolicyName"])
    .held_while_used()
    .settle(SETTLE);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Version {
    version_id: String,
    is_default_version: bool,
}

/// Deletes the oldest versions that are not in force, until `keep` are left in all.
async fn prune(aws: &Session, arn: &str, keep: usize) -> ApiResult<()> {
    let Some(reply) = aws.if_found(&LIST_POLICY_VERSIONS, json!({ "PolicyArn": arn })).await?
    else {
        return Ok(());
    };
    let mut versions: Vec<Version> = typed(&reply["Versions"])?;
    let surplus = versions.len().saturating_sub(keep);
    versions.retain(|version| !version.is_default_version);
    versions.sort_by_key(|version| version.version_id.trim_start_matches('v').parse::<u64>().ok());
    for version in versions.iter().take(surplus) {
        let input = json!({ "PolicyArn": arn, "VersionId": version.version_id });
        aws.if_found(&DELETE_POLICY_VERSION, input).await?;
    }
    Ok(())
}

pub(super) struct Policies;

#[async_trait]
impl Driver for Policies {
    fn kind(&self) -> &'static Kind {
        &POLICY
    }

    fn is_global(&self) -> bool {
        true
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        page(self, aws, listing, &LIST_POLICIES, ["Policies", "Arn"]).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let Some(reply) = aws.if_found(&GET_POLICY, json!({ "PolicyArn": id })).await? else {
            return Ok(None);
        };
        let policy = &reply["Policy"];
        let input = json!({ "PolicyArn": id, "VersionId": policy["DefaultVersionId"] });
        let version = aws.if_found(&GET_POLICY_VERSION, input).await?.unwrap_or_default();
        let config = with(
            policy,
            json!({ "PolicyDocument": document(&version["PolicyVersion"]["Document"]) }),
        );
        Ok(Some(tags::object(id, &config, tags::from_list(&policy["Tags"]))))
    }

    /// A policy is read by its ARN, which holds its path, yet its name is unique over all paths.
    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        let name = text_at(config, "/PolicyName")?;
        let policies = every_page(|next| async move {
            let input = json!({ "Scope": "Local", "MaxItems": 1000, "Marker": next });
            let reply = aws.call(&LIST_POLICIES, input).await?;
            Ok((items(&reply["Policies"]).to_vec(), next_page(&reply["Marker"])))
        })
        .await?;
        let has_name = |policy: &&Json| {
            policy["PolicyName"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        match policies.iter().find(has_name) {
            Some(policy) => self.read(aws, text_at(policy, "/Arn")?, config).await,
            None => Ok(None),
        }
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let reply = aws.call(&CREATE_POLICY, request(create)).await?;
        Ok(Created::new(text_at(&reply, "/Policy/Arn")?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let (arn, document) = (update.target.id, &update.target.config["PolicyDocument"]);
        prune(aws, arn, MOST_VERSIONS - 1).await?;
        let input = json!({ "PolicyArn": arn, "PolicyDocument": document, "SetAsDefault": true });
        aws.call(&CREATE_POLICY_VERSION, input).await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, policy: &Object, tags: &Tags) -> ApiResult<()> {
        aws.call(&TAG_POLICY, json!({ "PolicyArn": policy.id, "Tags": tags::to_list(tags) }))
            .await
            .map(drop)
    }

    async fn untag(&self, aws: &Session, policy: &Object, keys: &[String]) -> ApiResult<()> {
        aws.call(&UNTAG_POLICY, json!({ "PolicyArn": policy.id, "TagKeys": keys })).await.map(drop)
    }

    async fn delete(&self, aws: &Session, _: &Json, policy: &Object) -> ApiResult<Step> {
        prune(aws, &policy.id, 1).await?;
        aws.if_found(&DELETE_POLICY, json!({ "PolicyArn": policy.id })).await?;
        Ok(Step::Settling)
    }
}

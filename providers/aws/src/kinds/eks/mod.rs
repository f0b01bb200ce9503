//! EKS. Its members are in camel case, and each change is an update that is polled.

pub(crate) mod cluster;
pub(crate) mod node_group;

use kyku::provider::{ApiError, ApiResult, Change, Health, Kind, Object, Step, Verdict, decide};
use kyku::{Error, Json};
use serde_json::json;

use super::{Driver, pending};
use crate::json::{column, text_at, texts, with};
use crate::session::Session;
use crate::tags::Tags;
use crate::wire::Operation;
use crate::wire::tables::eks::{DESCRIBE_UPDATE, TAG_RESOURCE, UNTAG_RESOURCE};

pub(super) const DRIVERS: &[&dyn Driver] = &[&cluster::Clusters, &node_group::NodeGroups];

fn one_minor_up(change: &Change<'_>) -> Verdict {
    let minor = |version: Option<&Json>| version?.as_str()?.strip_prefix("1.")?.parse::<u32>().ok();
    match (minor(change.old), minor(change.new)) {
        (Some(old), Some(new)) if new.saturating_sub(old) > 1 => Verdict::Refuse(
            Error::new(format!(
                "EKS rises one minor version at a time, not from 1.{old} to 1.{new}"
            ))
            .help(format!("apply \"1.{}\" first", old + 1)),
        ),
        _ => decide::never_lower(change),
    }
}

fn health(item: &Json) -> Health {
    let status = item["status"].as_str().unwrap_or_default();
    match status {
        "ACTIVE" | "DEGRADED" => Health::Ready,
        _ if status.ends_with("FAILED") => {
            let issues = column(&item["health"]["issues"], "message");
            Health::Failed(format!("{status} {}", texts(&issues).join("; ")).trim().to_owned())
        }
        _ => Health::Pending(status.to_lowercase()),
    }
}

/// Starts an update. `subject` names it for `DescribeUpdate`.
async fn start(
    aws: &Session,
    kind: &Kind,
    operation: &Operation,
    input: Json,
    subject: Json,
) -> ApiResult<Step> {
    let reply = aws.call(operation, input).await?;
    Ok(pending(kind, aws, with(&subject, json!({ "updateId": text_at(&reply, "/update/id")? }))))
}

async fn is_finished(aws: &Session, input: Json) -> ApiResult<bool> {
    let update = &aws.call(&DESCRIBE_UPDATE, input).await?["update"];
    match text_at(update, "/status")? {
        "InProgress" => Ok(false),
        "Successful" => Ok(true),
        status => {
            let errors = column(&update["errors"], "errorMessage");
            Err(ApiError::fatal(format!(
                "the EKS update ended as {status}: {}",
                texts(&errors).join("; ")
            )))
        }
    }
}

async fn tag(aws: &Session, object: &Object, tags: &Tags) -> ApiResult<()> {
    aws.call(&TAG_RESOURCE, json!({ "resourceArn": object.attributes.get("arn"), "tags": tags }))
        .await
        .map(drop)
}

async fn untag(aws: &Session, object: &Object, keys: &[String]) -> ApiResult<()> {
    let input = json!({ "resourceArn": object.attributes.get("arn"), "tagKeys": keys });
    aws.call(&UNTAG_RESOURCE, input).await.map(drop)
}

//! Opening a bucket to the public, with one statement of its policy. Other statements are kept.

use kyku::Json;
use kyku::provider::{ApiError, ApiResult, Failure, parse_json_reply};
use serde_json::json;

use crate::catalog::partition;
use crate::json::{text_at, with};
use crate::session::Session;
use crate::wire::tables::s3::*;

const OUR_STATEMENT: &str = "KykuPublicRead";

async fn policy(aws: &Session, bucket: &str) -> ApiResult<Json> {
    match aws.if_found(&GET_BUCKET_POLICY, json!({ "Bucket": bucket })).await? {
        Some(reply) => Ok(parse_json_reply(text_at(&reply, "/Policy")?.as_bytes())?),
        None => Ok(json!({ "Version": "2012-10-17", "Statement": [] })),
    }
}

fn statements(policy: &Json) -> Vec<Json> {
    let statements = &policy["Statement"];
    statements.as_array().cloned().unwrap_or_else(|| vec![statements.clone()])
}

/// Whether it lets anyone read, unconditionally, whoever wrote it.
fn opens(statement: &Json) -> bool {
    let any_of = |value: &Json, wanted: &[&str]| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().filter_map(Json::as_str).any(|value| wanted.contains(&value))
    };
    let principal = &statement["Principal"];
    statement["Effect"] == "Allow"
        && statement.get("Condition").is_none()
        && (principal == "*" || any_of(&principal["AWS"], &["*"]))
        && any_of(&statement["Action"], &["s3:GetObject", "s3:Get*", "s3:*", "*"])
}

/// The key `Public` as it reads back. A bucket whose policy is open while its block still holds is
/// halfway through a change, and so is neither `true` nor `false`.
pub(super) async fn observe(aws: &Session, bucket: &str) -> ApiResult<Json> {
    if !statements(&policy(aws, bucket).await?).iter().any(opens) {
        return Ok(false.into());
    }
    let is_blocked = match aws.attempt(&GET_PUBLIC_ACCESS_BLOCK, json!({ "Bucket": bucket })).await
    {
        Ok(reply) => reply["PublicAccessBlockConfiguration"]["RestrictPublicBuckets"] == true,
        // Credentials that may not read the block can still manage the bucket by its policy.
        Err(refusal) if refusal.is_not_found() || refusal.code == "AccessDenied" => false,
        Err(refusal) => return Err(refusal.into()),
    };
    Ok(if is_blocked { "open by its policy, but blocked".into() } else { true.into() })
}

pub(super) async fn set_public(aws: &Session, bucket: &str, public: bool) -> ApiResult<()> {
    let policy = policy(aws, bucket).await?;
    let mut statements = statements(&policy);
    // The block goes first, so that a crash in between leaves the change still to be made.
    let block = json!({
        "BlockPublicAcls": true,
        "IgnorePublicAcls": true,
        "BlockPublicPolicy": !public,
        "RestrictPublicBuckets": !public,
    });
    aws.call(
        &PUT_PUBLIC_ACCESS_BLOCK,
        json!({ "Bucket": bucket, "PublicAccessBlockConfiguration": block }),
    )
    .await?;

    if statements.iter().any(opens) == public {
        return Ok(());
    }
    statements.retain(|statement| !opens(statement) && statement["Sid"] != OUR_STATEMENT);
    if public {
        statements.push(json!({
            "Sid": OUR_STATEMENT,
            "Effect": "Allow",
            "Principal": "*",
            "Action": "s3:GetObject",
            "Resource": format!("arn:{}:s3:::{bucket}/*", partition(aws.region())),
        }));
    }
    if statements.is_empty() {
        return aws.call(&DELETE_BUCKET_POLICY, json!({ "Bucket": bucket })).await.map(drop);
    }
    let policy = with(&policy, json!({ "Statement": statements })).to_string();
    match aws.attempt(&PUT_BUCKET_POLICY, json!({ "Bucket": bucket, "Policy": policy })).await {
        // The block that was just lifted holds for a moment more. One on the account holds for good.
        Err(refusal) if public && refusal.code == "AccessDenied" && is_by_block(&refusal.error) => {
            let help = "check that the account's own Block Public Access is off";
            Err(refusal.error.meaning(Failure::InUse).help(help))
        }
        outcome => Ok(outcome.map(drop)?),
    }
}

fn is_by_block(denial: &ApiError) -> bool {
    denial.error.message().to_lowercase().contains("blockpublicpolicy")
}

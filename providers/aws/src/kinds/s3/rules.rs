//! A bucket's expiry and CORS rules. Lifecycle rules that are not Kyku's are kept.

use kyku::Json;
use kyku::provider::ApiResult;
use serde_json::json;

use crate::json::items;
use crate::session::Session;
use crate::wire::tables::s3::*;

const OUR_RULE: &str = "kyku-expiry";

/// The keys of a `cors` item, and their members.
const CORS_MEMBERS: [(&str, &str); 4] = [
    ("origins", "AllowedOrigins"),
    ("methods", "AllowedMethods"),
    ("headers", "AllowedHeaders"),
    ("max_age_seconds", "MaxAgeSeconds"),
];

async fn lifecycle(aws: &Session, bucket: &str) -> ApiResult<Vec<Json>> {
    let reply = aws.attempt(&GET_BUCKET_LIFECYCLE_CONFIGURATION, json!({ "Bucket": bucket })).await;
    match reply {
        // Any other "not found" may be lag, and the rules that it hides would be overwritten.
        Err(refusal) if refusal.code == "NoSuchLifecycleConfiguration" => Ok(Vec::new()),
        reply => Ok(items(&reply?["Rules"]).to_vec()),
    }
}

pub(super) async fn expiry(aws: &Session, bucket: &str) -> ApiResult<Json> {
    let rules = lifecycle(aws, bucket).await?;
    let ours = rules.iter().find(|rule| rule["ID"] == OUR_RULE && rule["Status"] == "Enabled");
    Ok(ours.map(|rule| rule["Expiration"]["Days"].clone()).unwrap_or_default())
}

pub(super) async fn set_expiry(aws: &Session, bucket: &str, days: &Json) -> ApiResult<()> {
    let mut rules = lifecycle(aws, bucket).await?;
    rules.retain(|rule| rule["ID"] != OUR_RULE);
    if !days.is_null() {
        let (filter, expiration) = (json!({ "Prefix": "" }), json!({ "Days": days }));
        rules.push(json!({ "ID": OUR_RULE, "Status": "Enabled", "Filter": filter, "Expiration": expiration }));
    }
    if rules.is_empty() {
        return aws.call(&DELETE_BUCKET_LIFECYCLE, json!({ "Bucket": bucket })).await.map(drop);
    }
    let input = json!({ "Bucket": bucket, "LifecycleConfiguration": { "Rules": rules } });
    aws.call(&PUT_BUCKET_LIFECYCLE_CONFIGURATION, input).await.map(drop)
}

/// Each rule, with its entries under other names.
fn renamed(rules: &Json, names: [(&str, &str); 4]) -> Json {
    let entries = |rule: &Json| -> Json {
        names.iter().filter_map(|(from, to)| Some((*to, rule.get(from)?.clone()))).collect()
    };
    items(rules).iter().map(entries).collect()
}

pub(super) async fn cors(aws: &Session, bucket: &str) -> ApiResult<Json> {
    let reply =
        aws.if_found(&GET_BUCKET_CORS, json!({ "Bucket": bucket })).await?.unwrap_or_default();
    Ok(renamed(&reply["CORSRules"], CORS_MEMBERS.map(|(key, member)| (member, key))))
}

pub(super) async fn set_cors(aws: &Session, bucket: &str, rules: &Json) -> ApiResult<()> {
    if items(rules).is_empty() {
        return aws.call(&DELETE_BUCKET_CORS, json!({ "Bucket": bucket })).await.map(drop);
    }
    let input = json!({ "Bucket": bucket, "CORSConfiguration": { "CORSRules": renamed(rules, CORS_MEMBERS) } });
    aws.call(&PUT_BUCKET_CORS, input).await.map(drop)
}

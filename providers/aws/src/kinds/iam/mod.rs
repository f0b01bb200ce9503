//! IAM. Its lists omit tags but filter by path, so each stack's objects share a path.

pub(crate) mod policy;
pub(crate) mod profile;
pub(crate) mod role;

use kyku::Json;
use kyku::provider::forms::json_policy;
use kyku::provider::{ApiResult, Create, Listing, Page};
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::{Driver, read_each};
use crate::json::{column, texts, with};
use crate::session::Session;
use crate::tags;
use crate::wire::Operation;

pub(super) const DRIVERS: &[&dyn Driver] = &[&policy::Policies, &profile::Profiles, &role::Roles];

fn path(stack: &str) -> String {
    format!("/kyku/{stack}/")
}

fn request(create: &Create<'_>) -> Json {
    let tags = tags::to_list(&tags::for_create(create));
    with(create.body, json!({ "Path": path(&create.mark.stack), "Tags": tags }))
}

/// One page of `operation`, whose reply has the items in `list` and their ids in `id`.
async fn page(
    driver: &dyn Driver,
    aws: &Session,
    listing: &Listing<'_>,
    operation: &Operation,
    [list, id]: [&str; 2],
) -> ApiResult<Page> {
    let scope = operation.takes("Scope").then_some("Local");
    let input =
        json!({ "PathPrefix": path(listing.stack), "Scope": scope, "Marker": listing.page });
    let reply = aws.call(operation, input).await?;
    read_each(driver, aws, texts(&column(&reply[list], id)), &reply["Marker"]).await
}

/// IAM returns policies percent-encoded.
fn document(encoded: &Json) -> Json {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into();
    encoded.as_str().map_or(Json::Null, decode)
}

/// A policy in one spelling, with principals as IAM rewrites them.
fn canonical_policy(policy: &Json) -> Json {
    let mut policy = json_policy(policy);
    let statements = policy.get_mut("Statement").and_then(Json::as_array_mut).into_iter().flatten();
    for principal in statements.filter_map(|statement| statement.get_mut("Principal")) {
        if principal == "*" {
            *principal = json!({ "AWS": ["*"] });
        }
        // An account's id and the ARN of its root are one principal.
        for name in principal.get_mut("AWS").and_then(Json::as_array_mut).into_iter().flatten() {
            let root = name.as_str().and_then(|arn| arn.strip_suffix(":root")?.rsplit_once("::"));
            if let Some((_, account)) = root {
                *name = account.into();
            }
        }
    }
    json_policy(&policy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_equals_what_iam_makes_of_it() {
        let written = r#"{ "Statement": [{ "Effect": "Allow", "Action": ["sts:AssumeRole"],
            "Principal": { "AWS": ["222222222222", "arn:aws:iam::111111111111:role/a+b"] } }] }"#;
        let returned = "%7B%22Statement%22%3A%7B%22Principal%22%3A%7B%22AWS%22%3A%5B\
            %22arn:aws:iam::111111111111:role/a+b%22,%22arn:aws:iam::222222222222:root%22%5D%7D,\
            %22Action%22:%22sts:AssumeRole%22,%22Effect%22:%22Allow%22%7D%7D";
        let returned = canonical_policy(&document(&returned.into()));
        assert_eq!(returned, canonical_policy(&written.into()));
        assert_ne!(returned, canonical_policy(&written.replace("2222\"", "2223\"").into()));
    }
}

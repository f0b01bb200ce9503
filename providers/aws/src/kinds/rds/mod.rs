//! RDS.

pub(crate) mod instance;
pub(crate) mod lifecycle;
mod offers;
pub(crate) mod subnet_group;

use kyku::provider::{ApiResult, Object};
use serde_json::json;

use super::Driver;
use crate::session::Session;
use crate::tags::{self, Tags};
use crate::wire::tables::rds::{ADD_TAGS_TO_RESOURCE, REMOVE_TAGS_FROM_RESOURCE};

pub(super) const DRIVERS: &[&dyn Driver] = &[&instance::Instances, &subnet_group::SubnetGroups];

async fn tag(aws: &Session, object: &Object, tags: &Tags) -> ApiResult<()> {
    let input =
        json!({ "ResourceName": object.attributes.get("arn"), "Tags": tags::to_list(tags) });
    aws.call(&ADD_TAGS_TO_RESOURCE, input).await.map(drop)
}

async fn untag(aws: &Session, object: &Object, keys: &[String]) -> ApiResult<()> {
    let input = json!({ "ResourceName": object.attributes.get("arn"), "TagKeys": keys });
    aws.call(&REMOVE_TAGS_FROM_RESOURCE, input).await.map(drop)
}

//! The update routes of balancers, target groups and listeners.

use kyku::Json;
use kyku::provider::{ApiResult, Update};
use serde_json::json;

use super::targets;
use crate::json::{missing_from, only, with};
use crate::session::Session;
use crate::wire::tables::elbv2::*;

pub(super) async fn apply(aws: &Session, update: &Update<'_>) -> ApiResult<()> {
    let (id, config) = (update.target.id, update.target.config);
    let (operation, input) = match update.route {
        "groups" => (&SET_SECURITY_GROUPS, json!({ "LoadBalancerArn": id })),
        "health" => (&MODIFY_TARGET_GROUP, json!({ "TargetGroupArn": id })),
        "listener" => (&MODIFY_LISTENER, json!({ "ListenerArn": id })),
        _ => return set_targets(aws, id, &config["TargetIds"]).await,
    };
    aws.call(operation, with(&only(config, |key| operation.takes(key)), input)).await.map(drop)
}

async fn set_targets(aws: &Session, group: &str, wanted: &Json) -> ApiResult<()> {
    let current = targets(aws, group).await?;
    let changes = [
        (&REGISTER_TARGETS, missing_from(wanted, &current)),
        (&DEREGISTER_TARGETS, missing_from(&current, wanted)),
    ];
    for (operation, ids) in changes {
        if !ids.is_empty() {
            let targets: Json = ids.iter().map(|id| json!({ "Id": id })).collect();
            aws.call(operation, json!({ "TargetGroupArn": group, "Targets": targets })).await?;
        }
    }
    Ok(())
}

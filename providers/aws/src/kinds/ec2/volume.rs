//! EBS volumes.

use kyku::Json;
use kyku::provider::decide::{grows_only, on_delete};
use kyku::provider::{ApiError, ApiResult, Key, Kind, Object, Read, Step, Update, async_trait};
use serde::Deserialize;
use serde_json::json;

use super::{Calls, NAME_TAG, Particulars, availability};
use crate::json::{only, typed, with};
use crate::kinds::{ARN, REGION, SETTLE, pending};
use crate::session::Session;
use crate::tags::TAGS;
use crate::wire::tables::ec2::*;

pub(crate) static VOLUME: Kind = Kind::new("volume")
    .keys(&[
        REGION,
        TAGS,
        NAME_TAG,
        Key::new("AvailabilityZone").field("zone").replaces(),
        Key::new("Size").field("size_gb").decided("modify", grows_only).one_way(),
        Key::new("VolumeType").updates("modify"),
        Key::new("Iops").updates("modify"),
        Key::new("Throughput").updates("modify"),
        Key::new("MultiAttachEnabled").updates("modify"),
        Key::new("MultiAvailabilityZoneConfiguration").updates("modify"),
        Key::new("TrimOnAttach").updates("modify"),
        // An alias or a bare id comes back as an ARN.
        Key::new("KmsKeyId").read(Read::Never),
        Key::new("on_delete").field("on_delete").local(),
    ])
    .attributes(&[ARN])
    .scope(&["Region"])
    .holds_data()
    .held_while_used()
    .before_delete(on_delete)
    .settle(SETTLE);

pub(super) struct Volumes;

#[async_trait]
impl Particulars for Volumes {
    fn kind(&self) -> &'static Kind {
        &VOLUME
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "volume",
            id: "VolumeId",
            create: &CREATE_VOLUME,
            created: "/VolumeId",
            describe: &DESCRIBE_VOLUMES,
            list: "Volumes",
            page_size: Some(500),
            delete: &DELETE_VOLUME,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let health = availability(&object);
        Ok((object.config["State"] != "deleted").then(|| object.health(health)))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        // A new type does not inherit the old one's performance, so that is declared again.
        let retyped = update.changes("VolumeType");
        let changes = only(update.target.config, |key| {
            MODIFY_VOLUME.takes(key)
                && (update.changes(key) || retyped && matches!(key, "Iops" | "Throughput"))
        });
        modify(aws, update.target.id, &changes).await
    }
}

/// AWS limits how often a volume changes, so all changes go in one call.
pub(super) async fn modify(aws: &Session, id: &str, changes: &Json) -> ApiResult<Step> {
    aws.call(&MODIFY_VOLUME, with(changes, json!({ "VolumeId": id }))).await?;
    Ok(pending(&VOLUME, aws, json!({ "VolumeIds": [id] })))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Modification {
    modification_state: String,
    #[serde(default)]
    status_message: String,
}

/// The new settings hold from `optimizing` on, which can last for hours.
pub(super) async fn is_modified(aws: &Session, input: Json) -> ApiResult<bool> {
    let Some(reply) = aws.if_found(&DESCRIBE_VOLUMES_MODIFICATIONS, input).await? else {
        return Ok(false);
    };
    let modifications: Vec<Modification> = typed(&reply["VolumesModifications"])?;
    match modifications.last() {
        Some(last) if last.modification_state == "failed" => Err(ApiError::fatal(format!(
            "AWS could not change the volume: {}",
            last.status_message
        ))),
        last => Ok(last.is_some_and(|last| last.modification_state != "modifying")),
    }
}

//! A disk's attachment to an instance.
//!
//! It is a part of the `Volume`, though a `Vm` asks for it. Moving the volume to another machine
//! replaces that one part, and the engine detaches before it attaches.

use kyku::provider::{ApiResult, Kind, Marking, Object, Part, PartRef, Parts, Step, async_trait};
use kyku::resources::Volume;
use kyku::{Json, Ref, value};
use kyku_http::Method;
use kyku_http::rest::{items, pick, text};

use super::kind;
use super::vm::INSTANCES;
use crate::api::patch::get;
use crate::api::{Google, Setting};

/// Its id is the disk's.
static ATTACHMENT: Kind =
    kind("disk_attachment").marking(Marking::Parent).identity(&["source"]).unlisted();

pub(super) fn lower(volume: &Ref<Volume>, instance: &PartRef, parts: &mut Parts<'_>) {
    let body = value!({ "source": volume.provider_id(), "deviceName": volume.output("name"), "instance": instance });
    parts.claim(volume.id(), "attachment", Part::new(&ATTACHMENT, body));
}

pub(super) struct Attachments;

#[async_trait]
impl Setting for Attachments {
    fn kind(&self) -> &'static Kind {
        &ATTACHMENT
    }

    fn id(&self, config: &Json) -> ApiResult<String> {
        text(config, "source")
    }

    async fn get(&self, google: &Google, config: &Json) -> ApiResult<Option<Object>> {
        let Some(instance) = INSTANCES.get(google, &text(config, "instance")?).await? else {
            return Ok(None);
        };
        let entry = items(&instance.facts, "disks")
            .iter()
            .find(|disk| get(disk, "source") == get(config, "source"));
        Ok(entry.map(|entry| {
            Object::new("", pick(config, &["source", "instance"])).facts(entry.clone())
        }))
    }

    async fn put(&self, google: &Google, config: &Json) -> ApiResult<Step> {
        if self.get(google, config).await?.is_some() {
            return Ok(Step::Settling);
        }
        INSTANCES
            .call(
                google,
                &text(config, "instance")?,
                "attachDisk",
                &pick(config, &["source", "deviceName"]),
            )
            .await
    }

    async fn remove(&self, google: &Google, config: &Json, observed: &Object) -> ApiResult<Step> {
        let instance = text(config, "instance")?;
        let path = INSTANCES
            .path(&instance)
            .join("detachDisk")
            .query("deviceName", text(&observed.facts, "deviceName")?);
        INSTANCES.send(google, &instance, Method::POST, path, &Json::Null).await
    }
}

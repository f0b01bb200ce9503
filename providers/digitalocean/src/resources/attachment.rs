//! A volume's attachment to a Droplet.
//!
//! It is a part of the `Volume`, though a `Vm` asks for it. Moving the volume to another machine
//! replaces that one part, and the engine detaches before it attaches.

use kyku::provider::{
    ApiResult, Create, Created, Key, Kind, Marking, Object, Part, Parts, Sent, Step, Target,
    async_trait,
};
use kyku::resources::Volume;
use kyku::{Json, Ref, Value, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, items, plain, text};
use serde_json::json;

use crate::api::Ocean;

/// Its id is the volume's.
static ATTACHMENT: Kind = Kind::new("volume_attachment")
    .keys(&[Key::new("volume").replaces().sent(Sent::Never), Key::new("droplet_id").replaces()])
    .marking(Marking::Parent)
    .identity(&["volume"])
    .unlisted()
    .seen_in(&super::volume::VOLUME, in_volume);

pub(super) fn lower(volume: &Ref<Volume>, droplet: Value, parts: &mut Parts<'_>) {
    let body = value!({ "volume": volume.provider_id(), "droplet_id": droplet });
    parts.claim(volume.id(), "attachment", Part::new(&ATTACHMENT, body));
}

/// The attachment, if the volume is on the config's Droplet. One to another Droplet is not this one.
fn in_volume(volume: &Object, config: &Json) -> ApiResult<Option<Object>> {
    let droplet = items(&volume.config, "droplet_ids")
        .iter()
        .find(|id| Some(*id) == config.get("droplet_id"));
    Ok(droplet.map(|droplet| {
        Object::new(&volume.id, json!({ "volume": volume.id, "droplet_id": droplet }))
    }))
}

pub(super) struct Attachments;

async fn act(cloud: &Ocean, action: &str, config: &Json) -> ApiResult<Step> {
    let volume = Path::new("volumes").segment(text(config, "volume")?);
    cloud.act(volume, json!({ "type": action, "droplet_id": config.get("droplet_id") })).await
}

#[async_trait]
impl Rest<Ocean> for Attachments {
    fn kind(&self) -> &'static Kind {
        &ATTACHMENT
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("volume", "volumes")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("volumes"))
    }

    /// The volume, not yet its attachment.
    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        Ok(Object::new(text(item, "id")?, item.clone()))
    }

    async fn read(&self, cloud: &Ocean, target: &Target<'_>) -> ApiResult<Option<Object>> {
        self.find(cloud, target.config).await
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let found =
            plain::read(self, cloud, &Target::new(&ATTACHMENT, &text(config, "volume")?, config))
                .await?;
        found.map_or(Ok(None), |volume| in_volume(&volume, config))
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        match self.find(cloud, create.config).await? {
            Some(attached) => Ok(Created::object(attached)),
            None => Ok(Created::new(
                text(create.config, "volume")?,
                act(cloud, "attach", create.config).await?,
            )),
        }
    }

    async fn delete(&self, cloud: &Ocean, target: &Target<'_>, _: &Object) -> ApiResult<Step> {
        act(cloud, "detach", target.config).await
    }
}

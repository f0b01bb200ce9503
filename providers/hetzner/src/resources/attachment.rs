//! A volume's attachment to a server.
//!
//! It is a part of the `Volume`, though a `Vm` asks for it. A volume has one at most, so moving it
//! to another machine replaces that one part, and the engine detaches before it attaches.

use kyku::provider::{
    ApiError, ApiResult, Create, Created, Key, Kind, Marking, Object, Part, Parts, Sent, Step,
    Target, async_trait,
};
use kyku::resources::Volume;
use kyku::{Json, Ref, Value, value};
use kyku_http::rest::{Envelope, Rest, plain, text};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::number;
use crate::api::Hcloud;

/// Its id is the volume's.
static ATTACHMENT: Kind = Kind::new("volume_attachment")
    .keys(&[
        Key::new("volume").replaces().sent(Sent::Never),
        Key::new("server").replaces(),
        Key::new("automount").local().sent(Sent::OnCreate),
    ])
    .marking(Marking::Parent)
    .identity(&["volume"])
    .unlisted()
    .seen_in(&super::volume::VOLUME, in_volume);

pub(super) fn lower(volume: &Ref<Volume>, server: Value, parts: &mut Parts<'_>) {
    let automount = parts.custom_config().get("automount");
    let body = value!({ "volume": number(volume), "server": server, "automount": automount });
    parts.claim(volume.id(), "attachment", Part::new(&ATTACHMENT, body));
}

/// The attachment, if the volume is on the config's server.
fn in_volume(volume: &Object, config: &Json) -> ApiResult<Option<Object>> {
    Ok(Some(attachment(&volume.config)?).filter(|it| is_declared(it, config)))
}

fn is_declared(attachment: &Object, config: &Json) -> bool {
    attachment.config.get("server") == config.get("server")
}

fn attachment(volume: &Json) -> ApiResult<Object> {
    let Attached { id, server } = decode(volume)?;
    Ok(Object::new(id.to_string(), json!({ "volume": id, "server": server })))
}

pub(super) struct Attachments;

#[derive(Deserialize)]
struct Attached {
    id: u64,
    server: Option<u64>,
}

impl Attachments {
    /// The attachment of the config's volume, to whichever server.
    async fn any(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        let volume = text(config, "volume")?;
        let found = plain::read(self, cloud, &Target::new(&ATTACHMENT, &volume, config)).await?;
        Ok(found.filter(|object| object.config.get("server").is_some_and(Json::is_number)))
    }
}

#[async_trait]
impl Rest<Hcloud> for Attachments {
    fn kind(&self) -> &'static Kind {
        &ATTACHMENT
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("volume", "volumes")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("volumes"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        attachment(item)
    }

    async fn read(&self, cloud: &Hcloud, target: &Target<'_>) -> ApiResult<Option<Object>> {
        self.find(cloud, target.config).await
    }

    /// An attachment to another server is not this one, and Kyku never takes a disk from under it.
    async fn find(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        let found = self.any(cloud, config).await?;
        Ok(found.filter(|object| is_declared(object, config)))
    }

    async fn create(&self, cloud: &Hcloud, create: &Create<'_>) -> ApiResult<Created> {
        let volume = text(create.config, "volume")?;
        match self.any(cloud, create.config).await? {
            Some(ours) if is_declared(&ours, create.config) => Ok(Created::object(ours)),
            Some(other) => {
                let server = text(&other.config, "server")?;
                Err(ApiError::fatal(format!("volume {volume} is attached to the server {server}"))
                    .help("unmount and detach it there, then apply again"))
            }
            None => {
                let path = Path::new("volumes").segment(&volume).join("actions/attach");
                Ok(Created::new(volume, cloud.act(path, create.body.clone()).await?))
            }
        }
    }

    async fn delete(&self, cloud: &Hcloud, target: &Target<'_>, _: &Object) -> ApiResult<Step> {
        // `detach` names no server, so look again at which one it would be.
        if self.find(cloud, target.config).await?.is_none() {
            return Ok(Step::Done(None));
        }
        cloud.trigger(self.path(cloud, target)?.join("actions/detach")).await
    }
}

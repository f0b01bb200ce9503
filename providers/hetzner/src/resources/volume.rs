//! `Volume`.

use kyku::provider::{
    ApiResult, Attribute, Health, Key, Kind, Object, Part, Parts, Sample, Step, Update,
    async_trait, decide,
};
use kyku::resources::Volume;
use kyku::{Error, Json, Result, Supports, value};
use kyku_http::rest::{Envelope, Rest, pick, text, unknown_route};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{LABELS, NAME, NUMBER, Named, SETTINGS, SETTLE, name, observed};
use crate::api::Hcloud;
use crate::catalog::Place;
use crate::{Hetzner, HetznerVolumeCustomConfig, labels};

pub(super) static VOLUME: Kind = Kind::new("volume")
    .keys(&[
        NAME,
        LABELS,
        Key::new("location").field("zone").replaces(),
        Key::new("size").field("size_gb").decided("resize", decide::grows_only).one_way(),
        Key::new("on_delete").field("on_delete").local(),
    ])
    .attributes(&[NUMBER, Attribute::new("device", Sample::Text)])
    .identity(&["name"])
    .holds_data()
    .before_delete(decide::on_delete)
    .settle(SETTLE);

impl Supports<Volume> for Hetzner {
    type CustomConfig = HetznerVolumeCustomConfig;

    fn lower(&self, volume: &Volume, parts: &mut Parts<'_>) -> Result<()> {
        if !(10..=10_240).contains(&volume.size_gb) {
            let error = Error::new(format!("Hetzner has no volume of {} GB", volume.size_gb));
            parts.error(error.help("use a `size_gb` from 10 to 10240"));
        }
        // A region that Hetzner lacks is the network's error.
        let Ok(place) = Place::of(volume.network.region()) else { return Ok(()) };
        let rule =
            "use up to 64 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";
        let body = value!({
            "name": name(parts, |name| labels::is_word(name, 64), rule),
            "labels": labels::declared(parts),
            "location": place.location(volume.zone())?,
            "size": volume.size_gb,
            "on_delete": volume.on_delete.as_str(),
        });
        let volume = parts.main(Part::new(&VOLUME, body));
        for name in [NUMBER.name, "device"] {
            parts.output(name, volume.attribute(name));
        }
        Ok(())
    }
}

pub(super) struct Volumes;

#[derive(Deserialize)]
struct Disk {
    location: Named,
    linux_device: String,
    status: String,
}

#[async_trait]
impl Rest<Hcloud> for Volumes {
    fn kind(&self) -> &'static Kind {
        &VOLUME
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("volume", "volumes")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("volumes"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let Disk { location, linux_device, status } = decode(item)?;
        let health = if status == "available" { Health::Ready } else { Health::Pending(status) };
        let object = observed(item, json!({ "location": location.name }))?;
        Ok(object.attribute("device", linux_device).health(health))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let path = self.path(cloud, &update.target)?;
        match update.route {
            SETTINGS => cloud.put_settings(path, update).await,
            "resize" => {
                cloud.act(path.join("actions/resize"), pick(update.target.config, &["size"])).await
            }
            _ => Err(unknown_route(update)),
        }
    }
}

//! `Volume`.

use kyku::provider::{
    ApiResult, Attribute, Checked, Create, Created, Key, Kind, Mark, Object, Part, Parts, Proposal,
    Read, Sample, Step, Target, Update, async_trait, decide,
};
use kyku::resources::Volume;
use kyku::{Json, Result, Supports, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, checked, pick, reshaped, text, unknown_route};
use serde_json::json;

use super::{REGION, SETTLE, refuse, refuse_zone, region, slug_name};
use crate::api::Ocean;
use crate::tags::{self, Retag, TAGS};
use crate::{Digitalocean, DigitaloceanVolumeCustomConfig, offers};

const MOST_GIGABYTES: u32 = 16_384;

pub(super) static VOLUME: Kind = Kind::new("volume")
    .keys(&[
        Key::new("name").field("name").replaces().note("DigitalOcean cannot rename a volume"),
        TAGS,
        REGION,
        Key::new("size_gigabytes").field("size_gb").decided("resize", decide::grows_only).one_way(),
        Key::new("snapshot_id").read(Read::Never),
        Key::new("on_delete").field("on_delete").local(),
    ])
    .attributes(&[Attribute::new("device", Sample::Text)])
    .identity(&["region", "name"])
    .holds_data()
    .before_delete(decide::on_delete)
    .settle(SETTLE);

impl Supports<Volume> for Digitalocean {
    type CustomConfig = DigitaloceanVolumeCustomConfig;

    fn lower(&self, volume: &Volume, parts: &mut Parts<'_>) -> Result<()> {
        refuse_zone(parts, &volume.network, volume.zone());
        refuse(parts, volume.size_gb > MOST_GIGABYTES, "size_gb", "use 16384 or less");
        let body = value!({
            "name": slug_name(parts),
            "tags": tags::declared(parts),
            "region": region(&volume.network),
            "size_gigabytes": volume.size_gb,
            "on_delete": volume.on_delete.as_str(),
        });
        let volume = parts.main(Part::new(&VOLUME, body));
        parts.output("device", volume.attribute("device"));
        Ok(())
    }
}

pub(super) struct Volumes;

#[async_trait]
impl Rest<Ocean> for Volumes {
    fn kind(&self) -> &'static Kind {
        &VOLUME
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("volume", "volumes")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("volumes"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let object = tags::observed(
            text(item, "id")?,
            item,
            json!({ "region": text(item, "region.slug")? }),
        );
        Ok(object.attribute(
            "device",
            format!("/dev/disk/by-id/scsi-0DO_Volume_{}", text(item, "name")?),
        ))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn check(&self, cloud: &Ocean, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_volume(cloud, proposal).await)
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        tags::create(self, cloud, create).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        match update.route {
            tags::ROUTE => Retag::of(update).send(cloud, "volume", update.target.id).await,
            "resize" => {
                let body = reshaped(
                    &pick(update.target.config, &["size_gigabytes", "region"]),
                    json!({ "type": "resize" }),
                );
                cloud.act(self.path(cloud, &update.target)?, body).await
            }
            _ => Err(unknown_route(update)),
        }
    }

    async fn mark(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
        mark: &Mark,
    ) -> ApiResult<Step> {
        Retag::marking(observed, mark).send(cloud, "volume", target.id).await
    }

    async fn delete(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        tags::delete(self, cloud, target, observed).await
    }
}

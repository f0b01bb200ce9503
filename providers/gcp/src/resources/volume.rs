//! `Volume`: a zonal disk.

use kyku::provider::{
    ApiResult, Health, Key, Kind, List, Object, Part, Parts, Proposal, Read, Reset, Step, Update,
    async_trait, decide,
};
use kyku::resources::Volume;
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::Method;
use kyku_http::rest::{items, pick, text};
use serde_json::json;

use super::offers::{self, Zonal};
use super::{
    LABELS, NAME, REGION, SHORT_NAME, ZONE, fact, kind, labels, name, region, self_link, zone,
};
use crate::api::names::{leading, same_meaning, whole};
use crate::api::patch::{get, set};
use crate::api::{Carrier, Collection, Google, Insert, Quirks, again, zone_of};
use crate::{Gcp, GcpVolumeCustomConfig};

const POLICIES: &str = "resourcePolicies";

pub(super) static DISK: Kind = kind("disk")
    .keys(&[
        NAME,
        LABELS,
        REGION,
        ZONE,
        Key::new("sizeGb").field("size_gb").decided("resize", decide::grows_only).one_way(),
        // A family comes back as the image that it stood for.
        Key::new("sourceImage").read(Read::Never),
        Key::new("provisionedIops").updates("provisionedIops"),
        Key::new("provisionedThroughput").updates("provisionedThroughput"),
        Key::new("accessMode").updates("accessMode").reset(Reset::To("\"READ_WRITE_SINGLE\"")),
        // Google leaves an empty list out, as it is between the two calls of a change.
        Key::new(POLICIES).updates(POLICIES).read(Read::Always).reset(Reset::Omit).list(List::Set),
        Key::new("on_delete").field("on_delete").local(),
    ])
    .attributes(&[SHORT_NAME])
    .identity(&["region", "zone", "name"])
    .holds_data()
    .before_delete(decide::on_delete);

pub(super) static DISKS: Collection =
    Collection::zonal(&DISK, "disks").marked(Carrier::Labels("labels")).quirks(&Disks);

impl Supports<Volume> for Gcp {
    type CustomConfig = GcpVolumeCustomConfig;

    fn lower(&self, volume: &Volume, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({
            "name": name(parts, 63),
            "labels": labels(parts),
            "region": region(&volume.network),
            "zone": zone(&volume.network, volume.zone(), parts),
            "sizeGb": volume.size_gb.to_string(),
            "on_delete": volume.on_delete.as_str(),
        });
        let disk = parts.main(Part::new(&DISK, body));
        parts.output("name", disk.attribute("name"));
        parts.output("self_link", self_link(disk.id()));
        parts.output(
            "device",
            Value::concat(vec![value!("/dev/disk/by-id/google-"), disk.attribute("name")]),
        );
        Ok(())
    }
}

/// A short name, as the link to it in the zone of the object `id`. A link stays as it is.
pub(super) fn zonal(id: &str, collection: &str, name: &str) -> String {
    if name.contains('/') {
        name.to_owned()
    } else {
        format!("{}/{collection}/{name}", leading(id, 4))
    }
}

/// Google takes one policy to a call, and the old schedule must go before the new one comes.
async fn reschedule(google: &Google, update: &Update<'_>) -> ApiResult<Step> {
    let [wanted, present] =
        [update.target.config, &update.observed.config].map(|it| items(it, POLICIES));
    let surplus = present.iter().find(|it| !wanted.iter().any(|other| same_meaning(other, it)));
    let missing = wanted.iter().find(|it| !present.iter().any(|other| same_meaning(it, other)));
    let (method, policy) = match (surplus, missing) {
        (Some(policy), _) => ("removeResourcePolicies", policy),
        (None, Some(policy)) => ("addResourcePolicies", policy),
        (None, None) => return Ok(Step::Settling),
    };
    DISKS.call(google, update.target.id, method, &json!({ POLICIES: [policy] })).await.map(again)
}

struct Disks;

#[async_trait]
impl Quirks for Disks {
    fn observe(&self, disk: Object) -> ApiResult<Option<Object>> {
        let health = match fact(&disk, "status") {
            "READY" => Health::Ready,
            "FAILED" => Health::Failed("Google could not create it".to_owned()),
            other => Health::Pending(other.to_lowercase()),
        };
        Ok(Some(disk.health(health)))
    }

    async fn objection(
        &self,
        _: &Collection,
        google: &Google,
        proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        if let Some(image) = proposal.sends("sourceImage").and_then(Json::as_str)
            && let Some(objection) =
                offers::image(google, image, whole(get(proposal.config, "sizeGb"))).await?
        {
            return Ok(Some(objection));
        }
        let Some(name) = proposal.sends("type").and_then(Json::as_str) else {
            return Ok(None);
        };
        let zone = zone_of(google, proposal.config).await??;
        offers::in_zone(google, &zone, Zonal::DiskType, name).await
    }

    async fn prepare(&self, _: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        if let Ok(name) = text(insert.config, "type") {
            set(&mut insert.body, "type", zonal(insert.id, "diskTypes", &name));
        }
        Ok(())
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        let (id, declared) = (update.target.id, update.target.config);
        match update.route {
            "labels" => of.patch(google, update).await,
            POLICIES => reschedule(google, update).await,
            "resize" => of.call(google, id, "resize", &pick(declared, &["sizeGb"])).await,
            key => {
                of.send(
                    google,
                    id,
                    Method::PATCH,
                    of.path(id).query("paths", key),
                    &pick(declared, &["name", key]),
                )
                .await
            }
        }
    }
}

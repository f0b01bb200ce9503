//! `PublicIp`: a Primary IP.

use kyku::provider::{
    ApiResult, Attribute, Key, Kind, Object, Part, Parts, Sample, Step, Update, async_trait,
};
use kyku::resources::PublicIp;
use kyku::{Json, Result, Supports, value};
use kyku_http::rest::{Envelope, Rest, text};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{LABELS, NAME, NUMBER, Named, SETTINGS, SETTLE, free_name, observed};
use crate::api::Hcloud;
use crate::catalog::Place;
use crate::{Hetzner, HetznerPublicIpCustomConfig, labels};

pub(super) static PRIMARY_IP: Kind = Kind::new("primary_ip")
    .keys(&[
        NAME,
        LABELS,
        Key::new("location").field("zone").replaces(),
        // One that is imported from a server would otherwise go with that server.
        Key::new("auto_delete").updates(SETTINGS),
    ])
    .attributes(&[NUMBER, Attribute::new("address", Sample::Ip)])
    .identity(&["name"])
    .settle(SETTLE);

impl Supports<PublicIp> for Hetzner {
    type CustomConfig = HetznerPublicIpCustomConfig;

    fn lower(&self, address: &PublicIp, parts: &mut Parts<'_>) -> Result<()> {
        // A region that Hetzner lacks is the network's error.
        let Ok(place) = Place::of(address.network.region()) else { return Ok(()) };
        let body = value!({
            "name": free_name(parts),
            "labels": labels::declared(parts),
            "location": place.location(address.zone())?,
            "type": "ipv4",
            "auto_delete": false,
        });
        let main = parts.main(Part::new(&PRIMARY_IP, body));
        for name in [NUMBER.name, "address"] {
            parts.output(name, main.attribute(name));
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct PrimaryIp {
    ip: String,
    location: Named,
}

pub(super) struct PrimaryIps;

#[async_trait]
impl Rest<Hcloud> for PrimaryIps {
    fn kind(&self) -> &'static Kind {
        &PRIMARY_IP
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("primary_ip", "primary_ips")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("primary_ips"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let PrimaryIp { ip, location } = decode(item)?;
        Ok(observed(item, json!({ "location": location.name }))?.attribute("address", ip))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        cloud.put_settings(self.path(cloud, &update.target)?, update).await
    }
}

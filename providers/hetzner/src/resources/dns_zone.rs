//! `DnsZone`.

use kyku::config::Untyped;
use kyku::provider::{
    ApiError, ApiResult, Attribute, Key, Kind, Object, Part, PartRef, Parts, Reset, Sample, Step,
    Update, async_trait, forms,
};
use kyku::resources::{DnsZone, ExistingDnsZone};
use kyku::{Json, Result, Supports, value};
use kyku_http::rest::{Envelope, Rest, pick, plain, text, unknown_route};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{LABELS, SETTINGS, SETTLE, observed, refuse};
use crate::api::Hcloud;
use crate::{Hetzner, HetznerDnsZoneCustomConfig, labels};

const NAME_SERVERS: &str = "name_servers";

pub(super) static ZONE: Kind = Kind::new("zone")
    .keys(&[
        Key::new("name").field("domain").replaces().canonical(forms::dns_name),
        LABELS,
        Key::new("ttl").updates("ttl").reset(Reset::To("3600")),
    ])
    .attributes(&[Attribute::new(NAME_SERVERS, Sample::Json(r#"["ns1.invalid", "ns2.invalid"]"#))])
    .identity(&["name"])
    .holds_data()
    .settle(SETTLE);

fn outputs(zone: &PartRef, domain: &str, parts: &mut Parts<'_>) {
    parts.output(NAME_SERVERS, zone.attribute(NAME_SERVERS));
    parts.output("domain", domain);
}

impl Supports<DnsZone> for Hetzner {
    type CustomConfig = HetznerDnsZoneCustomConfig;

    fn lower(&self, zone: &DnsZone, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            parts.explicit_name().is_some(),
            "name",
            "remove it: a zone's name is its `domain`",
        );
        let body =
            value!({ "name": zone.domain(), "mode": "primary", "labels": labels::declared(parts) });
        outputs(&parts.main(Part::new(&ZONE, body)), &zone.domain(), parts);
        Ok(())
    }
}

impl Supports<ExistingDnsZone> for Hetzner {
    type CustomConfig = Untyped;

    fn lower(&self, zone: &ExistingDnsZone, parts: &mut Parts<'_>) -> Result<()> {
        let query = value!({ "name": zone.domain(), "id": zone.wanted_id() });
        outputs(&parts.main(Part::lookup(&ZONE, query)), &zone.domain(), parts);
        Ok(())
    }
}

pub(super) struct Zones;

#[derive(Deserialize)]
struct Zone {
    authoritative_nameservers: NameServers,
}

#[derive(Deserialize)]
struct NameServers {
    assigned: Vec<String>,
}

#[async_trait]
impl Rest<Hcloud> for Zones {
    fn kind(&self) -> &'static Kind {
        &ZONE
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("zone", "zones")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("zones"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let assigned = decode::<Zone>(item)?.authoritative_nameservers.assigned;
        let servers: Json = assigned.iter().map(|server| forms::domain(server)).collect();
        Ok(observed(item, json!({}))?.attribute(NAME_SERVERS, servers))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn find(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        match plain::existing(self, cloud, config).await? {
            Some(zone) if !plain::same_identity(&ZONE, config, &zone) => {
                let (found, wanted) = (text(&zone.config, "name")?, text(config, "name")?);
                Err(ApiError::fatal(format!("zone {} is {found}, not {wanted}", zone.id))
                    .help("correct `domain`, or remove `provider_id`"))
            }
            found => Ok(found),
        }
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let path = self.path(cloud, &update.target)?;
        match update.route {
            SETTINGS => cloud.put_settings(path, update).await,
            "ttl" => {
                cloud
                    .act(path.join("actions/change_ttl"), pick(update.target.config, &["ttl"]))
                    .await
            }
            _ => Err(unknown_route(update)),
        }
    }
}

//! `DnsZone`: a managed zone.

use kyku::config::Untyped;
use kyku::provider::{
    ApiError, ApiResult, Attribute, Key, Kind, Object, Part, PartRef, Parts, Reset, Sample, Step,
    async_trait, forms,
};
use kyku::resources::{DnsZone, ExistingDnsZone};
use kyku::{Json, Result, Supports, value};
use kyku_http::Method;
use kyku_http::rest::items;

use super::{LABELS, NAME, fact, kind, labels, name, patched, short_name};
use crate::api::names::last;
use crate::api::patch::{get, set};
use crate::api::{Carrier, Collection, Google, Place, Quirks, Service};
use crate::{Gcp, GcpDnsZoneCustomConfig};

const NAME_SERVERS: &str = "name_servers";

pub(super) static ZONE: Kind = kind("managed_zone")
    .keys(&[
        NAME,
        LABELS,
        Key::new("dnsName").field("domain").replaces().canonical(forms::dns_name),
        patched("description"),
        patched("dnssecConfig").reset(Reset::To(r#"{"state":"off"}"#)),
        patched("cloudLoggingConfig").reset(Reset::To(r#"{"enableLogging":false}"#)),
        patched("privateVisibilityConfig"),
        patched("forwardingConfig"),
        patched("peeringConfig"),
    ])
    .attributes(&[Attribute::new(NAME_SERVERS, Sample::Json(r#"["ns1.invalid", "ns2.invalid"]"#))])
    .identity(&["name"])
    .holds_data();

pub(super) static ZONES: Collection =
    Collection::new(&ZONE, Service::Dns, Place::Project, "managedZones")
        .marked(Carrier::Labels("labels"))
        .looked_up_by("ExistingDnsZone")
        .quirks(&Zones);

fn outputs(zone: &PartRef, domain: &str, parts: &mut Parts<'_>) {
    parts.output(NAME_SERVERS, zone.attribute(NAME_SERVERS));
    parts.output("domain", domain);
    parts.output("name", short_name(&zone.id()));
}

impl Supports<DnsZone> for Gcp {
    type CustomConfig = GcpDnsZoneCustomConfig;

    fn lower(&self, zone: &DnsZone, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({ "name": name(parts, 63), "labels": labels(parts), "dnsName": format!("{}.", zone.domain()), "description": "Managed by Kyku" });
        outputs(&parts.main(Part::new(&ZONE, body)), &zone.domain(), parts);
        Ok(())
    }
}

impl Supports<ExistingDnsZone> for Gcp {
    type CustomConfig = Untyped;

    fn lower(&self, zone: &ExistingDnsZone, parts: &mut Parts<'_>) -> Result<()> {
        let query = value!({ "domain": format!("{}.", zone.domain()), "name": zone.wanted_id().as_ref().map(short_name) });
        outputs(&parts.main(Part::lookup(&ZONE, query)), &zone.domain(), parts);
        Ok(())
    }
}

struct Zones;

#[async_trait]
impl Quirks for Zones {
    fn observe(&self, zone: Object) -> ApiResult<Option<Object>> {
        let servers: Json = items(&zone.facts, "nameServers").iter().map(forms::dns_name).collect();
        Ok(Some(zone.attribute(NAME_SERVERS, servers)))
    }

    async fn find(
        &self,
        of: &Collection,
        google: &Google,
        config: &Json,
    ) -> ApiResult<Option<Object>> {
        // A lookup goes by its domain. A create collides by its name, whatever the domain.
        let Some(domain) = config.get("domain") else {
            return of.named(google, config).await;
        };
        let mut found = of.all(google, config).await?;
        let is_it = |zone: &Object| {
            config.get("name").map_or(fact(zone, "visibility") != "private", |name| {
                name == get(&zone.config, "name")
            })
        };
        found.retain(|zone| is_it(zone) && get(&zone.facts, "dnsName") == domain);
        if found.len() > 1 {
            let names: Vec<_> = found.iter().map(|zone| last(&zone.id)).collect();
            return Err(ApiError::fatal(format!(
                "several zones have that domain: {}",
                names.join(", ")
            ))
            .help("give one as `provider_id`"));
        }
        Ok(found.pop())
    }

    /// A patch is checked as if it were a whole zone.
    async fn send_patch(
        &self,
        of: &Collection,
        google: &Google,
        id: &str,
        current: &Json,
        mut patch: Json,
    ) -> ApiResult<Step> {
        for key in ["name", "dnsName", "description"] {
            if patch.get(key).is_none() {
                set(&mut patch, key, get(current, key).clone());
            }
        }
        of.send(google, id, Method::PATCH, of.path(id), &patch).await
    }
}

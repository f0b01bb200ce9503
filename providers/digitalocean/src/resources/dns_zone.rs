//! `DnsZone`: a domain.

use kyku::config::Untyped;
use kyku::provider::decide::unsupported;
use kyku::provider::{
    ApiResult, Attribute, Key, Kind, Marking, Object, Part, PartRef, Parts, Sample, Target,
    async_trait, forms,
};
use kyku::resources::{DnsZone, ExistingDnsZone};
use kyku::{Json, Result, Supports, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, pick, text};

use super::{SETTLE, refuse};
use crate::api::Ocean;
use crate::{Digitalocean, DigitaloceanDnsZoneCustomConfig};

const ID_IS_DOMAIN: &str = "remove it: a zone's id is its `domain`";
const NAME_SERVERS: &str = "name_servers";

/// Its id is its name.
pub(super) static DOMAIN: Kind = Kind::new("domain")
    .keys(&[Key::new("name").field("domain").replaces().canonical(forms::dns_name)])
    .attributes(&[Attribute::new(NAME_SERVERS, Sample::Json(r#"["ns1.invalid", "ns2.invalid"]"#))])
    .marking(Marking::Name)
    .identity(&["name"])
    .holds_data()
    .settle(SETTLE);

fn outputs(zone: &PartRef, domain: &str, parts: &mut Parts<'_>) {
    parts.output(NAME_SERVERS, zone.attribute(NAME_SERVERS));
    parts.output("domain", domain);
}

impl Supports<DnsZone> for Digitalocean {
    type CustomConfig = DigitaloceanDnsZoneCustomConfig;

    fn lower(&self, zone: &DnsZone, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            parts.explicit_name().is_some(),
            "name",
            "remove it: a zone's name is its `domain`",
        );
        outputs(
            &parts.main(Part::new(&DOMAIN, value!({ "name": zone.domain() }))),
            &zone.domain(),
            parts,
        );
        Ok(())
    }
}

impl Supports<ExistingDnsZone> for Digitalocean {
    type CustomConfig = Untyped;

    fn lower(&self, zone: &ExistingDnsZone, parts: &mut Parts<'_>) -> Result<()> {
        let is_another =
            zone.provider_id.as_ref().is_some_and(|id| forms::domain(id) != zone.domain());
        refuse(parts, is_another, "provider_id", ID_IS_DOMAIN);
        // An id that is an output is waited for, and then held to the same.
        let domain = zone.domain();
        let name = zone.wanted_id().unwrap_or_else(|| value!(domain)).try_map(move |id: String| {
            if forms::domain(&id) != domain {
                return Err(unsupported("DigitalOcean", "provider_id", ID_IS_DOMAIN));
            }
            Ok(domain.clone())
        });
        outputs(
            &parts.main(Part::lookup(&DOMAIN, value!({ "name": name }))),
            &zone.domain(),
            parts,
        );
        Ok(())
    }
}

pub(super) struct Domains;

#[async_trait]
impl Rest<Ocean> for Domains {
    fn kind(&self) -> &'static Kind {
        &DOMAIN
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("domain", "domains")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("domains"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        // Every domain has the same three.
        let servers: Json = (1..=3).map(|n| format!("ns{n}.digitalocean.com")).collect();
        Ok(Object::new(forms::domain(&text(item, "name")?), pick(item, &["name"]))
            .attribute(NAME_SERVERS, servers))
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        self.read(cloud, &Target::new(&DOMAIN, &text(config, "name")?, config)).await
    }
}

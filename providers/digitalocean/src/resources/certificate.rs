//! The certificates that DigitalOcean gets from Let's Encrypt for a load balancer.

use kyku::provider::{
    ApiResult, Attribute, Health, Key, Kind, List, Marking, Object, Part, Parts, Sample, Step,
    Target, async_trait,
};
use kyku::resources::DnsZone;
use kyku::{Json, Ref, Value, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, plain, text};
use serde_json::json;

use super::{NAMING, SETTLE};
use crate::api::Ocean;

const UUID: &str = "uuid";

/// Its id is its name, since each renewal gives it a new UUID.
static CERTIFICATE: Kind = Kind::new("certificate")
    .keys(&[Key::new("name").replaces(), Key::new("dns_names").replaces().list(List::Set)])
    .attributes(&[Attribute::new(UUID, Sample::Text)])
    .marking(Marking::Name)
    .identity(&["name"])
    .held_while_used()
    .settle(SETTLE);

/// Adds the certificate for these sorted domains, and returns its UUID. The part is named after
/// them, so an edit makes the new certificate before the balancer lets go of the old one.
pub(super) fn lower(zone: &Ref<DnsZone>, domains: &[String], parts: &mut Parts<'_>) -> Value {
    let words = domains.join("+");
    let name = parts.name_with(&words.replace('*', "wildcard"), NAMING);
    let body = value!({ "name": name, "type": "lets_encrypt", "dns_names": domains });
    parts
        .add(
            &format!("certificate:{words}"),
            Part::new(&CERTIFICATE, body).after(zone.provider_id()),
        )
        .attribute(UUID)
}

pub(super) struct Certificates;

#[async_trait]
impl Rest<Ocean> for Certificates {
    fn kind(&self) -> &'static Kind {
        &CERTIFICATE
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("certificate", "certificates")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("certificates"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let health = match text(item, "state")?.as_str() {
            "verified" => Health::Ready,
            "error" => Health::Failed("Let's Encrypt did not issue it; check that the domain is delegated to DigitalOcean".to_owned()),
            _ => Health::Pending("being issued".to_owned()),
        };
        Ok(Object::new(text(item, "name")?, item.clone())
            .attribute(UUID, text(item, "id")?)
            .health(health))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    /// It is gone only if its last UUID is, and no renewal has taken its name.
    async fn read(&self, cloud: &Ocean, target: &Target<'_>) -> ApiResult<Option<Object>> {
        if let Some(uuid) = target.attributes.get(UUID).and_then(Json::as_str)
            && let Some(found) =
                plain::read(self, cloud, &Target::new(&CERTIFICATE, uuid, target.config)).await?
            && found.id == target.id
        {
            return Ok(Some(found));
        }
        plain::find(self, cloud, &json!({ "name": target.id })).await
    }

    async fn delete(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        plain::delete(
            self,
            cloud,
            &Target::new(&CERTIFICATE, &text(&observed.config, "id")?, target.config),
        )
        .await
    }
}

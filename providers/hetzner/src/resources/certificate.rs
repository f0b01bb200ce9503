//! The certificates that Hetzner issues and renews for a load balancer.

use kyku::provider::{
    ApiResult, Health, Key, Kind, List, Object, Part, Parts, Step, Update, async_trait,
};
use kyku::resources::DnsZone;
use kyku::{Json, Ref, Value, value};
use kyku_http::rest::{Envelope, Rest, text, unknown_route};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{LABELS, NAME, NAMING, NUMBER, SETTINGS, SETTLE, observed};
use crate::api::Hcloud;
use crate::dialect::Problem;

static CERTIFICATE: Kind = Kind::new("certificate")
    .keys(&[NAME, LABELS, Key::new("domain_names").replaces().list(List::Set)])
    .attributes(&[NUMBER])
    .identity(&["name"])
    .held_while_used()
    .repair("retry")
    .settle(SETTLE);

/// Adds the certificate for these sorted domains, and returns its number. The part is named after
/// them, so an edit makes the new certificate before the balancer lets go of the old one.
pub(super) fn lower(zone: &Ref<DnsZone>, domains: &[String], parts: &mut Parts<'_>) -> Value {
    let words = domains.join("+");
    let body = value!({
        "name": parts.name_with(&words.replace('*', "wildcard"), NAMING),
        "labels": parts.tags(),
        "type": "managed",
        "domain_names": domains,
    });
    let part = Part::new(&CERTIFICATE, body).after(zone.provider_id());
    parts.add(&format!("certificate:{words}"), part).attribute(NUMBER.name)
}

pub(super) struct Certificates;

#[derive(Deserialize)]
struct Certificate {
    status: Option<Status>,
}

#[derive(Deserialize)]
struct Status {
    issuance: Option<String>,
    renewal: Option<String>,
    error: Option<Problem>,
}

impl Status {
    fn health(self) -> Health {
        match (self.issuance.as_deref(), self.renewal.as_deref()) {
            (Some("pending"), _) => Health::Pending("being issued".to_owned()),
            (Some("failed"), _) | (_, Some("failed")) => Health::Failed(self.error.map_or_else(
                || "Hetzner could not issue it".to_owned(),
                |error| format!("{} ({})", error.message, error.code),
            )),
            _ => Health::Ready,
        }
    }
}

#[async_trait]
impl Rest<Hcloud> for Certificates {
    fn kind(&self) -> &'static Kind {
        &CERTIFICATE
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("certificate", "certificates")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("certificates"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let Certificate { status } = decode(item)?;
        Ok(observed(item, json!({}))?.health(status.map(Status::health).unwrap_or_default()))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let path = self.path(cloud, &update.target)?;
        match update.route {
            SETTINGS => cloud.put_settings(path, update).await,
            "retry" => cloud.trigger(path.join("actions/retry")).await,
            _ => Err(unknown_route(update)),
        }
    }
}

//! `PublicIp`: a reserved IP, and its assignment to a Droplet.

use kyku::provider::{
    ApiError, ApiResult, Attribute, Create, Created, Failure, Health, Key, Kind, Marking, Object,
    Part, Parts, Sample, Sent, Step, Target, async_trait,
};
use kyku::resources::PublicIp;
use kyku::{Json, Ref, Result, Supports, Value, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, plain, text};
use serde_json::json;

use super::{REGION, SETTLE, refuse, refuse_zone, region};
use crate::api::Ocean;
use crate::{Digitalocean, DigitaloceanPublicIpCustomConfig};

/// Its id is the address.
pub(super) static RESERVED_IP: Kind = Kind::new("reserved_ip")
    .keys(&[REGION])
    .attributes(&[Attribute::new("address", Sample::Ip)])
    .marking(Marking::Name)
    .unlisted()
    .settle(SETTLE);

/// It is a part of the address, and has its id.
static ASSIGNMENT: Kind = Kind::new("reserved_ip_assignment")
    .keys(&[Key::new("address").replaces().sent(Sent::Never), Key::new("droplet_id").replaces()])
    .marking(Marking::Parent)
    .identity(&["address"])
    .unlisted();

impl Supports<PublicIp> for Digitalocean {
    type CustomConfig = DigitaloceanPublicIpCustomConfig;

    fn lower(&self, address: &PublicIp, parts: &mut Parts<'_>) -> Result<()> {
        refuse_zone(parts, &address.network, address.zone());
        refuse(parts, parts.explicit_name().is_some(), "name", "remove it: a reserved IP has none");
        let main =
            parts.main(Part::new(&RESERVED_IP, value!({ "region": region(&address.network) })));
        parts.output("address", main.attribute("address"));
        Ok(())
    }
}

pub(super) fn assign(address: &Ref<PublicIp>, droplet: Value, parts: &mut Parts<'_>) {
    let body = value!({ "address": address.provider_id(), "droplet_id": droplet });
    parts.shared(address.id(), "assignment", Part::new(&ASSIGNMENT, body));
}

const ENVELOPE: Envelope = Envelope::new("reserved_ip", "reserved_ips");

/// The address, with the keys of both kinds.
fn observed(item: &Json) -> ApiResult<Object> {
    let address = text(item, "ip")?;
    let config = json!({
        "address": address,
        "region": text(item, "region.slug")?,
        "droplet_id": item.pointer("/droplet/id"),
    });
    let is_locked = item.get("locked") == Some(&Json::Bool(true));
    let health = if is_locked { Health::Pending("locked".to_owned()) } else { Health::Ready };
    Ok(Object::new(&address, config).attribute("address", address).health(health))
}

pub(super) struct ReservedIps;

#[async_trait]
impl Rest<Ocean> for ReservedIps {
    fn kind(&self) -> &'static Kind {
        &RESERVED_IP
    }

    fn envelope(&self) -> Envelope {
        ENVELOPE
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("reserved_ips"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        observed(item)
    }

    /// Nothing tells ours from someone else's, which Kyku must never take up and later delete.
    async fn find(&self, _: &Ocean, _: &Json) -> ApiResult<Option<Object>> {
        Ok(None)
    }

    /// So a create whose reply was lost is not sent again, as each would be billed.
    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        plain::create(self, cloud, create).await.map_err(|failed| match failed.failure {
            Failure::OutcomeUnknown => failed.meaning(Failure::Fatal).help(
                "it may have been made: `import` it if `doctl compute reserved-ip list` shows a new one, and else apply again",
            ),
            _ => failed,
        })
    }
}

pub(super) struct Assignments;

impl Assignments {
    /// The config's address, whichever Droplet has it.
    async fn address(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        plain::read(self, cloud, &Target::new(&ASSIGNMENT, &text(config, "address")?, config)).await
    }
}

async fn act(cloud: &Ocean, config: &Json, action: Json) -> ApiResult<Step> {
    cloud.act(Path::new("reserved_ips").segment(text(config, "address")?), action).await
}

#[async_trait]
impl Rest<Ocean> for Assignments {
    fn kind(&self) -> &'static Kind {
        &ASSIGNMENT
    }

    fn envelope(&self) -> Envelope {
        ENVELOPE
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("reserved_ips"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        observed(item)
    }

    async fn read(&self, cloud: &Ocean, target: &Target<'_>) -> ApiResult<Option<Object>> {
        self.find(cloud, target.config).await
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let found = self.address(cloud, config).await?;
        Ok(found.filter(|it| it.config.get("droplet_id") == config.get("droplet_id")))
    }

    /// DigitalOcean would take the address from another Droplet without a word.
    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        let (config, address) = (create.config, text(create.config, "address")?);
        let holder =
            self.address(cloud, config).await?.and_then(|it| text(&it.config, "droplet_id").ok());
        let step = match holder {
            None => {
                act(
                    cloud,
                    config,
                    json!({ "type": "assign", "droplet_id": config.get("droplet_id") }),
                )
                .await?
            }
            Some(holder) if holder == text(config, "droplet_id")? => Step::Settling,
            Some(holder) => {
                return Err(ApiError::fatal(format!(
                    "{address} is assigned to the Droplet {holder}"
                ))
                .help("unassign it there, then apply again"));
            }
        };
        Ok(Created::new(address, step))
    }

    async fn delete(&self, cloud: &Ocean, target: &Target<'_>, _: &Object) -> ApiResult<Step> {
        act(cloud, target.config, json!({ "type": "unassign" })).await
    }
}

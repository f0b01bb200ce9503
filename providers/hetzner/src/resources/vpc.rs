//! `Vpc`: a network with one subnet that spans it.

use kyku::config::Untyped;
use kyku::provider::{
    ApiError, ApiResult, Attribute, Change, Key, Kind, List, Object, Part, PartRef, Parts, Read,
    Reset, Sample, Step, Update, Verdict, async_trait, forms,
};
use kyku::resources::{Cidr, ExistingVpc, Vpc};
use kyku::{Error, Json, Result, Supports, value};
use kyku_http::rest::{Envelope, Rest, items, missing, plain, text, unknown_route};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{LABELS, NAME, NUMBER, SETTINGS, SETTLE, free_name, observed, refuse};
use crate::api::Hcloud;
use crate::catalog::Place;
use crate::{Hetzner, HetznerVpcCustomConfig, labels};

pub(super) static NETWORK: Kind = Kind::new("network")
    .keys(&[
        NAME,
        LABELS,
        Key::new("ip_range").field("cidr").replaces().canonical(forms::cidr),
        Key::new("subnets").field("region").decided("subnet", subnet_change).canonical(zone_of),
        Key::new("expose_routes_to_vswitch").updates(SETTINGS).reset(Reset::To("false")),
        Key::new("routes")
            .updates("routes")
            .reset(Reset::To("[]"))
            .read(Read::Always)
            .list(List::Set),
    ])
    .attributes(&[NUMBER, Attribute::new("cidr", Sample::Copy("ip_range"))])
    .identity(&["name"])
    .settle(SETTLE);

impl Supports<Vpc> for Hetzner {
    type CustomConfig = HetznerVpcCustomConfig;

    fn lower(&self, vpc: &Vpc, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            vpc.nat,
            "nat",
            "remove it: Hetzner has no NAT gateway, so route through a server",
        );
        if let Err(error) = check_range(&vpc.cidr) {
            parts.error(error);
        }
        let zone = Place::of(&vpc.region)?.network_zone();
        let body = value!({
            "name": free_name(parts),
            "labels": labels::declared(parts),
            "ip_range": vpc.cidr,
            "subnets": [{ "type": "cloud", "network_zone": zone, "ip_range": vpc.cidr }],
        });
        let network = parts.main(Part::new(&NETWORK, body));
        outputs(&network, parts);
        Ok(())
    }
}

impl Supports<ExistingVpc> for Hetzner {
    type CustomConfig = Untyped;

    fn lower(&self, vpc: &ExistingVpc, parts: &mut Parts<'_>) -> Result<()> {
        let mut query = vpc.query("id", "name")?;
        query.insert("network_zone", Place::of(&vpc.region)?.network_zone());
        let network = parts.main(Part::lookup(&NETWORK, query));
        outputs(&network, parts);
        Ok(())
    }
}

fn outputs(network: &PartRef, parts: &mut Parts<'_>) {
    for name in [NUMBER.name, "cidr"] {
        parts.output(name, network.attribute(name));
    }
}

fn check_range(range: &Cidr) -> Result<()> {
    let (_, prefix) = range.parse()?;
    if prefix <= 24 && range.is_private() {
        return Ok(());
    }
    Err(Error::new(format!("Hetzner cannot make a network of {range}"))
        .help("use a /24 or larger inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16"))
}

#[derive(Deserialize)]
struct Subnet {
    #[serde(rename = "type")]
    kind: String,
    network_zone: String,
}

/// Subnets mean no more to Kyku than the zone that servers can join in, however they are cut.
fn zone_of(subnets: &Json) -> Json {
    let Ok(parsed) = Vec::<Subnet>::deserialize(subnets) else { return subnets.clone() };
    let usable = parsed.into_iter().find(|subnet| subnet.kind != "vswitch");
    usable.map_or(Json::Null, |subnet| subnet.network_zone.into())
}

fn subnet_change(change: &Change<'_>) -> Verdict {
    match change.old.map(zone_of) {
        None | Some(Json::Null) => Verdict::Update,
        Some(_) => Verdict::Replace("a network cannot move to another network zone".to_owned()),
    }
}

pub(super) struct Networks;

#[derive(Deserialize)]
struct Network {
    ip_range: String,
}

#[async_trait]
impl Rest<Hcloud> for Networks {
    fn kind(&self) -> &'static Kind {
        &NETWORK
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("network", "networks")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("networks"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let Network { ip_range } = decode(item)?;
        Ok(observed(item, json!({}))?.attribute("cidr", ip_range))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn find(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        let found = plain::existing(self, cloud, config).await?;
        if let (Some(network), Ok(zone)) = (&found, text(config, "network_zone"))
            && network.config.get("subnets").map(zone_of) != Some(zone.as_str().into())
        {
            return Err(ApiError::fatal(format!("network {} has no subnet in {zone}", network.id))
                .help("give the `region` that its subnets are in, or add a subnet to it"));
        }
        Ok(found)
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let path = self.path(cloud, &update.target)?;
        let (declared, observed) = (update.target.config, &update.observed.config);
        let call = |action, item: &Json| (path.clone().join("actions").join(action), item.clone());
        let calls = match update.route {
            SETTINGS => return cloud.put_settings(path, update).await,
            "subnet" => {
                items(declared, "subnets").iter().map(|it| call("add_subnet", it)).collect()
            }
            "routes" => {
                let (wanted, present) = (items(declared, "routes"), items(observed, "routes"));
                let deletes = missing(present, wanted).map(|route| call("delete_route", route));
                deletes.chain(missing(wanted, present).map(|it| call("add_route", it))).collect()
            }
            _ => return Err(unknown_route(update)),
        };
        cloud.act_in_turn(calls).await
    }
}

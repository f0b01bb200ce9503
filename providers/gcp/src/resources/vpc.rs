//! `Vpc`: a network, its one subnetwork, and a router for `nat`.

use kyku::config::Untyped;
use kyku::provider::{
    ApiResult, Attribute, Change, Key, Kind, List, Marking, Object, Part, Parts, Read, Reset,
    Sample, Step, Update, Verdict, async_trait, forms,
};
use kyku::resources::{ExistingVpc, Vpc};
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::rest::{items, pick};

use super::vm::INSTANCES;
use super::{
    FIXED_DESCRIPTION, NAME, NAMING, PATCH, SHORT_NAME, fact, kind, name, patched, place, refuse,
    self_link, short_name, told,
};
use crate::api::names::last;
use crate::api::patch::{get, set};
use crate::api::{Collection, Google, Place, Quirks};
use crate::catalog::REGIONS;
use crate::{Gcp, GcpVpcCustomConfig};

/// What a lookup tells of a subnetwork: the ids of all that it could have found.
const CANDIDATES: &str = "candidates";

pub(super) static NETWORK: Kind = kind("network")
    .keys(&[
        NAME,
        // They are the subnetwork's, and replace the whole as on every cloud.
        place("cidr", "cidr"),
        place("location", "region"),
        FIXED_DESCRIPTION,
        patched("routingConfig").reset(Reset::To(r#"{"routingMode":"REGIONAL"}"#)),
        patched("networkFirewallPolicyEnforcementOrder")
            .reset(Reset::To("\"AFTER_CLASSIC_FIREWALL\"")),
        Key::new("mtu")
            .decided("mtu", all_are_stopped)
            .reset(Reset::To("1460"))
            .read(Read::Directly)
            .note("every machine in the network must be stopped"),
    ])
    .attributes(&[SHORT_NAME])
    .marking(Marking::Fixed)
    .identity(&["name"]);

pub(super) static SUBNETWORK: Kind = kind("subnetwork")
    .keys(&[
        NAME,
        place("region", "region"),
        Key::new("ipCidrRange").field("cidr").replaces().canonical(forms::cidr),
        FIXED_DESCRIPTION,
        Key::new("privateIpGoogleAccess")
            .updates("setPrivateIpGoogleAccess")
            .reset(Reset::To("false")),
        Key::new("secondaryIpRanges")
            .updates(PATCH)
            .reset(Reset::To("[]"))
            .list(List::Keyed("rangeName")),
        Key::new("logConfig").updates("logConfig").reset(Reset::To(r#"{"enable":false}"#)),
    ])
    .attributes(&[
        SHORT_NAME,
        Attribute::new("cidr", Sample::Copy("ipCidrRange")),
        Attribute::new(CANDIDATES, Sample::Json("null")),
    ])
    .marking(Marking::Fixed)
    .scope(&["region"])
    .identity(&["region", "name"]);

static ROUTER: Kind = kind("router")
    .keys(&[NAME, place("region", "region"), patched("nats").list(List::Keyed("name"))])
    .marking(Marking::Fixed)
    .scope(&["region"])
    .identity(&["region", "name"]);

pub(super) static NETWORKS: Collection = Collection::compute(&NETWORK, "networks")
    .only_in(Place::Global)
    .looked_up_by("ExistingVpc")
    .quirks(&Networks);
pub(super) static SUBNETWORKS: Collection =
    Collection::compute(&SUBNETWORK, "subnetworks").only_in(Place::Region).quirks(&Subnetworks);
pub(super) static ROUTERS: Collection =
    Collection::compute(&ROUTER, "routers").only_in(Place::Region);

impl Supports<Vpc> for Gcp {
    type CustomConfig = GcpVpcCustomConfig;

    fn lower(&self, vpc: &Vpc, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            !(8..=29).contains(&vpc.cidr.parse()?.1),
            "cidr",
            "use a range from /29 to /8",
        );
        let region = REGIONS.pinned(&vpc.region)?;
        let body = value!({ "name": name(parts, 63), "autoCreateSubnetworks": false, "cidr": vpc.cidr, "location": region });
        let network = parts.main(Part::new(&NETWORK, body));
        let body = value!({ "name": parts.name(NAMING), "region": region, "network": network, "ipCidrRange": vpc.cidr });
        let subnetwork =
            parts.add("subnetwork", Part::new(&SUBNETWORK, body).configured_by("subnetwork"));
        if vpc.nat {
            let nat = value!({ "name": "nat", "natIpAllocateOption": "AUTO_ONLY", "sourceSubnetworkIpRangesToNat": "ALL_SUBNETWORKS_ALL_IP_RANGES" });
            let body = value!({ "name": parts.name_with("nat", NAMING), "region": region, "network": network, "nats": [nat] });
            let router = parts.add("router", Part::new(&ROUTER, body));
            parts.output("router", router);
        }
        parts.output("name", network.attribute("name"));
        parts.output("subnetwork_name", subnetwork.attribute("name"));
        parts.output("cidr", subnetwork.attribute("cidr"));
        parts.output("self_link", self_link(network.id()));
        parts.output("subnetwork_self_link", self_link(subnetwork.id()));
        parts.output("subnetwork", subnetwork);
        Ok(())
    }
}

impl Supports<ExistingVpc> for Gcp {
    type CustomConfig = Untyped;

    fn lower(&self, vpc: &ExistingVpc, parts: &mut Parts<'_>) -> Result<()> {
        let given = vpc.query("name", "name")?.get("name").map(short_name).unwrap_or_default();
        let network = parts.main(Part::lookup(&NETWORK, value!({ "name": given })));
        let query = value!({ "region": REGIONS.resolve(&vpc.region)?, "network": network });
        let subnetwork = parts.add("subnetwork", Part::lookup(&SUBNETWORK, query));
        let candidates = subnetwork.attribute(CANDIDATES);
        let only = |value: Value| value!([value, candidates]).try_map(the_only_one);
        // An object keeps its subnetwork when the network's owner adds another.
        let chosen = |slot, pick: Value, spell: fn(&str) -> &str| {
            let among = candidates.map(move |ids: Option<Vec<String>>| {
                [ids.iter().flatten().map(|id| spell(id).to_owned()).collect::<Vec<_>>()]
            });
            Value::chosen(slot, given.as_str().unwrap_or("an output"), only(pick), among)
        };
        parts.output("name", network.attribute("name"));
        parts.output("self_link", self_link(network.id()));
        let id = chosen("subnetwork", subnetwork.id(), |id| id);
        parts.output("subnetwork_self_link", self_link(id.clone()));
        parts.output("subnetwork", id);
        parts.output(
            "subnetwork_name",
            chosen("subnetwork_name", subnetwork.attribute("name"), last),
        );
        parts.output("cidr", only(subnetwork.attribute("cidr")));
        Ok(())
    }
}

/// A value of the subnetwork that a lookup found, unless it could as well have found another.
fn the_only_one((value, candidates): (Json, Option<Vec<String>>)) -> Result<Json> {
    let names: Vec<_> = candidates.iter().flatten().map(|id| last(id)).collect();
    if names.len() > 1 {
        let message =
            format!("the network has several subnetworks in that region: {}", names.join(", "));
        return Err(Error::new(message).help("look up a network with one, or declare a `Vpc`"));
    }
    Ok(value)
}

fn all_are_stopped(change: &Change<'_>) -> Verdict {
    let running: Vec<_> =
        items(&change.observed.facts, "running").iter().filter_map(Json::as_str).collect();
    if running.is_empty() {
        return Verdict::Update;
    }
    let error = Error::new(format!(
        "the MTU cannot change while machines in the network run: {}",
        running.join(", ")
    ));
    Verdict::Refuse(error.help("stop them yourself, then apply again: Kyku never does"))
}

struct Networks;

#[async_trait]
impl Quirks for Networks {
    async fn complete(
        &self,
        google: &Google,
        config: &Json,
        mut network: Object,
    ) -> ApiResult<Object> {
        if config.get("mtu").is_some() {
            let is_inside = |vm: &Object| {
                items(&vm.facts, "networkInterfaces")
                    .iter()
                    .any(|nic| *get(nic, "network") == *network.id)
            };
            let all = INSTANCES.all(google, &Json::Null).await?;
            let running: Json = all
                .iter()
                .filter(|vm| is_inside(vm) && fact(vm, "status") != "TERMINATED")
                .map(|vm| last(&vm.id))
                .collect();
            set(&mut network.facts, "running", running);
        }
        Ok(network)
    }
}

struct Subnetworks;

#[async_trait]
impl Quirks for Subnetworks {
    fn observe(&self, mut subnetwork: Object) -> ApiResult<Option<Object>> {
        let range = get(&subnetwork.facts, "ipCidrRange").clone();
        told(&mut subnetwork, "cidr", range);
        Ok(Some(subnetwork))
    }

    /// A lookup gives no name: it wants the network's ordinary subnetworks in the region.
    async fn find(
        &self,
        of: &Collection,
        google: &Google,
        config: &Json,
    ) -> ApiResult<Option<Object>> {
        if config.get("name").is_some() {
            return of.named(google, config).await;
        }
        let mut found = of.all(google, config).await?;
        found.retain(|it| {
            get(&it.facts, "network") == get(config, "network")
                && matches!(fact(it, "purpose"), "PRIVATE" | "")
        });
        let candidates: Vec<_> = found.iter().map(|it| it.id.clone()).collect();
        Ok(found.pop().map(|it| it.attribute(CANDIDATES, candidates)))
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        match update.route {
            route @ "setPrivateIpGoogleAccess" => {
                of.call(
                    google,
                    update.target.id,
                    route,
                    &pick(update.target.config, &["privateIpGoogleAccess"]),
                )
                .await
            }
            _ => of.patch(google, update).await,
        }
    }
}

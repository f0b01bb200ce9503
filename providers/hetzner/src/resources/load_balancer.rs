//! `LoadBalancer`.

use kyku::provider::{
    ApiResult, Attribute, Checked, Create, Key, Kind, List, Object, Part, Parts, Proposal, Reset,
    Sample, Step, Update, async_trait,
};
use kyku::resources::LoadBalancer;
use kyku::{Json, Result, Supports, Value, value};
use kyku_http::rest::{
    Cloud, Envelope, Rest, Unfit, checked, items, missing, pick, set, text, unknown_route,
};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::vm::PrivateNet;
use super::{
    Id, LABELS, NAME, SETTINGS, SETTLE, free_name, number, observed, reattach, refuse, services,
};
use crate::api::{Call, Hcloud};
use crate::catalog::Place;
use crate::offers::BalancerType;
use crate::{Hetzner, HetznerLoadBalancerCustomConfig, labels, offers};

/// The fact that a balancer has no room for another target.
const IS_FULL: &str = "is_full";

pub(super) static BALANCER: Kind = Kind::new("load_balancer")
    .keys(&[
        NAME,
        LABELS,
        Key::new("public_interface").field("public").replaces(),
        Key::new("network_zone").field("network").replaces(),
        Key::new("network").field("network").decided("network", reattach),
        // It comes before the services and targets that a larger type makes room for.
        Key::new("load_balancer_type").updates("type").reset(Reset::To("\"lb11\"")),
        Key::new("algorithm").updates("algorithm").reset(Reset::Omit),
        Key::new("services")
            .field("listeners")
            .updates("services")
            .list(List::Keyed("listen_port")),
        Key::new("targets").field("targets").updates("targets").list(List::Set),
    ])
    .attributes(&[
        Attribute::new("address", Sample::Ip).changes_with(&["network"]),
        Attribute::new("ipv6", Sample::Json("\"2001:db8::1\"")),
    ])
    .identity(&["name"])
    .settle(SETTLE);

impl Supports<LoadBalancer> for Hetzner {
    type CustomConfig = HetznerLoadBalancerCustomConfig;

    fn lower(&self, balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Result<()> {
        check(balancer, parts);
        // A region that Hetzner lacks is the network's error.
        let Ok(place) = Place::of(balancer.network.region()) else { return Ok(()) };
        let is_placed =
            place.named_location().is_some() || parts.custom_config().get("location").is_some();
        let body = value!({
            "name": free_name(parts),
            "labels": labels::declared(parts),
            "load_balancer_type": "lb11",
            "location": place.named_location(),
            "network_zone": (!is_placed).then(|| place.network_zone()),
            "network": number(&balancer.network),
            "public_interface": balancer.public,
            "services": services::lower(balancer, parts),
            "targets": balancer.targets.iter().map(|vm| target(number(vm))).collect::<Value>(),
        });
        let main = parts.main(Part::new(&BALANCER, body));
        for name in ["address"].into_iter().chain(balancer.public.then_some("ipv6")) {
            parts.output(name, main.attribute(name));
        }
        Ok(())
    }
}

fn check(balancer: &LoadBalancer, parts: &mut Parts<'_>) {
    refuse(
        parts,
        !balancer.security_groups.is_empty(),
        "security_groups",
        "remove them: its firewalls apply to servers only, and a balancer serves just its listeners",
    );
}

fn target(server: Value) -> Value {
    value!({ "type": "server", "server": { "id": server }, "use_private_ip": true })
}

pub(super) struct Balancers;

#[derive(Deserialize)]
struct Balancer {
    load_balancer_type: BalancerType,
    location: Location,
    public_net: PublicNet,
    private_net: Vec<PrivateNet>,
    targets: Vec<Backend>,
}

#[derive(Deserialize)]
struct Location {
    name: String,
    network_zone: String,
}

#[derive(Deserialize)]
struct PublicNet {
    enabled: bool,
    ipv4: Address,
    ipv6: Address,
}

#[derive(Deserialize)]
struct Address {
    ip: Option<String>,
}

#[derive(Deserialize)]
struct Backend {
    server: Option<Id>,
    use_private_ip: Option<bool>,
}

#[async_trait]
impl Rest<Hcloud> for Balancers {
    fn kind(&self) -> &'static Kind {
        &BALANCER
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("load_balancer", "load_balancers")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("load_balancers"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let Balancer { load_balancer_type, location, public_net, private_net, targets } =
            decode(item)?;
        let is_full = targets.len() >= load_balancer_type.max_targets;
        let private = private_net.into_iter().next();
        // Targets by label or by address are not Kyku's.
        let servers = targets.into_iter().filter_map(|Backend { server, use_private_ip }| {
            Some(json!({ "type": "server", "server": { "id": server?.id }, "use_private_ip": use_private_ip }))
        });
        let reshaped = json!({
            "load_balancer_type": load_balancer_type.name,
            "location": location.name,
            "network_zone": location.network_zone,
            "network": private.as_ref().map(|net| net.network),
            "public_interface": public_net.enabled,
            "targets": servers.collect::<Json>(),
        });
        let address =
            if public_net.enabled { public_net.ipv4.ip } else { private.map(|net| net.ip) };
        let mut object = observed(item, reshaped)?.facts(json!({ IS_FULL: is_full }));
        for (name, address) in [("address", address), ("ipv6", public_net.ipv6.ip)] {
            object.attributes.extend(address.map(|address| (name.to_owned(), address.into())));
        }
        Ok(object)
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    fn create_body(&self, cloud: &Hcloud, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = create.body.clone();
        let services = items(create.config, "services").iter().map(services::complete);
        set(&mut body, "services", services.collect());
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    async fn check(&self, cloud: &Hcloud, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_balancer(cloud, proposal).await)
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let (path, declared) = (self.path(cloud, &update.target)?, update.target.config);
        let calls = match update.route {
            SETTINGS => return cloud.put_settings(path, update).await,
            "network" => {
                vec![(path.join("actions/attach_to_network"), pick(declared, &["network"]))]
            }
            "type" => type_calls(cloud, &path, update).await?,
            "algorithm" => {
                let algorithm =
                    text(declared, "algorithm.type").unwrap_or_else(|_| "round_robin".into());
                vec![(path.join("actions/change_algorithm"), json!({ "type": algorithm }))]
            }
            "services" => services::calls(&path, update),
            "targets" => target_calls(&path, update),
            _ => return Err(unknown_route(update)),
        };
        cloud.act_in_turn(calls).await
    }
}

/// A type that has no room for what the balancer holds is refused, so what is leaving goes first.
async fn type_calls(cloud: &Hcloud, balancer: &Path, update: &Update<'_>) -> ApiResult<Vec<Call>> {
    let (declared, observed) = (update.target.config, &update.observed.config);
    let name = text(declared, "load_balancer_type")?;
    let new = offers::balancer_type(cloud, &name).await.map_err(Unfit::into_error)?;
    let mut calls = Vec::new();
    if items(observed, "services").len() > new.max_services {
        calls.extend(services::deletes(balancer, update));
    }
    let present = items(observed, "targets");
    let leaving = missing(present, items(declared, "targets"));
    let excess = present.len().saturating_sub(new.max_targets);
    calls.extend(leaving.take(excess).map(|old| remove_target(balancer, old)));
    calls.push((
        balancer.clone().join("actions/change_type"),
        json!({ "load_balancer_type": name }),
    ));
    Ok(calls)
}

/// New targets join before old ones leave, so that something always serves. One leaves first only
/// to make room, or if its server is a target in the wrong way.
fn target_calls(balancer: &Path, update: &Update<'_>) -> Vec<Call> {
    let (wanted, present) =
        (items(update.target.config, "targets"), items(&update.observed.config, "targets"));
    let is_full = update.observed.facts.get(IS_FULL) == Some(&Json::Bool(true));
    let returns = |old: &Json| wanted.iter().any(|new| new.get("server") == old.get("server"));
    let (first, last): (Vec<_>, Vec<_>) =
        missing(present, wanted).partition(|old| is_full || returns(old));
    let remove = |old| remove_target(balancer, old);
    let adds = missing(wanted, present)
        .map(|new| (balancer.clone().join("actions/add_target"), new.clone()));
    first.into_iter().map(remove).chain(adds).chain(last.into_iter().map(remove)).collect()
}

fn remove_target(balancer: &Path, target: &Json) -> Call {
    (balancer.clone().join("actions/remove_target"), pick(target, &["type", "server"]))
}

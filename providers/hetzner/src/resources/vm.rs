//! `Vm`: a server.

use kyku::provider::{
    ApiError, ApiResult, Attribute, Change, Checked, Create, Created, Failure, Health, Key, Kind,
    List, Object, Part, Parts, Proposal, Read, Reset, Sample, Sent, Step, Stopping, Update,
    Verdict, async_trait, decide, placement,
};
use kyku::resources::{Vm, Vpc};
use kyku::{Error, Json, Ref, Result, Supports, Text, Value, value};
use kyku_http::rest::{
    Cloud, Envelope, Rest, checked, is_among, items, missing, plain, reshaped, set, text,
    unknown_route,
};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{
    Id, LABELS, NAME, NUMBER, Named, SETTINGS, SETTLE, attachment, name, number, observed,
    placement_group, reattach, refuse, security_group, ssh_key,
};
use crate::api::{Call, Hcloud};
use crate::catalog::{self, Place};
use crate::{Hetzner, HetznerVmCustomConfig, labels, offers};

const STARTS: &str = "Hetzner starts the server afterwards";
const PERMANENT: &str = "permanent: the disk grows too, so it can never be made smaller";
const MOST_FIREWALLS: usize = 5;
const MOST_USER_DATA: usize = 32 * 1024;

pub(super) static SERVER: Kind = Kind::new("server")
    .keys(&[
        NAME,
        LABELS,
        Key::new("location").field("zone").replaces(),
        Key::new("image").field("image").replaces().read(Read::IfPresent).satisfied_by(same_image),
        Key::new("user_data").field("user_data").replaces().read(Read::Never),
        // Keys are compared by fingerprint, so that one that was made again replaces no server.
        Key::new("ssh_keys").field("ssh_keys").replaces().read(Read::Never).list(List::Set),
        Key::new("ssh_key_ids").local().list(List::Set),
        Key::new("public_net.enable_ipv4").field("public").replaces(),
        Key::new("networks").field("network").decided("network", reattach).satisfied_by(is_among),
        // A create cannot choose the address, so a server that has one joins its network afterwards.
        Key::new("private_ip")
            .field("private_ip")
            .decided("network", readdress)
            .sent(Sent::AfterCreate)
            .reset(Reset::Impossible),
        // With no public address either, it can start only then.
        Key::new("start").updates("boot").sent(Sent::AfterCreate).read(Read::Never),
        Key::new("backups")
            .field("backups")
            .updates("backups")
            .sent(Sent::AfterCreate)
            .reset(Reset::To("false"))
            .note("turning them off deletes the backups that exist"),
        Key::new("placement_group").field("placement_group").decided("placement", regroup),
        Stopping::ALLOW_STOP,
        // A label selector can apply further firewalls, which no call on the server takes off.
        Key::new("firewalls")
            .field("security_groups")
            .updates("firewalls")
            .list(List::Keyed("firewall")),
        Key::new("server_type")
            .field("instance_type")
            .decided("resize", resize)
            .note("a running server is replaced, unless it has `allow_stop`"),
        Key::new("upgrade_disk").local().note("with it, a resize grows the disk too, for good"),
        Key::new("automount")
            .local()
            .note("it applies to the volumes that are attached from then on"),
        Key::new("start_after_create").local().sent(Sent::OnCreate),
    ])
    .attributes(&[
        NUMBER,
        Attribute::new("public_ip", Sample::Ip),
        Attribute::new("public_ipv6", Sample::Json("\"2001:db8::1\"")),
        Attribute::new("private_ip", Sample::Ip).changes_with(&["networks"]),
    ])
    .identity(&["name"])
    .stops_for(&["resize", "placement"], is_off)
    .settle(SETTLE);

impl Supports<Vm> for Hetzner {
    type CustomConfig = HetznerVmCustomConfig;

    fn lower(&self, vm: &Vm, parts: &mut Parts<'_>) -> Result<()> {
        check(vm, parts);
        // A region that Hetzner lacks is the network's error.
        let Ok(place) = Place::of(vm.network.region()) else { return Ok(()) };
        let stays_off =
            matches!(parts.custom_config().get("start_after_create"), Some(Value::Bool(false)));
        let firewalls =
            vm.security_groups.iter().map(|group| value!({ "firewall": number(group) }));
        let body = value!({
            "name": name(parts, labels::is_host_name, "use a host name: letters, digits, `-` and `.`"),
            "labels": labels::declared(parts),
            "location": place.location(vm.zone())?,
            "server_type": place.size(&vm.instance_type)?,
            "image": catalog::image(&vm.image)?,
            "networks": [number(&vm.network)],
            "firewalls": firewalls.collect::<Value>(),
            "ssh_keys": vm.ssh_keys.iter().map(|key| key.output("fingerprint")).collect::<Value>(),
            "ssh_key_ids": vm.ssh_keys.iter().map(Ref::provider_id).collect::<Value>(),
            "user_data": vm.user_data,
            "public_net": { "enable_ipv4": vm.public, "enable_ipv6": vm.public, "ipv4": vm.public_ip.as_ref().map(number) },
            "private_ip": vm.private_ip,
            "start": (vm.private_ip.is_some() && !vm.public && !stays_off).then_some(true),
            "backups": vm.backups.then_some(true),
            "placement_group": placement_group::lower(vm, parts),
            "allow_stop": vm.allow_stop.then_some(true),
        });
        let server = parts.main(Part::new(&SERVER, body));
        for volume in &vm.volumes {
            attachment::lower(volume, server.attribute(NUMBER.name), parts);
        }
        let public = vm.public.then_some(["public_ip", "public_ipv6"]).into_iter().flatten();
        for name in [NUMBER.name, "private_ip"].into_iter().chain(public) {
            parts.output(name, server.attribute(name));
        }
        Ok(())
    }
}

fn check(vm: &Vm, parts: &mut Parts<'_>) {
    refuse(
        parts,
        vm.disk_gb.is_some(),
        "disk_gb",
        "remove it: the size sets the disk; add a `Volume` for more",
    );
    refuse(parts, vm.identity.is_some(), "identity", "remove it: a Hetzner server has no identity");
    let ipv6 = parts.custom_config().get("public_net").and_then(|net| net.get("enable_ipv6"));
    refuse(
        parts,
        !vm.security_groups.is_empty()
            && !vm.public
            && matches!(ipv6, None | Some(Value::Bool(false))),
        "security_groups",
        "remove them: its firewalls filter the public interface only, and this server has none",
    );
    if vm.security_groups.len() > MOST_FIREWALLS {
        let message = format!("a Hetzner server takes at most {MOST_FIREWALLS} security groups");
        parts.error(Error::new(message).help("merge some of them"));
    }
    if vm.user_data.as_ref().and_then(Text::as_str).is_some_and(|text| text.len() > MOST_USER_DATA)
    {
        let error = Error::new("`user_data` is over Hetzner's limit of 32 KiB");
        parts.error(error.help("shorten it, or have it fetch the rest"));
    }
    let location =
        |network: &Ref<Vpc>| Place::of(network.region()).ok()?.location_name(vm.zone()).ok();
    placement::check_volumes(vm, location, parts);
    placement::check_public_ip(
        vm,
        |network, zone| Place::of(network.region()).ok()?.location_name(zone).ok(),
        parts,
    );
    refuse(
        parts,
        vm.subnet.is_some(),
        "subnet",
        "remove it: `private_ip` says where in the network it is",
    );
}

/// A system image that was declared by its id is read back by its name.
fn same_image(declared: &Json, observed: &Json) -> bool {
    let is_id = |image: &Json| image.as_str().is_some_and(|text| text.parse::<u64>().is_ok());
    is_id(declared) && !is_id(observed)
}

fn resize(change: &Change<'_>) -> Verdict {
    let is_arm = |size: Option<&Json>| Some(size?.as_str()?.starts_with("cax"));
    if is_arm(change.old).zip(is_arm(change.new)).is_some_and(|(old, new)| old != new) {
        Verdict::Replace("a server cannot change its architecture; its disk is lost".to_owned())
    } else if upgrades_disk(change.config) {
        match decide::if_stopped(change, is_off(change.observed), STARTS) {
            Verdict::UpdateNoting(note) => Verdict::UpdateNoting(format!("{PERMANENT}; {note}")),
            other => other,
        }
    } else {
        decide::if_stopped(change, is_off(change.observed), STARTS)
    }
}

fn is_off(server: &Object) -> bool {
    server.facts.get("status").is_some_and(|status| status == "off")
}

fn regroup(change: &Change<'_>) -> Verdict {
    decide::if_stopped(change, is_off(change.observed), "the server stays off")
}

/// A server that was cut off from its network gets its address again.
fn readdress(change: &Change<'_>) -> Verdict {
    match change.old {
        Some(old @ Json::String(_)) if Some(old) != change.new => {
            Verdict::Replace("a server keeps the private address that it was made with".to_owned())
        }
        _ => Verdict::Update,
    }
}

/// A read that comes before a create leaves no doubt about that create.
fn nothing_made(failed: ApiError) -> ApiError {
    if failed.failure == Failure::OutcomeUnknown {
        failed.meaning(Failure::Unreachable)
    } else {
        failed
    }
}

fn upgrades_disk(config: &Json) -> bool {
    config.get("upgrade_disk") == Some(&Json::Bool(true))
}

pub(super) struct Servers;

#[derive(Deserialize)]
struct Server {
    status: String,
    location: Named,
    server_type: Named,
    image: Option<Image>,
    placement_group: Option<Id>,
    backup_window: Option<String>,
    public_net: PublicNet,
    private_net: Vec<PrivateNet>,
}

#[derive(Deserialize)]
struct Image {
    id: u64,
    name: Option<String>,
}

#[derive(Deserialize)]
struct PublicNet {
    ipv4: Option<PrimaryIp>,
    ipv6: Option<PrimaryIp>,
    #[serde(default)]
    firewalls: Vec<Id>,
}

#[derive(Deserialize)]
struct PrimaryIp {
    id: Option<u64>,
    ip: String,
}

#[derive(Deserialize)]
pub(super) struct PrivateNet {
    pub network: u64,
    pub ip: String,
}

#[async_trait]
impl Rest<Hcloud> for Servers {
    fn kind(&self) -> &'static Kind {
        &SERVER
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("server", "servers")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("servers"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let server: Server = decode(item)?;
        let PublicNet { ipv4, ipv6, firewalls } = server.public_net;
        let changes = json!({
            "location": server.location.name,
            "server_type": server.server_type.name,
            "image": server.image.map(|image| image.name.unwrap_or_else(|| image.id.to_string())),
            "placement_group": server.placement_group.map(|group| group.id),
            "backups": server.backup_window.is_some(),
            "private_ip": server.private_net.first().map(|net| &net.ip),
            "networks": server.private_net.iter().map(|net| net.network).collect::<Json>(),
            "firewalls": firewalls.iter().map(|it| json!({ "firewall": it.id })).collect::<Json>(),
            "public_net": {
                "enable_ipv4": ipv4.is_some(),
                "enable_ipv6": ipv6.is_some(),
                "ipv4": ipv4.as_ref().and_then(|address| address.id),
                "ipv6": ipv6.as_ref().and_then(|address| address.id),
            },
        });
        let health = match server.status.as_str() {
            "running" | "off" => Health::Ready,
            other => Health::Pending(other.to_owned()),
        };
        let mut object = observed(item, changes)?;
        let addresses = [
            ("public_ip", ipv4.map(|address| address.ip)),
            // It has a /64, and Hetzner's images take the first address of that.
            ("public_ipv6", ipv6.map(|range| range.ip.replace("::/64", "::1"))),
            ("private_ip", server.private_net.into_iter().next().map(|net| net.ip)),
        ];
        for (name, address) in addresses {
            object.attributes.extend(address.map(|address| (name.to_owned(), address.into())));
        }
        Ok(object.health(health).facts(json!({ "status": server.status })))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    fn create_body(&self, cloud: &Hcloud, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = create.body.clone();
        if create.config.get("private_ip").is_some() {
            set(&mut body, "networks", json!([]));
        }
        if create.config.get("start").is_some() {
            set(&mut body, "start_after_create", false.into());
        }
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    async fn check(&self, cloud: &Hcloud, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_server(cloud, proposal).await)
    }

    /// Hetzner reads text in `ssh_keys` as a name, even if it is all digits.
    async fn create(&self, cloud: &Hcloud, create: &Create<'_>) -> ApiResult<Created> {
        let mut names = Vec::new();
        for id in items(create.config, "ssh_key_ids").iter().filter_map(Json::as_str) {
            names.push(ssh_key::name_of(cloud, id).await.map_err(nothing_made)?);
        }
        let mut body = create.body.clone();
        set(&mut body, "ssh_keys", names.into());
        plain::create(self, cloud, &Create::new(create.kind, create.config, &body, create.mark))
            .await
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let (path, declared) = (self.path(cloud, &update.target)?, update.target.config);
        match update.route {
            SETTINGS => cloud.put_settings(path, update).await,
            "network" => {
                let network = items(declared, "networks").first();
                if network.is_some_and(|it| items(&update.observed.config, "networks").contains(it))
                {
                    return Ok(Step::Settling);
                }
                let body = reshaped(
                    &json!({ "network": network }),
                    json!({ "ip": declared.get("private_ip") }),
                );
                cloud.act(path.join("actions/attach_to_network"), body).await
            }
            Stopping::STOP => cloud.trigger(path.join("actions/shutdown")).await,
            "boot" if !is_off(update.observed) => Ok(Step::Settling),
            "boot" | Stopping::START => cloud.trigger(path.join("actions/poweron")).await,
            "backups" if declared.get("backups") == Some(&Json::Bool(true)) => {
                cloud.trigger(path.join("actions/enable_backup")).await
            }
            "backups" => cloud.trigger(path.join("actions/disable_backup")).await,
            "placement" => placement_group::move_server(cloud, path, update).await,
            "firewalls" => cloud.act_in_turn(firewall_calls(update)?).await,
            "resize" => {
                let size = text(declared, "server_type")?;
                let body = json!({ "server_type": size, "upgrade_disk": upgrades_disk(declared) });
                cloud.act(path.join("actions/change_type"), body).await
            }
            _ => Err(unknown_route(update)),
        }
    }
}

/// A server with no firewall is open, so new ones go on before old ones come off, if there is room.
fn firewall_calls(update: &Update<'_>) -> ApiResult<Vec<Call>> {
    let [wanted, previous, present] =
        [update.target.config, update.previous, &update.observed.config]
            .map(|config| items(config, "firewalls"));
    let server = json!({ "type": "server", "server": { "id": update.observed.attributes.get(NUMBER.name) } });
    let call = |make: fn(Path, &Json) -> Call, firewall| {
        Ok(make(Path::new("firewalls").segment(text(firewall, "firewall")?), &server))
    };
    let applies = missing(wanted, present).map(|firewall| call(security_group::apply, firewall));
    let dropped = missing(previous, wanted).filter(|firewall| present.contains(firewall));
    let removes = dropped.map(|firewall| call(security_group::remove, firewall));
    if present.len() < MOST_FIREWALLS {
        applies.chain(removes).collect()
    } else {
        removes.chain(applies).collect()
    }
}

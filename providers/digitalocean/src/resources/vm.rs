//! `Vm`: a Droplet.

use kyku::provider::{
    ApiError, ApiResult, Attribute, Change, Checked, Create, Created, Health, Key, Kind, List,
    Listing, Mark, Object, Page, Part, Parts, Proposal, Read, Reset, Sample, Search, Sent, Step,
    Stopping, Target, Update, Verdict, async_trait, decide, placement,
};
use kyku::resources::Vm;
use kyku::{Error, Json, Ref, Result, Supports, Text, Value, value};
use kyku_http::rest::{Envelope, Rest, checked, is_among, plain, reshaped, text, unknown_route};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{
    REGION, SETTLE_LONG, attachment, host_name, public_ip, refuse, refuse_zone, region, told,
};
use crate::api::Ocean;
use crate::catalog::{IMAGES, REGIONS, SIZES};
use crate::tags::{self, Retag, TAGS};
use crate::{Digitalocean, DigitaloceanVmCustomConfig, offers};

const MOST_USER_DATA: usize = 64 * 1024;
const PERMANENT: &str = "permanent: the disk grows, and can never be made smaller";

pub(super) static DROPLET: Kind = Kind::new("droplet")
    .keys(&[
        Key::new("name").field("name").updates("rename"),
        TAGS,
        Key::new("security_groups")
            .field("security_groups")
            .updates(tags::ROUTE)
            .sent(Sent::Never)
            .satisfied_by(is_among)
            .list(List::Set),
        REGION,
        Key::new("vpc_uuid").field("network").replaces(),
        Key::new("image")
            .field("image")
            .replaces()
            .read(Read::IfPresent)
            .satisfied_by(is_spelt_otherwise),
        Key::new("public_networking").field("public").replaces().read(Read::IfPresent),
        Key::new("user_data").field("user_data").replaces().read(Read::Never),
        Key::new("ssh_keys").field("ssh_keys").replaces().read(Read::Never).list(List::Set),
        Key::new("size")
            .field("instance_type")
            .decided("resize", resize)
            .note("a running Droplet is replaced, unless it has `allow_stop`"),
        Stopping::ALLOW_STOP,
        Key::new("resize.disk")
            .decided("resize", resize)
            .one_way()
            .sent(Sent::Never)
            .satisfied_by(|grows, _| *grows == false)
            .note("it gives the Droplet the whole disk of its size, for good, and needs it off"),
        Key::new("ipv6")
            .decided("ipv6", decide::one_way_on)
            .one_way()
            .note("the guest must then be set up for IPv6"),
        Key::new("backups").field("backups").updates("backups").reset(Reset::To("false")),
        Key::new("backup_policy").updates("backups").read(Read::Never),
        Key::new("with_droplet_agent").read(Read::Never),
        // Droplets with a GPU have a list of their own.
        Key::new("gpu").local(),
    ])
    .attributes(&[
        Attribute::new("number", Sample::Number),
        Attribute::new("public_ip", Sample::Ip),
        Attribute::new("private_ip", Sample::Ip),
    ])
    .scope(&["gpu"])
    .stops_for(&["resize"], is_off)
    .settle(SETTLE_LONG);

impl Supports<Vm> for Digitalocean {
    type CustomConfig = DigitaloceanVmCustomConfig;

    fn lower(&self, vm: &Vm, parts: &mut Parts<'_>) -> Result<()> {
        refuse_zone(parts, &vm.network, vm.zone());
        placement::check_public_ip(vm, |network, _| REGIONS.resolve(network.region()).ok(), parts);
        refuse(
            parts,
            vm.private_ip.is_some(),
            "private_ip",
            "remove it: DigitalOcean's API always picks the address",
        );
        refuse(parts, vm.subnet.is_some(), "subnet", "remove it: a VPC has no subnets");
        refuse(
            parts,
            vm.placement_group.is_some(),
            "placement_group",
            "remove it: Droplets have no such groups",
        );
        placement::check_volumes(vm, |network| REGIONS.resolve(network.region()).ok(), parts);
        refuse(
            parts,
            vm.disk_gb.is_some(),
            "disk_gb",
            "remove it: the size sets the disk; add a `Volume` for more",
        );
        refuse(parts, vm.identity.is_some(), "identity", "remove it: a Droplet has no identity");
        let is_long = vm
            .user_data
            .as_ref()
            .and_then(Text::as_str)
            .is_some_and(|text| text.len() > MOST_USER_DATA);
        refuse(parts, is_long, "user_data", "shorten it to 64 KiB, or have it fetch the rest");
        let body = value!({
            "name": host_name(parts, 1),
            "tags": tags::declared(parts),
            "region": region(&vm.network),
            "vpc_uuid": vm.network.provider_id(),
            "size": SIZES.pinned(&vm.instance_type)?,
            "image": IMAGES.pinned(&vm.image)?,
            "public_networking": vm.public,
            "security_groups": vm.security_groups.iter().map(|group| group.output("tag")).collect::<Value>(),
            "ssh_keys": vm.ssh_keys.iter().map(|key| key.output("fingerprint")).collect::<Value>(),
            "user_data": vm.user_data,
            "backups": vm.backups.then_some(true),
            "allow_stop": vm.allow_stop.then_some(true),
            "gpu": SIZES.resolve(&vm.instance_type)?.starts_with("gpu-").then_some(true),
        });
        // It boots only once its firewalls stand.
        let needed = vm
            .security_groups
            .iter()
            .map(Ref::provider_id)
            .chain(vm.ssh_keys.iter().map(Ref::provider_id));
        let droplet = parts.main(Part::new(&DROPLET, body).after(needed.collect::<Value>()));
        for volume in &vm.volumes {
            attachment::lower(volume, droplet.attribute("number"), parts);
        }
        for name in ["number", "private_ip"].into_iter().chain(vm.public.then_some("public_ip")) {
            parts.output(name, droplet.attribute(name));
        }
        if let Some(address) = &vm.public_ip {
            public_ip::assign(address, droplet.attribute("number"), parts);
            parts.output("public_ip", address.output("address"));
        }
        Ok(())
    }
}

/// An image loses its slug when a newer one takes it, and one that was declared by id may have one.
fn is_spelt_otherwise(declared: &Json, observed: &Json) -> bool {
    let is_id = |image: &Json| image.as_str().is_some_and(|text| text.parse::<u64>().is_ok());
    is_id(declared) != is_id(observed)
}

fn is_off(droplet: &Object) -> bool {
    droplet.facts.get("status").is_some_and(|status| status == "off")
}

fn grows_disk(config: &Json) -> bool {
    config.pointer("/resize/disk") == Some(&Json::Bool(true))
}

/// DigitalOcean would power a running Droplet off to resize it, so Kyku never asks it to.
fn still_running() -> Error {
    Error::new("a resize needs the Droplet off, and it is running")
        .help("set `allow_stop: true`, or power it off yourself")
}

fn resize(change: &Change<'_>) -> Verdict {
    let verdict = decide::if_stopped(change, is_off(change.observed), "the Droplet stays off");
    match verdict {
        _ if !grows_disk(change.config) => verdict,
        Verdict::UpdateNoting(note) => Verdict::UpdateNoting(format!("{PERMANENT}; {note}")),
        _ => Verdict::Refuse(still_running()),
    }
}

pub(super) struct Droplets;

#[derive(Deserialize)]
struct Droplet {
    id: u64,
    status: String,
    locked: bool,
    features: Vec<String>,
    disk: u64,
    size: Size,
    size_slug: String,
    networks: Networks,
}

#[derive(Deserialize)]
struct Size {
    disk: u64,
}

#[derive(Deserialize)]
struct Networks {
    #[serde(default)]
    v4: Vec<Address>,
}

#[derive(Deserialize)]
struct Address {
    #[serde(rename = "type")]
    side: String,
    ip_address: String,
}

#[async_trait]
impl Rest<Ocean> for Droplets {
    fn kind(&self) -> &'static Kind {
        &DROPLET
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("droplet", "droplets")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("droplets"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let droplet: Droplet = decode(item)?;
        let has = |feature: &str| droplet.features.iter().any(|it| it == feature);
        let address = |side: &str| {
            droplet.networks.v4.iter().find(|it| it.side == side).map(|it| it.ip_address.clone())
        };
        let changes = json!({
            "region": text(item, "region.slug")?,
            "size": droplet.size_slug,
            "image": text(item, "image.slug").or_else(|_| text(item, "image.id")).ok(),
            "public_networking": address("private").map(|_| address("public").is_some()),
            "ipv6": has("ipv6"),
            "backups": has("backups"),
            "monitoring": has("monitoring"),
            "resize": { "disk": droplet.disk >= droplet.size.disk },
        });
        let mut object =
            tags::observed(droplet.id.to_string(), item, changes).attribute("number", droplet.id);
        object.config =
            reshaped(&object.config, json!({ "security_groups": tags::present(&object) }));
        told(&mut object, "public_ip", address("public"));
        told(&mut object, "private_ip", address("private"));
        Ok(object.health(match droplet.status.as_str() {
            "active" | "off" if droplet.locked => Health::Pending("locked".to_owned()),
            "active" | "off" => Health::Ready,
            other => Health::Pending(other.to_owned()),
        }))
    }

    fn create_body(&self, _: &Ocean, create: &Create<'_>) -> ApiResult<Json> {
        let tags: Json =
            tags::wanted(create.config).into_iter().chain(create.mark.tags()).collect();
        let image = text(create.config, "image")?;
        let image = image.parse::<u64>().map_or_else(|_| json!(image), Json::from);
        Ok(reshaped(create.body, json!({ "tags": tags, "image": image })))
    }

    async fn list(&self, cloud: &Ocean, listing: &Listing<'_>) -> ApiResult<Page> {
        let all = self.collection(cloud, listing.scope)?;
        let path = if listing.scope.get("gpu").is_some() {
            all.query("type", "gpus")
        } else {
            tags::of_stack(all, listing.stack)
        };
        let mut page = plain::page(self, cloud, path, listing.page).await?;
        // A cluster's nodes can inherit its tags, and are not this stack's machines.
        page.objects
            .retain(|droplet| !tags::present(droplet).iter().any(|tag| tag == "k8s:worker"));
        Ok(page)
    }

    async fn scopes(&self, _: &Ocean, _: &Search<'_>) -> ApiResult<Vec<Json>> {
        Ok(vec![json!({}), json!({ "gpu": true })])
    }

    async fn check(&self, cloud: &Ocean, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_droplet(cloud, proposal).await)
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        tags::create(self, cloud, create).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        let declared = update.target.config;
        let has_backups = |config: &Json| config.get("backups") == Some(&Json::Bool(true));
        let action = match update.route {
            tags::ROUTE => return Retag::of(update).send(cloud, "droplet", update.target.id).await,
            "rename" => json!({ "type": "rename", "name": text(declared, "name")? }),
            "resize" if !is_off(update.observed) => return Err(ApiError::from(still_running())),
            "resize" => {
                json!({ "type": "resize", "size": text(declared, "size")?, "disk": grows_disk(declared) })
            }
            Stopping::STOP => json!({ "type": "shutdown" }),
            Stopping::START => json!({ "type": "power_on" }),
            "ipv6" => json!({ "type": "enable_ipv6" }),
            "backups" => match (
                has_backups(&update.observed.config),
                has_backups(declared),
                declared.get("backup_policy"),
            ) {
                (false, true, policy) => {
                    json!({ "type": "enable_backups", "backup_policy": policy })
                }
                (true, true, Some(policy)) => {
                    json!({ "type": "change_backup_policy", "backup_policy": policy })
                }
                (true, false, _) if update.changes("backups") => {
                    json!({ "type": "disable_backups" })
                }
                _ => return Ok(Step::Settling),
            },
            _ => return Err(unknown_route(update)),
        };
        cloud.act(self.path(cloud, &update.target)?, reshaped(&action, Json::Null)).await
    }

    async fn mark(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
        mark: &Mark,
    ) -> ApiResult<Step> {
        Retag::marking(observed, mark).send(cloud, "droplet", target.id).await
    }

    async fn delete(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        tags::delete(self, cloud, target, observed).await
    }
}

//! `Vm`: an instance.

use kyku::provider::{
    ApiResult, Attribute, Change, Health, Key, Kind, List, Object, Part, Parts, Proposal, Read,
    Reset, Sample, Sent, Step, Stopping, Update, Verdict, async_trait, decide, placement,
};
use kyku::resources::Vm;
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::Method;
use kyku_http::rest::{items, pick, text};
use serde_json::json;

use super::offers::{self, Zonal};
use super::volume::{DISKS, zonal};
use super::{
    LABELS, NAME, REGION, ZONE, attachment, fact, kind, labels, name, refuse, region, self_link,
    short_name, told, unprotected, zone,
};
use crate::api::names::{last, whole};
use crate::api::patch::{applied, get, set};
use crate::api::{Carrier, Collection, Google, Insert, Quirks, again, zone_of};
use crate::catalog::{IMAGES, REGIONS, SIZES};
use crate::{Gcp, GcpVmCustomConfig};

/// The identity's roles decide, not the scopes.
const EVERY_SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

const ACCESS: &str = "networkInterfaces.0.accessConfigs";
const ADDRESS: &str = "networkInterfaces.0.accessConfigs.0.natIP";

const fn while_stopped(key: &'static str, method: &'static str) -> Key {
    Key::new(key)
        .decided(method, if_stopped)
        .note("a running machine is replaced, unless it has `allow_stop`")
}

/// Each route is the name of the instance's method.
pub(super) static INSTANCE: Kind = kind("instance")
    .keys(&[
        NAME,
        LABELS,
        REGION,
        ZONE,
        Key::new("disks").list(List::ByPosition),
        Key::new("disks.*.initializeParams").read(Read::Never),
        Key::new("disks.0.initializeParams.sourceImage")
            .field("image")
            .replaces()
            .read(Read::Never),
        Key::new("disk_gb")
            .field("disk_gb")
            .decided("resize", decide::grows_only)
            .one_way()
            .sent(Sent::Never)
            .reset(Reset::Impossible),
        Key::new("networkInterfaces").list(List::ByPosition),
        Key::new("networkInterfaces.0.subnetwork").field("network").replaces(),
        Key::new(ACCESS).field("public").decided("address", readdress).list(List::ByPosition),
        Key::new(ADDRESS).field("public_ip").updates("address"),
        Stopping::ALLOW_STOP,
        Key::new("ssh_keys")
            .field("ssh_keys")
            .replaces()
            .sent(Sent::Never)
            .read(Read::Never)
            .list(List::Set),
        Key::new("user_data").field("user_data").replaces().sent(Sent::Never).read(Read::Never),
        Key::new("tags.items").field("security_groups").updates("setTags").list(List::Set),
        Key::new("metadata.items")
            .updates("setMetadata")
            .reset(Reset::Omit)
            .read(Read::Always)
            .list(List::Keyed("key")),
        Key::new("deletionProtection").updates("setDeletionProtection").reset(Reset::To("false")),
        while_stopped("machineType", "setMachineType").field("instance_type"),
        while_stopped("serviceAccounts", "setServiceAccount").field("identity"),
        while_stopped("scheduling", "setScheduling"),
        while_stopped("minCpuPlatform", "setMinCpuPlatform"),
        while_stopped("shieldedInstanceConfig", "updateShieldedInstanceConfig"),
    ])
    .attributes(&[
        // A machine that is stopped and started gets another, unless it has a reserved one.
        Attribute::new("public_ip", Sample::Ip).changes_with(&[
            ACCESS,
            "machineType",
            "serviceAccounts",
            "scheduling",
            "minCpuPlatform",
            "shieldedInstanceConfig",
        ]),
        Attribute::new("private_ip", Sample::Ip),
    ])
    .identity(&["region", "zone", "name"])
    .stops_for(
        &[
            "setMachineType",
            "setServiceAccount",
            "setScheduling",
            "setMinCpuPlatform",
            "updateShieldedInstanceConfig",
        ],
        is_stopped,
    )
    .before_delete(|removal| unprotected(removal.observed, "deletionProtection"));

pub(super) static INSTANCES: Collection =
    Collection::zonal(&INSTANCE, "instances").marked(Carrier::Labels("labels")).quirks(&Instances);

impl Supports<Vm> for Gcp {
    type CustomConfig = GcpVmCustomConfig;

    fn lower(&self, vm: &Vm, parts: &mut Parts<'_>) -> Result<()> {
        refuse(parts, vm.disk_gb.is_some_and(|size| size < 10), "disk_gb", "use 10 or more");
        placement::check_volumes(vm, |network| REGIONS.resolve(network.region()).ok(), parts);
        placement::check_groups(&vm.network, &vm.security_groups, parts);
        placement::check_public_ip(vm, |network, _| REGIONS.resolve(network.region()).ok(), parts);
        refuse(
            parts,
            vm.subnet.is_some(),
            "subnet",
            "remove it: a machine is in its network's subnetwork",
        );
        refuse(
            parts,
            vm.placement_group.is_some(),
            "placement_group",
            "remove it, and give each machine another `zone`",
        );
        refuse(parts, vm.backups, "backups", "remove it, and give its disk a snapshot schedule");
        let reserved = vm.public_ip.as_ref().map(|it| it.output("address"));
        let lacks_cloud_init =
            vm.user_data.is_some() && IMAGES.resolve(&vm.image)?.contains("/debian-cloud/");
        let instead = "Google's Debian has no cloud-init: use Ubuntu, or a `startup-script` in `custom_config: { metadata: { items: .. } }`";
        refuse(parts, lacks_cloud_init, "user_data", instead);
        let accounts = vm
            .identity
            .iter()
            .map(|identity| value!({ "email": identity.output("email"), "scopes": [EVERY_SCOPE] }));
        let body = value!({
            "name": name(parts, 63),
            "labels": labels(parts),
            "region": region(&vm.network),
            "zone": zone(&vm.network, vm.zone(), parts),
            "allow_stop": vm.allow_stop.then_some(true),
            "machineType": SIZES.pinned(&vm.instance_type)?,
            "disks": [{ "boot": true, "autoDelete": true, "initializeParams": { "sourceImage": IMAGES.pinned(&vm.image)? } }],
            "disk_gb": vm.disk_gb,
            "networkInterfaces": [{
                "subnetwork": vm.network.output("subnetwork"),
                "accessConfigs": vm.public.then(|| value!([{ "type": "ONE_TO_ONE_NAT", "natIP": reserved }])),
                "networkIP": vm.private_ip,
            }],
            "tags": { "items": vm.security_groups.iter().map(|group| group.output("tag")).collect::<Value>() },
            "serviceAccounts": accounts.collect::<Value>(),
            "ssh_keys": vm.ssh_keys.iter().map(|key| key.output("line")).collect::<Value>(),
            "user_data": vm.user_data,
        });
        // It boots only once its firewalls, its way out and its permissions stand.
        let router =
            vm.network.declared().filter(|vpc| vpc.nat).map(|_| vm.network.output("router"));
        let rules = vm.security_groups.iter().map(|group| group.output("rules"));
        let needed: Value =
            rules.chain(router).chain(vm.identity.iter().map(|it| it.output("bindings"))).collect();
        let instance = parts.main(Part::new(&INSTANCE, body).after(needed));
        for volume in &vm.volumes {
            attachment::lower(volume, &instance, parts);
        }
        parts.output("name", short_name(&instance.id()));
        parts.output("self_link", self_link(instance.id()));
        for name in ["private_ip"].into_iter().chain(vm.public.then_some("public_ip")) {
            parts.output(name, instance.attribute(name));
        }
        if let Some(address) = reserved {
            parts.output("public_ip", address);
        }
        Ok(())
    }
}

fn is_stopped(vm: &Object) -> bool {
    fact(vm, "status") == "TERMINATED"
}

fn if_stopped(change: &Change<'_>) -> Verdict {
    decide::if_stopped(change, is_stopped(change.observed), "the machine stays stopped")
}

/// Between the two calls of [`set_address`] a machine has no access, and it must not be replaced for that.
fn readdress(change: &Change<'_>) -> Verdict {
    let is_cut_off =
        !change.observed.facts.is_null() && items(&change.observed.facts, ACCESS).is_empty();
    if is_cut_off && !items(change.config, ACCESS).is_empty() {
        return Verdict::Update;
    }
    Verdict::Replace("its public access is set when it is made".to_owned())
}

/// Google cannot edit an address in place, so the access config is deleted and added again.
async fn set_address(of: &Collection, google: &Google, update: &Update<'_>) -> ApiResult<Step> {
    let (id, declared) = (update.target.id, update.target.config);
    let path = |method| {
        of.path(id)
            .join(method)
            .query("networkInterface", fact(update.observed, "networkInterfaces.0.name"))
    };
    let Some(present) = items(&update.observed.facts, ACCESS).first() else {
        let wanted = items(declared, ACCESS).first().unwrap_or(&Json::Null);
        return of.send(google, id, Method::POST, path("addAccessConfig"), wanted).await;
    };
    let is_done = match (get(declared, ADDRESS), get(present, "natIP")) {
        (Json::Null, address) => address != get(update.previous, ADDRESS) || address.is_null(),
        (wanted, address) => wanted == address,
    };
    if is_done {
        return Ok(Step::Settling);
    }
    let path = path("deleteAccessConfig").query("accessConfig", text(present, "name")?);
    of.send(google, id, Method::POST, path, &Json::Null).await.map(again)
}

/// The user's metadata, and the entries that portable fields make.
fn metadata(config: &Json) -> Vec<Json> {
    let keys: Vec<_> = items(config, "ssh_keys").iter().filter_map(Json::as_str).collect();
    let own = [
        ("ssh-keys", keys.join("\n")),
        ("user-data", text(config, "user_data").unwrap_or_default()),
    ];
    let own = own
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(key, value)| json!({ "key": key, "value": value }));
    items(config, "metadata.items").iter().cloned().chain(own).collect()
}

/// The call replaces all metadata, so the entries that the user never declared go along.
fn updated_metadata(update: &Update<'_>) -> Json {
    let declared = items(update.target.config, "metadata.items");
    let is_ours = |entry: &Json| {
        declared
            .iter()
            .chain(items(update.previous, "metadata.items"))
            .any(|ours| ours.get("key") == entry.get("key"))
    };
    items(&update.observed.facts, "metadata.items")
        .iter()
        .filter(|entry| !is_ours(entry))
        .chain(declared)
        .cloned()
        .collect()
}

struct Instances;

#[async_trait]
impl Quirks for Instances {
    fn observe(&self, mut vm: Object) -> ApiResult<Option<Object>> {
        let (size, disk) = (
            last(fact(&vm, "machineType")).to_owned(),
            get(&vm.facts, "disks.0.diskSizeGb").clone(),
        );
        set(&mut vm.config, "machineType", size);
        set(&mut vm.config, "disk_gb", disk);
        for (name, keys) in
            [("private_ip", "networkInterfaces.0.networkIP"), ("public_ip", ADDRESS)]
        {
            let address = get(&vm.facts, keys).clone();
            told(&mut vm, name, address);
        }
        let health = match fact(&vm, "status") {
            "RUNNING" | "TERMINATED" | "SUSPENDED" => Health::Ready,
            other => Health::Pending(other.to_lowercase()),
        };
        Ok(Some(vm.health(health)))
    }

    async fn objection(
        &self,
        _: &Collection,
        google: &Google,
        proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        if let Some(size) = proposal.sends("machineType").and_then(Json::as_str) {
            let zone = zone_of(google, proposal.config).await??;
            if let Some(objection) =
                offers::in_zone(google, &zone, Zonal::MachineType, size).await?
            {
                return Ok(Some(objection));
            }
        }
        let disks = proposal.sends("disks").and_then(Json::as_array).into_iter().flatten();
        for (position, disk) in disks.enumerate() {
            let given = get(disk, "initializeParams");
            let size = if position == 0 {
                get(proposal.config, "disk_gb")
            } else {
                get(given, "diskSizeGb")
            };
            if let Some(image) = get(given, "sourceImage").as_str()
                && let Some(objection) = offers::image(google, image, whole(size)).await?
            {
                return Ok(Some(objection));
            }
            if let Some(name) = get(given, "diskType").as_str() {
                let zone = zone_of(google, proposal.config).await??;
                if let Some(objection) =
                    offers::in_zone(google, &zone, Zonal::DiskType, name).await?
                {
                    return Ok(Some(objection));
                }
            }
        }
        Ok(None)
    }

    async fn prepare(&self, _: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        let (id, config, body) = (insert.id, insert.config, &mut insert.body);
        set(body, "machineType", zonal(id, "machineTypes", &text(config, "machineType")?));
        set(body, "metadata.items", metadata(config));
        if let Ok(size) = text(config, "disk_gb") {
            set(body, "disks.0.initializeParams.diskSizeGb", size);
        }
        for index in 0..items(config, "disks").len() {
            let keys = format!("disks.{index}.initializeParams.diskType");
            if let Some(name) = get(config, &keys).as_str() {
                set(body, &keys, zonal(id, "diskTypes", name));
            }
        }
        Ok(())
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        let (id, declared, current) =
            (update.target.id, update.target.config, &update.observed.facts);
        let body = match update.route {
            "resize" => {
                let size = json!({ "sizeGb": text(declared, "disk_gb")? });
                return DISKS
                    .call(google, fact(update.observed, "disks.0.source"), "resize", &size)
                    .await;
            }
            route @ "setDeletionProtection" => {
                let path = of
                    .path(id)
                    .join(route)
                    .query("deletionProtection", *get(declared, "deletionProtection") == true);
                return of.send(google, id, Method::POST, path, &Json::Null).await;
            }
            route @ "updateShieldedInstanceConfig" => {
                return of
                    .send(
                        google,
                        id,
                        Method::PATCH,
                        of.path(id).join(route),
                        get(declared, "shieldedInstanceConfig"),
                    )
                    .await;
            }
            route @ (Stopping::STOP | Stopping::START) => {
                return of
                    .send(google, id, Method::POST, of.path(id).join(route), &Json::Null)
                    .await;
            }
            "address" => return set_address(of, google, update).await,
            "setTags" => {
                json!({ "items": items(declared, "tags.items"), "fingerprint": get(current, "tags.fingerprint") })
            }
            "setMetadata" => {
                json!({ "items": updated_metadata(update), "fingerprint": get(current, "metadata.fingerprint") })
            }
            "setMachineType" => {
                json!({ "machineType": zonal(id, "machineTypes", &text(declared, "machineType")?) })
            }
            "setServiceAccount" => {
                items(declared, "serviceAccounts").first().cloned().unwrap_or(json!({}))
            }
            "setScheduling" => applied(get(current, "scheduling"), get(declared, "scheduling")),
            "setMinCpuPlatform" => pick(declared, &["minCpuPlatform"]),
            _ => return of.patch(google, update).await,
        };
        of.call(google, id, update.route, &body).await
    }
}

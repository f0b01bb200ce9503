//! Instances, with their disks and network interfaces.

use serde_json::{Value, json};

use super::collection::{self, change, fill, insert};
use super::links::{self, Place, is_near, key_of, link_to, resolve};
use super::{Kind, Labels, catalog, networks};
use crate::fake::cloud::{Answer, Call, Handler, ensure};
use crate::fake::gcp::common::{
    check_fingerprint, error, fetch, fresh_tag, invalid, is_name, require, short_name,
};
use crate::fake::json::Json;
use crate::fake::values::public_ipv4;
use crate::fake::world::World;

pub(super) const KINDS: &[Kind] = &[Kind {
    fingerprinted: true,
    labels: Labels::FromCreate,
    complete,
    ..Kind::new("instances", "instance")
}];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("instances.")? {
        "insert" => |world, call| insert(world, call, json!({ "status": "RUNNING" })),
        "start" => |world, call| power(world, call, true),
        "stop" => |world, call| power(world, call, false),
        "update" => update,
        "setTags" => |world, call| set_fingerprinted(world, call, "tags"),
        "setMetadata" => |world, call| set_fingerprinted(world, call, "metadata"),
        "setDeletionProtection" => set_deletion_protection,
        "attachDisk" => attach_disk,
        "detachDisk" => detach_disk,
        "addAccessConfig" => add_access_config,
        "deleteAccessConfig" => delete_access_config,
        "setDiskAutoDelete" => set_auto_delete,
        "setMachineType" | "setMinCpuPlatform" => {
            |w, call| set_while_stopped(w, call, call.body.clone())
        }
        "setScheduling" => |w, call| set_while_stopped(w, call, json!({ "scheduling": call.body })),
        "updateShieldedInstanceConfig" => {
            |w, call| set_while_stopped(w, call, json!({ "shieldedInstanceConfig": call.body }))
        }
        "setServiceAccount" => |world, call| {
            let accounts = Vec::from_iter(call.body["email"].is_string().then_some(&call.body));
            set_while_stopped(world, call, json!({ "serviceAccounts": accounts }))
        },
        _ => return None,
    })
}

/// An attached disk shows the size that it has now.
pub(super) fn derive(world: &World, instance: &mut Value) {
    for entry in instance["disks"].items_mut() {
        if let Some(disk) = world.get("disks", key_of(entry["source"].text())) {
            entry["diskSizeGb"] = disk["sizeGb"].clone();
        }
    }
}

/// Stops the instance with this id or name.
pub(in crate::fake::gcp) fn power_off(world: &mut World, id: &str) -> Option<()> {
    let instance = world
        .get("instances", key_of(id))
        .or_else(|| world.find("instances", "name", &json!(id)))?;
    let (key, mut instance) = (key_of(instance["selfLink"].text()), instance.clone());
    stop(world, &mut instance);
    world.edit("instances", key, |stored| *stored = instance)
}

/// Deletes the disks that go with a deleted instance, and takes it out of its groups.
pub(in crate::fake::gcp) fn release(world: &mut World, instance: &Value) {
    for disk in instance["disks"].items().iter().filter(|disk| disk["autoDelete"] == true) {
        world.remove("disks", key_of(disk["source"].text()));
    }
    let groups =
        world.noting("members", &instance["selfLink"]).into_iter().map(|(_, id)| id.to_owned());
    for group in groups.collect::<Vec<_>>() {
        let members = world.note("instanceGroups", &group, "members").items().iter();
        let others = members.filter(|member| **member != instance["selfLink"]).cloned().collect();
        world.set_note("instanceGroups", &group, "members", others);
    }
}

fn complete(world: &mut World, place: &Place, instance: &mut Value) -> Answer<()> {
    let defaults = json!({
        "canIpForward": false, "deletionProtection": false, "startRestricted": false, "cpuPlatform": "Unknown CPU Platform",
        "scheduling": { "onHostMaintenance": "MIGRATE", "automaticRestart": true, "preemptible": false, "provisioningModel": "STANDARD" },
        "shieldedInstanceConfig": { "enableSecureBoot": false, "enableVtpm": true, "enableIntegrityMonitoring": true },
    });
    fill(instance, defaults);
    instance.merge(&json!({
        "status": "PROVISIONING",
        "tags": { "fingerprint": fresh_tag(world) },
        "metadata": { "kind": "compute#metadata", "fingerprint": fresh_tag(world) },
    }));
    check_settings(world, place, instance)?;

    let disks = instance["disks"].take();
    require(disks[0]["boot"] == true, "The first disk must be the boot disk")?;
    for disk in disks.items() {
        add_disk(world, place, instance, disk.clone())?;
    }
    require(
        !instance["networkInterfaces"].items().is_empty(),
        "At least one network interface is required",
    )?;
    for (index, interface) in instance["networkInterfaces"].items_mut().iter_mut().enumerate() {
        fill(
            interface,
            json!({ "kind": "compute#networkInterface", "name": format!("nic{index}"), "stackType": "IPV4_ONLY" }),
        );
        connect(world, place, interface)?;
    }
    access_configs(instance).try_for_each(|config| check_reserved(world, config))?;
    assign_public_addresses(world, instance);
    Ok(())
}

/// The address that an access config asks for must be reserved, and free.
fn check_reserved(world: &World, config: &Value) -> Answer<()> {
    let Some(address) = config.get("natIP") else { return Ok(()) };
    require(
        world.find("addresses", "address", address).is_some(),
        "The external IP address was not found",
    )?;
    require(holders(world, address).next().is_none(), "External IP address is already in-use.")
}

/// The instances that have this public address.
pub(super) fn holders<'a>(world: &'a World, address: &'a Value) -> impl Iterator<Item = &'a Value> {
    let has_it =
        move |it: &&Value| it["networkInterfaces"][0]["accessConfigs"][0]["natIP"] == *address;
    world.all("instances").filter(has_it)
}

fn add_access_config(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, _, instance, request| {
        require(
            access_configs(instance).next().is_none(),
            "At most one access config is supported",
        )?;
        check_reserved(world, request)?;
        instance["networkInterfaces"][0]["accessConfigs"] = json!([request]);
        assign_public_addresses(world, instance);
        Ok(())
    })
}

fn delete_access_config(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, instance, _| {
        let configs = instance["networkInterfaces"][0].unset("accessConfigs");
        require(configs[0]["name"].as_str() == call.query("accessConfig"), "No such access config")
    })
}

fn check_settings(world: &World, place: &Place, instance: &mut Value) -> Answer<()> {
    let machine_type = &instance["machineType"];
    let known =
        place.holds(machine_type) && catalog::is_machine_type(short_name(machine_type.text()));
    require(known, &format!("Invalid value for field 'machineType': {machine_type}"))?;
    instance["machineType"] = link_to(machine_type.text());
    require(
        instance["tags"]["items"].items().iter().all(|tag| is_name(tag.text(), 63)),
        "Invalid network tag",
    )?;
    let entries = instance["metadata"]["items"].items();
    let distinct = entries
        .iter()
        .all(|entry| entries.iter().filter(|other| other["key"] == entry["key"]).count() == 1);
    require(distinct, "Metadata has duplicate keys")?;
    instance["serviceAccounts"].items().iter().map(|account| account["email"].text()).try_for_each(
        |email| {
            let built_in = email == "default" || email.ends_with("@developer.gserviceaccount.com");
            require(
                built_in || world.get("serviceAccounts", email).is_some(),
                &format!("The service account '{email}' was not found"),
            )
        },
    )
}

/// Attaches an existing disk, or one made from `initializeParams`, which do not read back.
fn add_disk(
    world: &mut World,
    place: &Place,
    instance: &mut Value,
    mut entry: Value,
) -> Answer<()> {
    let index = instance["disks"]
        .items()
        .iter()
        .map(|disk| disk["index"].number() + 1)
        .max()
        .unwrap_or_default();
    let params = entry.unset("initializeParams");
    if params.is_object() {
        let default_name =
            if index == 0 { place.name.clone() } else { format!("{}-{index}", place.name) };
        let name = params["diskName"].or(default_name);
        let mut disk = json!({ "name": name, "sizeGb": params["diskSizeGb"], "type": params["diskType"], "status": "READY" });
        disk.copy_from(&params, &["sourceImage", "labels", "description"]);
        let disk_place = place.beside("disks", name.text());
        collection::create(world, &disk_place, disk)?;
        entry["source"] = link_to(&disk_place.key());
    }
    require(place.holds(&entry["source"]), "The disk must be in the instance's zone")?;
    let disk = resolve(world, entry["source"].text())?;
    links::ensure_unused(world, &key_of(entry["source"].text()))?;
    let defaults = json!({
        "kind": "compute#attachedDisk", "type": "PERSISTENT", "mode": "READ_WRITE", "interface": "SCSI",
        "boot": false, "autoDelete": false, "deviceName": format!("persistent-disk-{index}"),
    });
    fill(&mut entry, defaults);
    require(
        disk_at(instance, entry["deviceName"].text()).is_err(),
        "The device name is already in use",
    )?;
    instance["disks"]
        .items_mut()
        .push(entry.merged(&json!({ "index": index, "diskSizeGb": disk["sizeGb"] })));
    Ok(())
}

fn connect(world: &mut World, place: &Place, interface: &mut Value) -> Answer<()> {
    let link = interface["subnetwork"]
        .as_str()
        .ok_or_else(|| invalid("A subnetwork must be specified for a custom mode network"))?;
    let subnetwork = resolve(world, link)?;
    require(is_near(place, &subnetwork), "The subnetwork must be in the instance's region")?;
    fill(
        interface,
        json!({ "network": subnetwork["network"], "networkIP": networks::private_address(world, &subnetwork)? }),
    );
    require(
        interface["network"] == subnetwork["network"],
        "The subnetwork is not in that network",
    )?;
    interface["fingerprint"] = fresh_tag(world);
    Ok(())
}

fn access_configs(instance: &mut Value) -> impl Iterator<Item = &mut Value> {
    let interfaces = instance["networkInterfaces"].items_mut().iter_mut();
    interfaces.flat_map(|interface| interface["accessConfigs"].items_mut())
}

fn assign_public_addresses(world: &mut World, instance: &mut Value) {
    for config in access_configs(instance) {
        let defaults = json!({
            "kind": "compute#accessConfig", "type": "ONE_TO_ONE_NAT", "name": "external-nat",
            "networkTier": "PREMIUM", "natIP": public_ipv4(world.next_id()),
        });
        fill(config, defaults);
    }
}

/// A stopped instance gives up its public addresses, but for those that are reserved.
fn stop(world: &World, instance: &mut Value) {
    instance["status"] = json!("TERMINATED");
    for config in access_configs(instance) {
        if world.find("addresses", "address", &config["natIP"]).is_none() {
            config.unset("natIP");
        }
    }
}

fn power(world: &mut World, call: &Call, on: bool) -> Answer {
    change(world, call, |world, _, instance, _| {
        if on {
            instance["status"] = json!("RUNNING");
            assign_public_addresses(world, instance);
        } else {
            stop(world, instance);
        }
        Ok(())
    })
}

/// Only what needs no restart can differ.
fn update(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, place, instance, request| {
        check_fingerprint(&instance["fingerprint"], &request["fingerprint"])?;
        for field in ["description", "labels", "canIpForward", "deletionProtection"] {
            instance[field] = request[field].clone();
        }
        for field in ["tags", "metadata"] {
            instance[field]["items"] = request[field]["items"].clone();
        }
        let differs = ["machineType", "serviceAccounts", "scheduling"]
            .into_iter()
            .any(|field| request[field] != instance[field]);
        require(!differs, "The update needs a restart, which is more disruptive than allowed")?;
        check_settings(world, place, instance)
    })
}

fn set_fingerprinted(world: &mut World, call: &Call, field: &str) -> Answer {
    change(world, call, |world, place, instance, request| {
        check_fingerprint(&instance[field]["fingerprint"], &request["fingerprint"])?;
        instance[field]
            .merge(&json!({ "items": request["items"], "fingerprint": fresh_tag(world) }));
        check_settings(world, place, instance)
    })
}

fn set_while_stopped(world: &mut World, call: &Call, patch: Value) -> Answer {
    change(world, call, |world, place, instance, _| {
        ensure(instance["status"] == "TERMINATED", || {
            error(400, "badRequest", "The instance must be stopped first")
        })?;
        instance.merge(&patch);
        check_settings(world, place, instance)
    })
}

fn set_deletion_protection(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, instance, _| {
        instance["deletionProtection"] = json!(call.query("deletionProtection") != Some("false"));
        Ok(())
    })
}

fn disk_at(instance: &Value, device: &str) -> Answer<usize> {
    let index = instance["disks"].items().iter().position(|disk| disk["deviceName"] == device);
    index.ok_or_else(|| invalid(&format!("No attached disk found with device name '{device}'")))
}

fn attach_disk(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, place, instance, request| {
        fetch(world, "disks", &key_of(request["source"].text()))?;
        add_disk(world, place, instance, request.clone())
    })
}

fn detach_disk(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, instance, _| {
        let index = disk_at(instance, call.query("deviceName").unwrap_or_default())?;
        require(
            index > 0 || instance["status"] == "TERMINATED",
            "The boot disk of a running instance cannot be detached",
        )?;
        instance["disks"].items_mut().remove(index);
        Ok(())
    })
}

fn set_auto_delete(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, instance, _| {
        let index = disk_at(instance, call.query("deviceName").unwrap_or_default())?;
        instance["disks"][index]["autoDelete"] = json!(call.query("autoDelete") == Some("true"));
        Ok(())
    })
}

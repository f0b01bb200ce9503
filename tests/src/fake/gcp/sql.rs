//! Cloud SQL: instances, with their users and databases.

use serde_json::{Value, json};

use super::common::{
    self, Operation, check_labels, check_name, ensure_free, ensure_unchanged, error, fetch,
    require, short_name, show,
};
use super::compute::{key_of, mark_uses, resolve, zones_of};
use super::{GCP_PROJECT, Gcp, networking};
use crate::fake::cloud::{Answer, Call, Cloud, Handler, ensure, reply};
use crate::fake::jobs::subject;
use crate::fake::json::Json;
use crate::fake::values::{CERTIFICATE_PEM, is_private, now, public_ipv4, range};
use crate::fake::world::World;

const INSTANCES: &str = "sqlInstances";
const USERS: &str = "sqlUsers";
const DATABASES: &str = "sqlDatabases";
const OPERATIONS: &str = "sqlOperations";

/// The tiers that are not custom.
const TIERS: [&str; 6] = [
    "db-f1-micro",
    "db-g1-small",
    "db-n1-standard-1",
    "db-n1-standard-2",
    "db-perf-optimized-N-2",
    "db-perf-optimized-N-4",
];
const VERSIONS: [&str; 8] = [
    "MYSQL_5_7",
    "MYSQL_8_0",
    "MYSQL_8_4",
    "POSTGRES_14",
    "POSTGRES_15",
    "POSTGRES_16",
    "POSTGRES_17",
    "POSTGRES_18",
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("sql.")? {
        "operations.get" => |world, call| common::poll(world, OPERATIONS, call.param("operation")),
        "tiers.list" => list_tiers,
        "flags.list" => list_flags,
        "operations.list" => list_operations,
        "instances.list" => {
            |w, call| common::page(w, call, "items", common::listed(w, INSTANCES, ""), (500, 1000))
        }
        "instances.get" => |world, call| common::poll(world, INSTANCES, call.param("instance")),
        "instances.insert" => create,
        "instances.patch" | "instances.update" => update,
        "instances.restart" => |world, call| {
            idle(world, call).and_then(|_| start(world, call.param("instance"), "RESTART", |_| {}))
        },
        "instances.delete" => delete,
        "users.list" => |world, call| list_inside(world, call, USERS),
        "users.get" => |world, call| show(world, USERS, &inside(call, call.param("name"))),
        "users.insert" => |world, call| add_inside(world, call, USERS, "CREATE_USER"),
        "users.update" => update_user,
        "users.delete" => |w, call| {
            delete_inside(w, call, USERS, call.query("name").unwrap_or_default(), "DELETE_USER")
        },
        "databases.list" => |world, call| list_inside(world, call, DATABASES),
        "databases.get" => {
            |world, call| show(world, DATABASES, &inside(call, call.param("database")))
        }
        "databases.insert" => |world, call| add_inside(world, call, DATABASES, "CREATE_DATABASE"),
        "databases.delete" => {
            |w, call| delete_inside(w, call, DATABASES, call.param("database"), "DELETE_DATABASE")
        }
        _ => return None,
    })
}

/// Removes what was inside a deleted instance, and leaves its remains on the private connection.
pub(super) fn release(world: &mut World, instance: &Value) {
    world.remove_under(USERS, instance["name"].text());
    world.remove_under(DATABASES, instance["name"].text());
    let network = short_name(instance["settings"]["ipConfiguration"]["privateNetwork"].text());
    world.set_note("connections", network, "had a database", json!(true));
}

fn link(path: &str) -> String {
    format!("https://sqladmin.googleapis.com/v1/projects/{GCP_PROJECT}/{path}")
}

fn start(
    world: &mut World,
    instance: &str,
    kind: &str,
    done: impl FnOnce(&mut World) + Send + 'static,
) -> Answer {
    let name = world.next_uuid();
    let failure = json!({ "kind": "sql#operationError", "code": "INTERNAL_ERROR", "message": "The operation failed" });
    let operation = Operation {
        collection: OPERATIONS,
        record: json!({
            "kind": "sql#operation", "name": name, "selfLink": link(&format!("operations/{name}")), "operationType": kind,
            "status": "PENDING", "insertTime": now(), "targetId": instance, "targetProject": GCP_PROJECT,
            "targetLink": link(&format!("instances/{instance}")),
        }),
        ended: json!({ "status": "DONE", "endTime": now() }),
        failure: json!({ "error": { "kind": "sql#operationErrors", "errors": [failure] } }),
    };
    operation.start(world, subject(INSTANCES, instance), done)
}

fn list_tiers(_: &mut World, _: &Call) -> Answer {
    let tiers = TIERS.map(|tier| json!({ "kind": "sql#tier", "tier": tier }));
    reply(200, json!({ "kind": "sql#tiersList", "items": tiers }))
}

fn list_flags(_: &mut World, _: &Call) -> Answer {
    let flag = json!({ "kind": "sql#flag", "name": "max_connections", "type": "INTEGER", "appliesTo": VERSIONS });
    reply(200, json!({ "kind": "sql#flagsList", "items": [flag] }))
}

fn list_operations(world: &mut World, call: &Call) -> Answer {
    let mut operations = common::listed(world, OPERATIONS, "");
    operations.retain(|operation| {
        call.query("instance").is_none_or(|name| operation["targetId"] == name)
    });
    operations.reverse();
    common::page(world, call, "items", operations, (500, 1000))
}

/// The instance in a request's path, which runs one operation at a time.
fn idle(world: &World, call: &Call) -> Answer<Value> {
    let instance = fetch(world, INSTANCES, call.param("instance"))?;
    ensure(!world.is_busy(INSTANCES, &instance["name"]), || {
        error(
            409,
            "operationInProgress",
            "Operation failed because another operation was already in progress.",
        )
    })?;
    Ok(instance)
}

/// The engine and the numbers of a version such as `POSTGRES_16`.
fn version(instance: &Value) -> (&str, Vec<u32>) {
    let mut words = instance["databaseVersion"].text().split('_');
    (words.next().unwrap_or_default(), words.filter_map(|word| word.parse().ok()).collect())
}

fn create(world: &mut World, call: &Call) -> Answer {
    let name = check_name(&call.body["name"], 63)?;
    ensure(world.get(INSTANCES, name).is_none(), || {
        error(409, "instanceAlreadyExists", "The Cloud SQL instance already exists.")
    })?;
    let mut instance =
        json!({ "region": "us-central1", "databaseVersion": "MYSQL_8_0" }).merged(&call.body);
    let zones = zones_of(world, instance["region"].text());
    require(zones.len() > 1, "Invalid region")?;
    instance.merge(&json!({
        "kind": "sql#instance", "project": GCP_PROJECT, "state": "PENDING_CREATE", "backendType": "SECOND_GEN",
        "instanceType": "CLOUD_SQL_INSTANCE", "gceZone": zones[0], "createTime": now(),
        "connectionName": format!("{GCP_PROJECT}:{}:{name}", instance["region"].text()),
        "selfLink": link(&format!("instances/{name}")),
        "serverCaCert": { "kind": "sql#sslCert", "cert": CERTIFICATE_PEM },
        "settings": { "settingsVersion": "0" },
    }));
    world.insert(INSTANCES, name, Value::Null);
    let (admin, database) = if version(&instance).0 == "POSTGRES" {
        ("postgres", "postgres")
    } else {
        ("root", "mysql")
    };
    world.provide(USERS, format!("{name}/{admin}"), member(USERS, name, &json!({ "name": admin })));
    world.provide(
        DATABASES,
        format!("{name}/{database}"),
        member(DATABASES, name, &json!({ "name": database })),
    );
    configure(world, instance)?;
    let key = name.to_owned();
    start(world, name, "CREATE", move |world| {
        world.edit(INSTANCES, &key, |instance| instance["state"] = json!("RUNNABLE"));
        assign_addresses(world, &key);
    })
}

/// Fills in defaults, checks the settings, and stores the instance at its next settings version.
fn configure(world: &mut World, mut instance: Value) -> Answer<()> {
    let (engine, numbers) = version(&instance);
    let plus_by_default = (engine == "POSTGRES" && numbers >= vec![16])
        || (engine == "MYSQL" && numbers >= vec![8, 4]);
    let defaults = json!({
        "kind": "sql#settings", "edition": if plus_by_default { "ENTERPRISE_PLUS" } else { "ENTERPRISE" },
        "activationPolicy": "ALWAYS", "availabilityType": "ZONAL", "pricingPlan": "PER_USE",
        "dataDiskType": "PD_SSD", "dataDiskSizeGb": "10", "storageAutoResize": true, "storageAutoResizeLimit": "0",
        "deletionProtectionEnabled": false,
        "ipConfiguration": { "ipv4Enabled": true, "sslMode": "ALLOW_UNENCRYPTED_AND_ENCRYPTED" },
        "backupConfiguration": {
            "kind": "sql#backupConfiguration", "enabled": false, "startTime": "03:00",
            "backupRetentionSettings": { "retentionUnit": "COUNT", "retainedBackups": 7 },
        },
    });
    let mut settings = defaults.merged(&instance["settings"]);
    check_settings(engine, &settings)?;
    settings["settingsVersion"] = json!((settings["settingsVersion"].number() + 1).to_string());
    let name = instance["name"].text().to_owned();
    if let Some(link) = settings["ipConfiguration"]["privateNetwork"].as_str().map(key_of) {
        ensure(networking::is_connected(world, resolve(world, &link)?["name"].text()), || {
            error(400, "networkNotPeered", "The network has no private services connection.")
        })?;
        mark_uses(world, INSTANCES, &name, json!({ "network": link }));
        settings["ipConfiguration"]["privateNetwork"] = json!(link);
    }
    instance.merge(&json!({
        "rootPassword": null, "tags": null, "skipPrecheck": null, "includeReplicasForMajorVersionUpgrade": null,
        "switchTransactionLogsToCloudStorageEnabled": null, "etag": common::fresh_tag(world),
    }));
    instance["settings"] = settings;
    world.save(INSTANCES, name, &instance);
    Ok(())
}

fn check_settings(engine: &str, settings: &Value) -> Answer<()> {
    check_labels(&settings["userLabels"])?;
    let tier = settings["tier"].text();
    let fits = match settings["edition"].text() {
        "ENTERPRISE_PLUS" => tier.starts_with("db-perf-optimized-"),
        _ => {
            matches!(tier, "db-f1-micro" | "db-g1-small")
                || tier.starts_with("db-custom-")
                || tier.starts_with("db-n1-")
        }
    };
    require(fits, &format!("Invalid Tier ({tier}) for ({}) Edition.", settings["edition"].text()))?;
    require(settings["dataDiskSizeGb"].number() >= 10, "The disk must be at least 10 GB")?;
    let (ip, backups) = (&settings["ipConfiguration"], &settings["backupConfiguration"]);
    require(
        ip["ipv4Enabled"] == true
            || ip["privateNetwork"].is_string()
            || ip["pscConfig"]["pscEnabled"] == true,
        "At least one of public IP, private IP and PSC must be enabled",
    )?;
    let is_inner = |entry: &Value| range(entry["value"].text()).is_some_and(is_private);
    require(
        !ip["authorizedNetworks"].items().iter().any(is_inner),
        "Non-routable or private authorized network",
    )?;
    require(
        engine == "MYSQL" || backups["binaryLogEnabled"] != true,
        "Binary logs are for MySQL only",
    )?;
    let logs = backups["enabled"] == true && backups["binaryLogEnabled"] == true;
    require(
        engine != "MYSQL" || settings["availabilityType"] != "REGIONAL" || logs,
        "MySQL high availability needs backups and binary logs",
    )
}

fn assign_addresses(world: &mut World, name: &str) {
    world.edit(INSTANCES, name, |instance| {
        let serial = instance["name"]
            .text()
            .bytes()
            .fold(0, |sum, byte| (sum * 31 + u64::from(byte)) % 65_521);
        let ip = &instance["settings"]["ipConfiguration"];
        let public = (ip["ipv4Enabled"] == true)
            .then(|| json!({ "type": "PRIMARY", "ipAddress": public_ipv4(serial) }));
        let private = format!("10.255.{}.{}", serial / 256, serial % 256);
        let private = ip["privateNetwork"]
            .is_string()
            .then(|| json!({ "type": "PRIVATE", "ipAddress": private }));
        instance["ipAddresses"] = public.into_iter().chain(private).collect();
    });
}

/// A patch merges; an update replaces the settings, and must carry their version.
fn update(world: &mut World, call: &Call) -> Answer {
    let old = idle(world, call)?;
    let patching = call.operation.ends_with(".patch");
    let given = &call.body["settings"]["settingsVersion"];
    ensure(*given == old["settings"]["settingsVersion"] || (patching && given.is_null()), || {
        error(412, "staleData", "The settings version does not match the current one.")
    })?;
    let mut new = old.clone();
    if !patching {
        new.unset("settings");
    }
    new.merge(&call.body);
    ensure_unchanged(&old, &new, &["name", "region"])?;
    require(
        version(&new).0 == version(&old).0 && version(&new).1 >= version(&old).1,
        "The version can only be upgraded",
    )?;
    let disk = |instance: &Value| instance["settings"]["dataDiskSizeGb"].number();
    require(disk(&new) >= disk(&old), "The disk size cannot decrease")?;
    let is_peered =
        |instance: &Value| instance["settings"]["ipConfiguration"]["privateNetwork"].is_string();
    require(is_peered(&new) || !is_peered(&old), "A private network cannot be removed")?;
    new["settings"]["edition"] = new["settings"]["edition"].or(old["settings"]["edition"].clone());
    configure(world, new)?;
    assign_addresses(world, call.param("instance"));
    start(world, call.param("instance"), "UPDATE", |_| {})
}

/// The name can be used again at once. A final backup is kept in `sqlBackups`, under that name.
fn delete(world: &mut World, call: &Call) -> Answer {
    let instance = idle(world, call)?;
    ensure(instance["settings"]["deletionProtectionEnabled"] != true, || {
        error(400, "protectedInstance", "The instance is protected.")
    })?;
    let name = call.param("instance").to_owned();
    if call.query("enableFinalBackup") == Some("true") {
        world.provide(
            "sqlBackups",
            &name,
            json!({ "kind": "sql#backup", "instance": name, "type": "FINAL" }),
        );
    }
    start(world, call.param("instance"), "DELETE", move |world| Gcp.remove(world, INSTANCES, &name))
}

fn inside(call: &Call, name: &str) -> String {
    format!("{}/{name}", call.param("instance"))
}

/// A user or a database as it reads back, with no password.
fn member(collection: &str, instance: &str, request: &Value) -> Value {
    let defaults = match collection {
        USERS => json!({ "kind": "sql#user", "host": "" }),
        _ => json!({ "kind": "sql#database", "charset": "UTF8", "collation": "en_US.UTF8" }),
    };
    defaults
        .merged(request)
        .merged(&json!({ "instance": instance, "project": GCP_PROJECT, "password": null }))
}

/// Not paged.
fn list_inside(world: &World, call: &Call, collection: &str) -> Answer {
    fetch(world, INSTANCES, call.param("instance"))?;
    reply(200, json!({ "items": common::listed(world, collection, &inside(call, "")) }))
}

fn add_inside(world: &mut World, call: &Call, collection: &str, kind: &str) -> Answer {
    idle(world, call)?;
    require(!call.body["name"].text().is_empty(), "A name is required")?;
    let id = inside(call, call.body["name"].text());
    ensure_free(world, collection, &id)?;
    world.insert(collection, id, member(collection, call.param("instance"), &call.body));
    start(world, call.param("instance"), kind, |_| {})
}

fn update_user(world: &mut World, call: &Call) -> Answer {
    idle(world, call)?;
    let id = inside(call, call.query("name").unwrap_or(call.body["name"].text()));
    let user = fetch(world, USERS, &id)?.merged(&call.body);
    world.save(USERS, id, &member(USERS, call.param("instance"), &user));
    start(world, call.param("instance"), "UPDATE_USER", |_| {})
}

fn delete_inside(
    world: &mut World,
    call: &Call,
    collection: &str,
    name: &str,
    kind: &str,
) -> Answer {
    idle(world, call)?;
    common::remove(world, collection, &inside(call, name))?;
    start(world, call.param("instance"), kind, |_| {})
}

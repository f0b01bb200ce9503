//! Database clusters, which hold their users, databases and firewall rules.

use serde_json::{Value, json};

use super::common::{self, addressed, change, idle, invalid, not_found, require, show, target};
use super::{DigitalOcean, catalog, tags, vpcs};
use crate::fake::cloud::{Answer, Call, Cloud, Handler, ensure, no_content, reply};
use crate::fake::jobs::subject;
use crate::fake::json::{Id, Json};
use crate::fake::values::{CERTIFICATE_PEM, is_lower_case, is_word, now};
use crate::fake::world::World;

/// Each engine's versions, oldest first, and the scheme of its URIs.
const ENGINES: [(&str, &[&str], &str); 2] =
    [("pg", &["14", "15", "16", "17", "18"], "postgresql"), ("mysql", &["8", "8.4"], "mysql")];

/// Each size, and its least storage in GiB.
const SIZES: [(&str, u64); 5] = [
    ("db-s-1vcpu-1gb", 10),
    ("db-s-1vcpu-2gb", 30),
    ("db-s-2vcpu-4gb", 60),
    ("db-s-4vcpu-8gb", 140),
    ("db-s-6vcpu-16gb", 290),
];

const ADMIN: &str = "doadmin";

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "databases_list_options" => options,
        "databases_list_clusters" => list,
        "databases_get_cluster" => common::get,
        "databases_create_cluster" => create,
        "databases_destroy_cluster" => common::delete,
        "databases_update_clusterSize" => resize,
        "databases_update_major_version" => upgrade,
        "databases_update_region" => migrate,
        "databases_get_ca" => |w, call| {
            addressed(w, call)
                .and_then(|_| reply(200, json!({ "ca": { "certificate": CERTIFICATE_PEM } })))
        },
        "databases_list_firewall_rules" => |w, call| part(w, call, "rules"),
        "databases_update_firewall_rules" => {
            |w, call| change(w, call, |w, cluster| set_rules(w, cluster, &call.body))
        }
        "databases_get_do_settings" => |w, call| part(w, call, "do_settings"),
        "databases_update_do_settings" => |w, call| amend(w, call, call.body.clone()),
        "databases_update_maintenanceWindow" => {
            |w, call| amend(w, call, json!({ "maintenance_window": call.body }))
        }
        "databases_get_autoscale" => get_autoscale,
        "databases_update_autoscale" => set_autoscale,
        "databases_list_users" => |w, call| part(w, call, "users"),
        "databases_get_user" => |w, call| show_user(w, call, 200, call.param("username")),
        "databases_add_user" => add_user,
        "databases_reset_auth" => reset_auth,
        "databases_delete_user" => delete_user,
        "databases_list" => list_databases,
        "databases_get" => get_database,
        "databases_add" => add_database,
        "databases_delete" => delete_database,
        _ => return None,
    })
}

pub(super) fn derive(world: &World, cluster: &mut Value) {
    if world.narrow_scopes {
        cluster["users"].items_mut().iter_mut().for_each(|user| drop(user.unset("password")));
    }
    let password = cluster["users"][0]["password"].clone();
    let scheme = engine(cluster).map_or("", |(_, scheme)| scheme);
    for (field, prefix) in [("connection", ""), ("private_connection", "private-")] {
        let host = format!("{prefix}{}.db.example", cluster["name"].text());
        let uri = format!(
            "{scheme}://{ADMIN}:{}@{host}:25060/defaultdb?sslmode=require",
            password.text()
        );
        let connection = json!({ "uri": uri, "host": host, "port": 25060, "user": ADMIN, "database": "defaultdb", "ssl": true });
        cluster[field] = connection.merged(&json!({ "password": password }));
    }
}

fn engine(cluster: &Value) -> Answer<(&'static [&'static str], &'static str)> {
    let found = ENGINES.into_iter().find(|(name, ..)| cluster["engine"] == *name);
    found
        .map(|(_, versions, scheme)| (versions, scheme))
        .ok_or_else(|| invalid("the fake has only pg and mysql"))
}

fn options(_: &mut World, _: &Call) -> Answer {
    let layouts = [1, 2, 3].map(|nodes| {
        let sizes = SIZES.iter().skip(usize::from(nodes > 1)).map(|size| size.0);
        json!({ "num_nodes": nodes, "sizes": sizes.collect::<Value>() })
    });
    let engines = ENGINES.map(|(name, versions, _)| {
        (name, json!({ "regions": catalog::REGIONS, "versions": versions, "layouts": layouts }))
    });
    reply(200, json!({ "options": Value::from_iter(engines) }))
}

/// Not paged.
fn list(world: &mut World, call: &Call) -> Answer {
    let listed =
        world.listed("databases").into_iter().filter(|(_, cluster)| tags::selects(call, cluster));
    let clusters = listed.map(|(_, cluster)| DigitalOcean.view(world, "databases", cluster));
    reply(200, json!({ "databases": clusters.collect::<Value>() }))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let name = body["name"].text();
    require(name.len() >= 3 && is_word(name, "-") && is_lower_case(name), "invalid cluster name")?;
    require(
        world.find("databases", "name", &body["name"]).is_none(),
        "cluster name is not available",
    )?;
    catalog::region(world, &body["region"])?;
    let (versions, _) = engine(body)?;
    let version = body["version"].or(json!(versions.last()));
    require(versions.contains(&version.text()), "invalid cluster engine version")?;
    let id = world.next_uuid();
    let mut cluster = json!({
        "id": id,
        "semantic_version": format!("{}.1", version.text()),
        "version": version,
        "created_at": now(),
        "private_network_uuid": vpcs::place(world, &body["region"], &body["private_network_uuid"])?,
        "tags": tags::make(world, &body["tags"])?,
        "db_names": ["defaultdb"],
        "users": [{ "name": ADMIN, "role": "primary", "password": password(world) }],
        "maintenance_window": { "day": "tuesday", "hour": "03:00:00", "pending": false },
        "do_settings": { "service_cnames": [] },
    })
    .merged(&layout(body, 0)?);
    cluster.copy_from(body, &["name", "engine", "region", "project_id", "do_settings"]);
    set_rules(world, &mut cluster, body)?;
    world.insert("databases", &id, cluster);
    world.set_note("databases", &id, "autoscale", body["autoscale"].clone());
    work(world, &id, "creating", json!({}));
    show(world, 201, "databases", id)
}

fn password(world: &mut World) -> String {
    format!("fake-db-password-{}", world.random_text(12))
}

/// The size, nodes and storage that a request asks for, given the storage in use.
fn layout(request: &Value, current_mib: u64) -> Answer<Value> {
    let index = SIZES
        .iter()
        .position(|(slug, _)| request["size"] == *slug)
        .ok_or_else(|| invalid("invalid size"))?;
    let most_nodes = if index == 0 { 1 } else { 3 };
    require(
        (1..=most_nodes).contains(&request["num_nodes"].number()),
        "invalid number of nodes for this size",
    )?;
    let least = SIZES[index].1 * 1024;
    let storage = request["storage_size_mib"].as_u64().unwrap_or(least);
    require(storage >= least, "storage_size_mib is below the least for this size")?;
    require(storage >= current_mib, "storage cannot shrink")?;
    Ok(
        json!({ "size": request["size"], "num_nodes": request["num_nodes"], "storage_size_mib": storage }),
    )
}

/// Puts a cluster in `status`, and brings it back online with `outcome` merged in.
fn work(world: &mut World, id: &str, status: &str, outcome: Value) {
    world.edit("databases", id, |cluster| cluster["status"] = json!(status));
    let id = id.to_owned();
    world.start(vec![subject("databases", &id)], move |world, succeeded| {
        if succeeded {
            world.edit("databases", id, |cluster| {
                cluster.merge(&outcome.merged(&json!({ "status": "online" })))
            });
        }
    });
}

fn resize(world: &mut World, call: &Call) -> Answer {
    let cluster = idle(world, call)?;
    work(
        world,
        cluster["id"].text(),
        "resizing",
        layout(&call.body, cluster["storage_size_mib"].number())?,
    );
    reply(202, Value::Null)
}

fn upgrade(world: &mut World, call: &Call) -> Answer {
    let cluster = idle(world, call)?;
    let version = call.body["version"].text();
    let newer =
        engine(&cluster)?.0.iter().skip_while(|known| cluster["version"] != **known).skip(1);
    require(newer.into_iter().any(|known| *known == version), "the version must be a newer one")?;
    let outcome = json!({ "version": version, "semantic_version": format!("{version}.1") });
    work(world, cluster["id"].text(), "online", outcome);
    no_content()
}

fn migrate(world: &mut World, call: &Call) -> Answer {
    let cluster = idle(world, call)?;
    let region = catalog::region(world, &call.body["region"])?["slug"].take();
    let outcome = json!({ "private_network_uuid": vpcs::place(world, &region, &Value::Null)?, "region": region });
    work(world, cluster["id"].text(), "migrating", outcome);
    reply(202, Value::Null)
}

fn part(world: &World, call: &Call, field: &str) -> Answer {
    let cluster = DigitalOcean.view(world, "databases", &addressed(world, call)?);
    reply(200, json!({ field: cluster[field] }))
}

fn amend(world: &mut World, call: &Call, patch: Value) -> Answer {
    change(world, call, |_, cluster| {
        cluster.merge(&patch);
        Ok(())
    })
}

fn set_rules(world: &mut World, cluster: &mut Value, request: &Value) -> Answer<()> {
    let mut rules = Vec::new();
    for rule in request["rules"].items() {
        let value = rule["value"].text();
        let valid = match rule["type"].text() {
            "ip_addr" => {
                value.parse::<ipnet::IpNet>().is_ok() || value.parse::<std::net::IpAddr>().is_ok()
            }
            "droplet" => world.get("droplets", value).is_some(),
            "k8s" => world.get("kubernetes_clusters", value).is_some(),
            "tag" => tags::spelling(world, value).is_some(),
            _ => false,
        };
        require(valid, &format!("invalid firewall rule for {value}"))?;
        rules.push(json!({ "uuid": world.next_uuid(), "cluster_uuid": cluster["id"], "created_at": now() }).merged(rule));
    }
    cluster["rules"] = json!(rules);
    Ok(())
}

fn get_autoscale(world: &mut World, call: &Call) -> Answer {
    let set = world.note("databases", &addressed(world, call)?["id"], "autoscale");
    reply(200, json!({ "autoscale": set.or(json!({ "storage": { "enabled": false } })) }))
}

fn set_autoscale(world: &mut World, call: &Call) -> Answer {
    let id = addressed(world, call)?["id"].key();
    world.set_note("databases", id, "autoscale", call.body.clone());
    no_content()
}

fn user_at(cluster: &Value, name: &str) -> Answer<usize> {
    cluster["users"].items().iter().position(|user| user["name"] == name).ok_or_else(not_found)
}

fn show_user(world: &World, call: &Call, status: u16, name: &str) -> Answer {
    let cluster = DigitalOcean.view(world, "databases", &addressed(world, call)?);
    reply(status, json!({ "user": cluster["users"][user_at(&cluster, name)?] }))
}

/// Changes what is inside a cluster, which must be online.
fn change_inside(
    world: &mut World,
    call: &Call,
    edit: impl FnOnce(&mut World, &mut Value) -> Answer<()>,
) -> Answer {
    common::ensure_idle(world, "databases", target(call).1)?;
    change(world, call, edit)
}

fn add_user(world: &mut World, call: &Call) -> Answer {
    let name = call.body["name"].text();
    change_inside(world, call, |world, cluster| {
        require(user_at(cluster, name).is_err(), "the user already exists")?;
        let mut user = json!({ "name": name, "role": "normal", "password": password(world) });
        user.copy_from(&call.body, &["mysql_settings", "settings"]);
        cluster["users"].items_mut().push(user);
        Ok(())
    })?;
    show_user(world, call, 201, name)
}

fn reset_auth(world: &mut World, call: &Call) -> Answer {
    change_inside(world, call, |world, cluster| {
        let index = user_at(cluster, call.param("username"))?;
        cluster["users"][index]["password"] = json!(password(world));
        cluster["users"][index].copy_from(&call.body, &["mysql_settings"]);
        Ok(())
    })?;
    show_user(world, call, 200, call.param("username"))
}

fn delete_user(world: &mut World, call: &Call) -> Answer {
    change_inside(world, call, |_, cluster| {
        require(call.param("username") != ADMIN, "the primary user cannot be deleted")?;
        let index = user_at(cluster, call.param("username"))?;
        cluster["users"].items_mut().remove(index);
        Ok(())
    })
}

fn list_databases(world: &mut World, call: &Call) -> Answer {
    let cluster = addressed(world, call)?;
    reply(
        200,
        json!({ "dbs": cluster["db_names"].items().iter().map(|name| json!({ "name": name })).collect::<Value>() }),
    )
}

fn get_database(world: &mut World, call: &Call) -> Answer {
    let name = json!(call.param("database_name"));
    ensure(addressed(world, call)?["db_names"].has(&name), not_found)?;
    reply(200, json!({ "db": { "name": name } }))
}

fn add_database(world: &mut World, call: &Call) -> Answer {
    let name = &call.body["name"];
    change_inside(world, call, |_, cluster| {
        require(!cluster["db_names"].has(name), "database name is not available")?;
        cluster["db_names"].items_mut().push(name.clone());
        Ok(())
    })?;
    reply(201, json!({ "db": { "name": name } }))
}

fn delete_database(world: &mut World, call: &Call) -> Answer {
    get_database(world, call)?;
    change_inside(world, call, |_, cluster| {
        cluster["db_names"].items_mut().retain(|name| name != call.param("database_name"));
        Ok(())
    })
}

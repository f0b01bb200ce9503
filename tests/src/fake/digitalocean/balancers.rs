//! Load balancers.

use serde_json::{Value, json};

use super::common::{self, add_all, check_name, idle, remove_all, require, settle, show};
use super::{catalog, vpcs};
use crate::fake::cloud::{Answer, Call, Handler};
use crate::fake::json::Json;
use crate::fake::values::{now, public_ipv4};
use crate::fake::world::World;

/// What an update leaves as it is.
const FIXED: &[&str] =
    &["id", "ip", "status", "created_at", "region", "vpc_uuid", "network", "type"];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "loadBalancers_list" => common::list,
        "loadBalancers_get" => common::get,
        "loadBalancers_create" => create,
        "loadBalancers_update" => update,
        "loadBalancers_delete" => common::delete,
        "loadBalancers_add_droplets" | "loadBalancers_add_forwardingRules" => {
            |w, call| amend(w, call, add_all)
        }
        "loadBalancers_remove_droplets" | "loadBalancers_remove_forwardingRules" => {
            |w, call| amend(w, call, remove_all)
        }
        _ => return None,
    })
}

pub(super) fn derive(world: &World, balancer: &mut Value) {
    if !balancer["tag"].text().is_empty() {
        let chosen = |droplet: &&Value| {
            droplet["tags"].has(&balancer["tag"]) && droplet["vpc_uuid"] == balancer["vpc_uuid"]
        };
        balancer["droplet_ids"] =
            world.all("droplets").filter(chosen).map(|droplet| droplet["id"].clone()).collect();
    }
}

/// A request's settings over the defaults.
fn settings(request: &Value) -> Answer<Value> {
    check_name(&request["name"])?;
    let defaults = json!({
        "size_unit": 1, "size": "lb-small", "algorithm": "round_robin", "tag": "", "droplet_ids": [],
        "health_check": {
            "protocol": "http", "port": 80, "path": "/", "check_interval_seconds": 10,
            "response_timeout_seconds": 5, "unhealthy_threshold": 5, "healthy_threshold": 3,
        },
        "sticky_sessions": { "type": "none" },
        "redirect_http_to_https": false, "enable_proxy_protocol": false, "enable_backend_keepalive": false,
        "http_idle_timeout_seconds": 60, "disable_lets_encrypt_dns_records": false,
        "network": "EXTERNAL", "network_stack": "IPV4", "type": "REGIONAL", "tls_cipher_policy": "DEFAULT",
    });
    let mut balancer = defaults.merged(request);
    if balancer["health_check"]["protocol"] == "tcp" {
        require(
            request["health_check"]["path"].text().is_empty(),
            "a tcp health check has no path",
        )?;
        balancer["health_check"]["path"] = json!("");
    }
    balancer["forwarding_rules"] = rules(request);
    Ok(balancer)
}

fn rules(request: &Value) -> Value {
    let complete = |rule| json!({ "certificate_id": "", "tls_passthrough": false }).merged(rule);
    request["forwarding_rules"].items().iter().map(complete).collect()
}

fn check(world: &World, balancer: &Value) -> Answer<()> {
    let is_near = |id: &Value| {
        world.get("droplets", id).is_some_and(|droplet| droplet["vpc_uuid"] == balancer["vpc_uuid"])
    };
    require(
        balancer["droplet_ids"].items().iter().all(is_near),
        "every Droplet must exist in the balancer's VPC",
    )?;
    let rules = balancer["forwarding_rules"].items();
    require(!rules.is_empty(), "a balancer needs a forwarding rule")?;
    for rule in rules {
        let sharing = rules.iter().filter(|other| other["entry_port"] == rule["entry_port"]);
        require(
            sharing.filter(|other| other["entry_protocol"] != "http3").count() <= 1,
            "an entry port is used twice",
        )?;
        let terminates = matches!(rule["entry_protocol"].text(), "https" | "http2" | "http3")
            && rule["tls_passthrough"] != true;
        if terminates {
            let certificate = world.get("certificates", &rule["certificate_id"]);
            require(
                certificate.is_some_and(|it| it["state"] == "verified"),
                "the rule needs a verified certificate",
            )?;
        } else {
            require(
                rule["certificate_id"] == "",
                "only a rule that terminates TLS has a certificate",
            )?;
        }
    }
    Ok(())
}

fn create(world: &mut World, call: &Call) -> Answer {
    let body = &call.body;
    let id = json!(world.next_uuid());
    let mut balancer = settings(body)?
        .merged(&json!({ "id": id, "ip": "", "status": "new", "created_at": now() }));
    balancer["region"] = catalog::region(world, &body["region"])?;
    balancer["vpc_uuid"] = vpcs::place(world, &body["region"], &body["vpc_uuid"])?;
    check(world, &balancer)?;
    world.insert("load_balancers", &id, balancer);
    let active = json!({ "status": "active", "ip": public_ipv4(world.next_id()) });
    settle(world, "load_balancers", &id, active, json!({ "status": "errored" }));
    show(world, 202, "load_balancers", id)
}

/// Resets what the request omits.
fn update(world: &mut World, call: &Call) -> Answer {
    let old = idle(world, call)?;
    require(call.body["region"] == old["region"]["slug"], "the region cannot be changed")?;
    for field in ["vpc_uuid", "network", "type"] {
        require(
            call.body.get(field).is_none_or(|given| *given == old[field]),
            &format!("{field} cannot be changed"),
        )?;
    }
    let mut balancer = settings(&call.body)?;
    balancer.copy_from(&old, FIXED);
    check(world, &balancer)?;
    world.save("load_balancers", &old["id"], &balancer);
    show(world, 200, "load_balancers", &old["id"])
}

fn amend(world: &mut World, call: &Call, change: fn(&mut Value, &Value)) -> Answer {
    idle(world, call)?;
    common::change(world, call, |world, balancer| {
        require(
            balancer["tag"] == "" || call.body["droplet_ids"].is_null(),
            "the balancer's Droplets are chosen by tag",
        )?;
        change(&mut balancer["droplet_ids"], &call.body["droplet_ids"]);
        change(&mut balancer["forwarding_rules"], &rules(&call.body));
        check(world, balancer)
    })
}

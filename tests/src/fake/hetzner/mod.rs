//! The Hetzner Cloud API.

mod actions;
mod balancers;
mod catalog;
mod certificates;
mod common;
mod firewalls;
mod labels;
mod networks;
mod placement_groups;
mod primary_ips;
mod rrsets;
mod servers;
mod ssh_keys;
mod volumes;
mod zones;

use std::time::Duration;

use serde_json::{Value, json};

use super::cloud::{Cloud, Handler, Reply};
use super::fault::Quota;
use super::values::unix_time_in;
use super::world::World;

pub(super) struct Hetzner;

impl Cloud for Hetzner {
    fn specs(&self) -> &'static [&'static str] {
        &["hetzner-cloud"]
    }

    fn routes(&self) -> &'static str {
        include_str!("routes.txt")
    }

    fn env(&self, origin: &str, token: &str) -> Vec<(&'static str, String)> {
        vec![("HCLOUD_ENDPOINT", format!("{origin}/v1")), ("HCLOUD_TOKEN", token.to_owned())]
    }

    fn seed(&self, world: &mut World) {
        catalog::seed(world);
    }

    fn route(&self, operation: &str) -> Option<Handler> {
        let routes = [
            actions::route,
            balancers::route,
            catalog::route,
            certificates::route,
            firewalls::route,
            networks::route,
            placement_groups::route,
            primary_ips::route,
            rrsets::route,
            servers::route,
            ssh_keys::route,
            volumes::route,
            zones::route,
        ];
        routes.iter().find_map(|route| route(operation))
    }

    fn error(&self, status: u16, message: &str) -> Reply {
        let code = match status {
            400 => "json_error",
            401 => "unauthorized",
            403 => "forbidden",
            404 => "not_found",
            409 => "conflict",
            412 => "resource_unavailable",
            422 => "invalid_input",
            423 => "locked",
            429 => "rate_limit_exceeded",
            502 => "bad_gateway",
            503 => "unavailable",
            504 => "timeout",
            _ => "server_error",
        };
        common::error(status, code, message)
    }

    fn invalid(&self, message: &str) -> Reply {
        common::invalid("body", message)
    }

    fn rate_headers(&self, quota: Option<&Quota>) -> Vec<(&'static str, String)> {
        let (limit, remaining, until_full) = quota
            .map_or((3600, 3599, Duration::from_secs(1)), |quota| {
                (quota.limit, quota.remaining, quota.until_full)
            });
        vec![
            ("ratelimit-limit", limit.to_string()),
            ("ratelimit-remaining", remaining.to_string()),
            ("ratelimit-reset", unix_time_in(until_full).to_string()),
        ]
    }

    fn power_off(&self, world: &mut World, id: &str) -> Option<()> {
        world.edit("servers", id, |server| server["status"] = json!("off"))
    }

    fn view(&self, world: &World, collection: &str, object: &Value) -> Value {
        let mut view = object.clone();
        match collection {
            "certificates" => certificates::derive(world, &mut view),
            "firewalls" => firewalls::derive(world, &mut view),
            "load_balancers" => balancers::derive(world, &mut view),
            "networks" => networks::derive(world, &mut view),
            "placement_groups" => placement_groups::derive(world, &mut view),
            "servers" => servers::derive(world, &mut view),
            "zones" => zones::derive(world, &mut view),
            _ => {}
        }
        view
    }

    fn remove(&self, world: &mut World, collection: &str, id: &str) {
        let Some(object) = world.remove(collection, id) else {
            return;
        };
        match collection {
            "networks" => networks::detach_all(world, &object["id"]),
            "servers" => servers::release(world, &object["id"]),
            "zones" => world.remove_where("rrsets", |rrset| rrset["zone"] == object["id"]),
            _ => {}
        }
    }
}

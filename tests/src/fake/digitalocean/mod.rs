//! The DigitalOcean API.

mod account;
mod actions;
mod balancers;
mod catalog;
mod certificates;
mod clusters;
mod common;
mod databases;
mod domains;
mod droplets;
mod firewalls;
mod reserved_ips;
mod tags;
mod volumes;
mod vpcs;

use std::time::Duration;

use serde_json::{Value, json};

use super::cloud::{Cloud, Handler, Reply};
use super::fault::Quota;
use super::values::{unix_time_in, whole_seconds};
use super::world::World;

pub(super) struct DigitalOcean;

impl Cloud for DigitalOcean {
    fn specs(&self) -> &'static [&'static str] {
        &["digitalocean"]
    }

    fn routes(&self) -> &'static str {
        include_str!("routes.txt")
    }

    fn env(&self, origin: &str, token: &str) -> Vec<(&'static str, String)> {
        vec![("DIGITALOCEAN_API_URL", origin.to_owned()), ("DIGITALOCEAN_TOKEN", token.to_owned())]
    }

    fn seed(&self, world: &mut World) {
        account::seed(world);
        catalog::seed(world);
        vpcs::seed(world);
    }

    fn route(&self, operation: &str) -> Option<Handler> {
        let routes = [
            account::route,
            actions::route,
            balancers::route,
            catalog::route,
            certificates::route,
            clusters::route,
            databases::route,
            domains::route,
            droplets::route,
            firewalls::route,
            reserved_ips::route,
            tags::route,
            volumes::route,
            vpcs::route,
        ];
        routes.iter().find_map(|route| route(operation))
    }

    fn error(&self, status: u16, message: &str) -> Reply {
        common::error(status, message)
    }

    fn invalid(&self, message: &str) -> Reply {
        common::invalid(message)
    }

    fn rate_headers(&self, quota: Option<&Quota>) -> Vec<(&'static str, String)> {
        let (limit, remaining, until_next) = quota
            .map_or((5000, 4999, Duration::from_secs(3600)), |quota| {
                (quota.limit, quota.remaining, quota.until_next)
            });
        let mut headers = vec![
            ("ratelimit-limit", limit.to_string()),
            ("ratelimit-remaining", remaining.to_string()),
            ("ratelimit-reset", unix_time_in(until_next).to_string()),
        ];
        if quota.is_some_and(|quota| quota.exceeded) {
            headers.push(("retry-after", whole_seconds(until_next).to_string()));
        }
        headers
    }

    fn power_off(&self, world: &mut World, id: &str) -> Option<()> {
        world.edit("droplets", id, |droplet| droplet["status"] = json!("off"))
    }

    fn view(&self, world: &World, collection: &str, object: &Value) -> Value {
        let mut view = object.clone();
        match collection {
            "databases" => databases::derive(world, &mut view),
            "droplets" => droplets::derive(world, &mut view),
            "kubernetes_clusters" => clusters::derive(world, &mut view),
            "load_balancers" => balancers::derive(world, &mut view),
            "reserved_ips" => reserved_ips::derive(world, &mut view),
            "tags" => tags::derive(world, &mut view),
            _ => {}
        }
        view
    }

    fn remove(&self, world: &mut World, collection: &str, id: &str) {
        let Some(object) = world.remove(collection, id) else {
            return;
        };
        vpcs::leave(world, collection, &object);
        match collection {
            "domains" => domains::remove_records(world, id),
            "droplets" => droplets::release(world, &object["id"]),
            "tags" => tags::untag_all(world, &object["name"]),
            _ => {}
        }
    }
}

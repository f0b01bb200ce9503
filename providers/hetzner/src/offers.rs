//! What Hetzner sells today, asked before a plan deletes anything.

use std::time::SystemTime;

use kyku::provider::Proposal;
use kyku::{Error, Json, Result};
use kyku_http::Path;
use kyku_http::rest::{Unfit, items, not_offered};
use serde::Deserialize;

use crate::api::Hcloud;

#[derive(Deserialize)]
struct ServerType {
    name: String,
    architecture: String,
    disk: f64,
    locations: Vec<Stock>,
}

/// A server type in one location.
#[derive(Deserialize)]
struct Stock {
    name: String,
    available: Option<bool>,
    deprecation: Option<Deprecation>,
}

#[derive(Deserialize)]
struct Deprecation {
    unavailable_after: String,
}

#[derive(Deserialize)]
struct Image {
    architecture: String,
    status: String,
    disk_size: f64,
}

#[derive(Deserialize)]
struct Location {
    id: u64,
    name: String,
}

/// A size of load balancer.
#[derive(Deserialize)]
pub(crate) struct BalancerType {
    id: u64,
    pub name: String,
    pub max_services: usize,
    pub max_targets: usize,
}

impl ServerType {
    /// Why it cannot be ordered in `location`, if it cannot.
    fn obstacle(&self, location: &str) -> Option<String> {
        let name = &self.name;
        let Some(stock) = self.locations.iter().find(|stock| stock.name == location) else {
            return Some(format!("Hetzner has no server type {name:?} in {location}"));
        };
        // Hetzner's times are in UTC, so they sort as text.
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        if stock.deprecation.as_ref().is_some_and(|it| it.unavailable_after < now) {
            Some(format!("Hetzner no longer sells the server type {name:?} in {location}"))
        } else if stock.available == Some(false) {
            Some(format!("the server type {name:?} is sold out in {location} just now"))
        } else {
            None
        }
    }
}

/// Checks a server's type against its location and, for a new server, its image.
pub(crate) async fn check_server(cloud: &Hcloud, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    let Some(name) = proposal.sends("server_type").and_then(Json::as_str) else { return Ok(()) };
    let types = cloud.offers.all(cloud, Path::new("server_types"), "server_types").await?;
    let location = proposal.config.get("location").and_then(Json::as_str);
    let server_type = on_sale(&types, name, location)?;

    let resized = proposal.observed.filter(|_| proposal.changed.is_some());
    let disk = resized.and_then(|server| server.config.get("primary_disk_size")?.as_f64());
    if let Some(disk) = disk.filter(|disk| *disk > server_type.disk) {
        let message = format!("the server's disk of {disk} GB does not fit the type {name:?}");
        return Err(Error::new(message).help("choose a larger type: a disk cannot shrink").into());
    }
    match proposal.sends("image").and_then(Json::as_str) {
        Some(image) => Ok(check_image(image, &images(cloud, image).await?, server_type)?),
        None => Ok(()),
    }
}

fn on_sale<'a>(
    types: &'a [ServerType],
    name: &str,
    location: Option<&str>,
) -> Result<&'a ServerType> {
    let obstacle = |it: &ServerType| it.obstacle(location?);
    let message = match types.iter().find(|it| it.name == name) {
        Some(found) => match obstacle(found) {
            Some(message) => message,
            None => return Ok(found),
        },
        None => format!("Hetzner has no server type {name:?}"),
    };
    let others = types.iter().filter(|it| obstacle(it).is_none());
    Err(not_offered(message, name, others.map(|it| it.name.as_str())))
}

/// The image with this id, or those with this name: there is one for each architecture.
async fn images(cloud: &Hcloud, name: &str) -> Result<Vec<Image>, Unfit> {
    let images = Path::new("images");
    if let Ok(id) = name.parse::<u64>() {
        return Ok(Vec::from_iter(cloud.offers.one(cloud, images.segment(id), "image").await?));
    }
    let named = images.query("name", name).query("include_deprecated", true);
    Ok(cloud.offers.matching(cloud, named, "images").await?)
}

fn check_image(name: &str, images: &[Image], server_type: &ServerType) -> Result<()> {
    let ServerType { name: size, architecture, disk, .. } = server_type;
    let fitting = images.iter().find(|image| image.architecture == *architecture);
    let message = match (fitting, images.first()) {
        (None, None) => format!("Hetzner has no image {name:?}"),
        (None, Some(other)) => format!(
            "the image {name:?} is for {}, and the server type {size:?} is {architecture}",
            other.architecture
        ),
        (Some(image), _) if image.status != "available" => {
            format!("the image {name:?} is {}", image.status)
        }
        (Some(image), _) if image.disk_size > *disk => format!(
            "the image {name:?} needs a disk of {} GB, and the server type {size:?} has {disk}",
            image.disk_size
        ),
        (Some(_), _) => return Ok(()),
    };
    Err(Error::new(message).help("`hcloud image list` shows each image, with what it needs"))
}

/// The balancer type of this name, or with this id.
pub(crate) async fn balancer_type(cloud: &Hcloud, name: &str) -> Result<BalancerType, Unfit> {
    const KEY: &str = "load_balancer_types";
    let mut types: Vec<BalancerType> = cloud.offers.all(cloud, Path::new(KEY), KEY).await?;
    let is_it = |it: &BalancerType| it.name == name || it.id.to_string() == name;
    if let Some(position) = types.iter().position(is_it) {
        return Ok(types.swap_remove(position));
    }
    let message = format!("Hetzner has no load balancer type {name:?}");
    Err(not_offered(message, name, types.iter().map(|it| it.name.as_str())).into())
}

/// Checks a balancer's location, its type against what it must hold, and its certificates.
pub(crate) async fn check_balancer(cloud: &Hcloud, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    let config = proposal.config;
    if let Some(name) = proposal.sends("location").and_then(Json::as_str) {
        let all: Vec<Location> =
            cloud.offers.all(cloud, Path::new("locations"), "locations").await?;
        if !all.iter().any(|it| it.name == name || it.id.to_string() == name) {
            let message = format!("Hetzner has no location {name:?}");
            return Err(not_offered(message, name, all.iter().map(|it| it.name.as_str())).into());
        }
    }

    let is_sent = |key| proposal.sends(key).is_some();
    if let Some(name) = config.get("load_balancer_type").and_then(Json::as_str)
        && ["load_balancer_type", "services", "targets"].into_iter().any(is_sent)
    {
        let BalancerType { max_services, max_targets, .. } = balancer_type(cloud, name).await?;
        for (key, what, most) in
            [("services", "listeners", max_services), ("targets", "targets", max_targets)]
        {
            if items(config, key).len() > most {
                let error = Error::new(format!("a {name:?} balancer takes at most {most} {what}"));
                return Err(error
                    .help("set a larger `load_balancer_type` in `custom_config`")
                    .into());
            }
        }
    }

    let services = if is_sent("services") { items(config, "services") } else { &[] };
    let certificates = services.iter().flat_map(|service| items(service, "http.certificates"));
    for id in certificates.filter_map(Json::as_u64) {
        let path = Path::new("certificates").segment(id);
        if cloud.offers.one::<Json>(cloud, path, "certificate").await?.is_none() {
            let error = Error::new(format!("the project has no certificate {id}"));
            return Err(error
                .help("give its number, as `hcloud certificate list` shows it")
                .into());
        }
    }
    Ok(())
}

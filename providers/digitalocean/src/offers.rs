//! What DigitalOcean sells today, asked before a plan deletes anything.

use kyku::provider::Proposal;
use kyku::provider::decide::version_matches;
use kyku::{Error, Json, Result};
use kyku_http::Path;
use kyku_http::rest::{Unfit, items, not_offered};
use serde::Deserialize;
use serde_json::json;

use crate::api::Ocean;

#[derive(Deserialize)]
struct Region {
    slug: String,
    /// Whether it takes new Droplets.
    available: bool,
    features: Vec<String>,
}

#[derive(Deserialize)]
struct Size {
    slug: String,
    available: bool,
    regions: Vec<String>,
    disk: u64,
}

#[derive(Deserialize)]
struct Image {
    status: Option<String>,
    #[serde(default)]
    regions: Vec<String>,
    min_disk_size: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EngineOptions {
    regions: Vec<String>,
    versions: Vec<String>,
    layouts: Vec<Layout>,
}

#[derive(Deserialize)]
struct Layout {
    num_nodes: u64,
    sizes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClusterOptions {
    regions: Vec<Slug>,
    versions: Vec<Slug>,
    sizes: Vec<Slug>,
}

#[derive(Deserialize)]
struct Slug {
    slug: String,
}

fn sent<'a>(proposal: &Proposal<'a>, key: &str) -> Option<&'a str> {
    proposal.sends(key)?.as_str()
}

/// Refuses a `what` that is not offered. An empty list of offers proves nothing.
fn require_among(what: &str, declared: Option<&str>, offered: &[impl AsRef<str>]) -> Result<()> {
    let offered: Vec<_> = offered.iter().map(AsRef::as_ref).collect();
    match declared {
        Some(name) if !offered.is_empty() && !offered.contains(&name) => {
            Err(not_offered(format!("DigitalOcean has no {what} {name:?}"), name, offered))
        }
        _ => Ok(()),
    }
}

/// The region that the object is to be made in, which must exist.
async fn region(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<Option<Region>, Unfit> {
    let Some(name) = sent(proposal, "region") else { return Ok(None) };
    let regions: Vec<Region> = cloud.offers.all(cloud, Path::new("regions"), "regions").await?;
    let slugs: Vec<_> = regions.iter().map(|region| &region.slug).collect();
    require_among("region", Some(name), &slugs)?;
    Ok(regions.into_iter().find(|region| region.slug == name))
}

pub(crate) async fn check_region(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    region(cloud, proposal).await.map(drop)
}

pub(crate) async fn check_volume(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    match region(cloud, proposal).await? {
        Some(Region { slug, features, .. }) if !features.iter().any(|it| it == "storage") => {
            let error = Error::new(format!("DigitalOcean has no volumes in {slug}"));
            Err(error.help("choose another region").into())
        }
        _ => Ok(()),
    }
}

pub(crate) async fn check_balancer(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    check_region(cloud, proposal).await?;
    let rules = proposal.sends("forwarding_rules").and_then(Json::as_array);
    for id in rules.into_iter().flatten().filter_map(|rule| rule.get("certificate_id")?.as_str()) {
        let path = Path::new("certificates").segment(id);
        if cloud.offers.one::<Json>(cloud, path, "certificate").await?.is_none() {
            let error = Error::new(format!("the team has no certificate {id}"));
            return Err(error
                .help("give its id, as `doctl compute certificate list` shows it")
                .into());
        }
    }
    Ok(())
}

/// Checks a Droplet's region and size, and the image of a new one against both.
pub(crate) async fn check_droplet(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    if let Some(Region { slug, available: false, .. }) = region(cloud, proposal).await? {
        let error = Error::new(format!("DigitalOcean takes no new Droplets in {slug}"));
        return Err(error.help("choose another region").into());
    }
    let Some(name) = sent(proposal, "size") else { return Ok(()) };
    let sizes = cloud.offers.all(cloud, Path::new("sizes"), "sizes").await?;
    let region = proposal.config.get("region").and_then(Json::as_str);
    let size = on_sale(&sizes, name, region)?;

    let resized = proposal.observed.filter(|_| proposal.changed.is_some());
    let disk = resized.and_then(|droplet| droplet.facts.get("disk")?.as_u64());
    if let Some(disk) = disk.filter(|disk| *disk > size.disk) {
        let message = format!("the Droplet's disk of {disk} GB does not fit the size {name:?}");
        return Err(Error::new(message).help("choose a larger size: a disk cannot shrink").into());
    }
    let Some(name) = sent(proposal, "image") else { return Ok(()) };
    let image = cloud.offers.one(cloud, Path::new("images").segment(name), "image").await?;
    Ok(check_image(name, image, size, region)?)
}

fn on_sale<'a>(sizes: &'a [Size], name: &str, region: Option<&str>) -> Result<&'a Size> {
    let is_there = |size: &Size| region.is_none_or(|name| size.regions.iter().any(|it| it == name));
    let offered = || sizes.iter().filter(|size| size.available && is_there(size));
    offered().find(|size| size.slug == name).ok_or_else(|| {
        let place = region.map(|region| format!(" in {region}")).unwrap_or_default();
        let message = format!("DigitalOcean has no size {name:?}{place}");
        not_offered(message, name, offered().map(|size| size.slug.as_str()))
    })
}

fn check_image(name: &str, image: Option<Image>, size: &Size, region: Option<&str>) -> Result<()> {
    let refuse = |message: String| {
        Err(Error::new(message).help("`doctl compute image list --public` shows each image"))
    };
    let Some(Image { status, regions, min_disk_size }) = image else {
        return refuse(format!("DigitalOcean has no image {name:?}"));
    };
    if let Some(status @ ("pending" | "deleted" | "retired")) = status.as_deref() {
        return refuse(format!("the image {name:?} is {status}"));
    }
    if let Some(region) = region
        && !regions.is_empty()
        && !regions.iter().any(|it| it == region)
    {
        let error = Error::new(format!("the image {name:?} is not in {region}"));
        return Err(error.help(format!("transfer it there, or use {}", regions.join(" or "))));
    }
    match min_disk_size {
        Some(least) if least > size.disk => Err(Error::new(format!(
            "the image {name:?} needs a disk of {least} GB, and the size {:?} has {}",
            size.slug, size.disk
        ))
        .help("choose a larger size")),
        _ => Ok(()),
    }
}

/// Checks a database's region, version, size and number of nodes against those of its engine.
pub(crate) async fn check_database(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    let config = proposal.config;
    let Some(engine) = config.get("engine").and_then(Json::as_str) else { return Ok(()) };
    let all = cloud.offers.one::<Json>(cloud, Path::new("databases/options"), "options").await?;
    let Some(options) = all.as_ref().and_then(|all| all.get(engine)) else { return Ok(()) };
    let EngineOptions { regions, versions, layouts } = kyku_http::decode(options)?;
    require_among(&format!("{engine} databases in"), sent(proposal, "region"), &regions)?;
    require_among(&format!("{engine} version"), sent(proposal, "version"), &versions)?;

    let is_resized = ["size", "num_nodes"].into_iter().any(|key| proposal.sends(key).is_some());
    let nodes = config.get("num_nodes").and_then(Json::as_u64).filter(|_| is_resized);
    let Some(layout) = layouts.iter().find(|it| Some(it.num_nodes) == nodes) else { return Ok(()) };
    let what = match layout.num_nodes {
        1 => "database of the size".to_owned(),
        nodes => format!("database of {nodes} nodes of the size"),
    };
    Ok(require_among(&what, config.get("size").and_then(Json::as_str), &layout.sizes)?)
}

/// Checks a cluster's region and version, and the size of each pool that is to be made.
pub(crate) async fn check_cluster(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    let options = cloud.offers.one(cloud, Path::new("kubernetes/options"), "options").await?;
    let ClusterOptions { regions, versions, sizes } = options.unwrap_or_default();
    let slugs = |list: Vec<Slug>| list.into_iter().map(|it| it.slug).collect::<Vec<_>>();
    let (regions, versions, sizes) = (slugs(regions), slugs(versions), slugs(sizes));
    let updated = proposal.observed.filter(|_| proposal.changed.is_some());
    require_among("Kubernetes in", sent(proposal, "region"), &regions)?;

    // A create sends the version as it is declared. An upgrade picks the patch itself.
    let is_met = |version: &str, slug: &str| match updated {
        Some(_) => version_matches(&json!(version), &json!(slug)),
        None => version == "latest" || slug.strip_prefix(version).is_some_and(ends_a_number),
    };
    let unmet =
        sent(proposal, "version").filter(|it| !versions.iter().any(|slug| is_met(it, slug)));
    require_among("Kubernetes version", unmet, &versions)?;

    let present = updated.map_or(&[][..], |cluster| items(&cluster.config, "node_pools"));
    for pool in proposal.sends("node_pools").and_then(Json::as_array).into_iter().flatten() {
        let is_it =
            |other: &Json| ["name", "size"].iter().all(|key| other.get(key) == pool.get(key));
        if !present.iter().any(is_it) {
            require_among("node size", pool.get("size").and_then(Json::as_str), &sizes)?;
        }
    }
    Ok(())
}

/// Whether a version that goes on with `rest` was cut between two of its numbers.
fn ends_a_number(rest: &str) -> bool {
    !rest.starts_with(|c: char| c.is_ascii_digit())
}

//! Asking Google what it offers, before a plan deletes anything. Each function gives the reason to
//! refuse, if there is one.

use kyku::provider::{ApiError, ApiResult};
use kyku::{Error, Json};
use kyku_http::Path;
use kyku_http::rest::items;

use crate::api::names::{last, relative, whole};
use crate::api::patch::get;
use crate::api::{Google, Service, at};

/// What a zone offers.
#[derive(Clone, Copy)]
pub(super) enum Zonal {
    MachineType,
    DiskType,
}

pub(super) async fn in_zone(
    google: &Google,
    zone: &str,
    sort: Zonal,
    name: &str,
) -> ApiResult<Option<Error>> {
    let (collection, words, command) = match sort {
        Zonal::MachineType => ("machineTypes", "machine type", "machine-types"),
        Zonal::DiskType => ("diskTypes", "disk type", "disk-types"),
    };
    let path = at(&google.root()).join("zones").segment(zone).join(collection).segment(last(name));
    if google.api(Service::Compute)?.get_opt::<Json>(path).await?.is_some() {
        return Ok(None);
    }
    let error = Error::new(format!("the zone {zone} has no {words} `{name}`"));
    Ok(Some(error.help(format!("check its spelling with `gcloud compute {command} list`"))))
}

/// The image must exist, and fit on a disk of `disk_gb` if that is given.
pub(super) async fn image(
    google: &Google,
    link: &str,
    disk_gb: Option<u64>,
) -> ApiResult<Option<Error>> {
    let Some(name) = image_name(&google.root(), link) else {
        return Ok(None);
    };
    let Some(image) = google.api(Service::Compute)?.get_opt::<Json>(at(&name)).await? else {
        let error = Error::new(format!("there is no image `{name}`"));
        return Ok(Some(error.help("check its spelling with `gcloud compute images list`")));
    };
    match (disk_gb, whole(get(&image, "diskSizeGb"))) {
        (Some(size), Some(least)) if size < least => {
            let error =
                Error::new(format!("the image `{name}` does not fit on a disk of {size} GB"));
            Ok(Some(error.help(format!("give the disk {least} GB or more"))))
        }
        _ => Ok(None),
    }
}

/// The resource name of an image, from a link or from a name within the project `root`.
fn image_name(root: &str, link: &str) -> Option<String> {
    let name = relative(link).trim_start_matches('/');
    if name.starts_with("projects/") {
        return Some(name.to_owned());
    }
    name.starts_with("global/").then(|| format!("{root}/{name}"))
}

pub(super) async fn database_tier(google: &Google, tier: &str) -> ApiResult<Option<Error>> {
    // A custom tier is any mix of cores and memory, and no list holds those.
    if tier.starts_with("db-custom-") {
        return Ok(None);
    }
    let tiers = sql_list(google, at(&google.root()).join("tiers")).await?;
    if tiers.iter().any(|known| get(known, "tier") == tier) {
        return Ok(None);
    }
    let error = Error::new(format!("Cloud SQL has no tier `{tier}`"));
    Ok(Some(error.help("check its spelling with `gcloud sql tiers list`")))
}

/// Cloud SQL lists its versions nowhere but in the flags that apply to them.
pub(super) async fn database_version(google: &Google, version: &str) -> ApiResult<Option<Error>> {
    let flags = sql_list(google, Path::new("flags")).await?;
    let mut known = flags.iter().flat_map(|flag| items(flag, "appliesTo")).filter_map(Json::as_str);
    if known.any(|major| starts_with_words(version, major, &['_'])) {
        return Ok(None);
    }
    let error = Error::new(format!("Cloud SQL has no version {version}"));
    Ok(Some(error.help("check `version` against those in `gcloud sql instances create --help`")))
}

async fn sql_list(google: &Google, path: Path) -> ApiResult<Vec<Json>> {
    let reply: Json = google.api(Service::Sql)?.get(path).await?;
    match items(&reply, "items") {
        [] => Err(ApiError::fatal("Cloud SQL sent an empty list of what it offers")),
        listed => Ok(listed.to_vec()),
    }
}

pub(super) async fn cluster_version(
    google: &Google,
    region: &str,
    version: &str,
) -> ApiResult<Option<Error>> {
    if matches!(version, "" | "-" | "latest") {
        return Ok(None);
    }
    let path = at(&google.root()).join("locations").segment(region).join("serverConfig");
    let config: Json = google.api(Service::Container)?.get(path).await?;
    let in_channels = items(&config, "channels").iter().flat_map(|it| items(it, "validVersions"));
    let known = items(&config, "validMasterVersions").iter().chain(in_channels);
    let known: Vec<_> = known.filter_map(Json::as_str).collect();
    if known.is_empty() {
        return Err(ApiError::fatal(format!("GKE lists no versions for {region}")));
    }
    if known.iter().any(|whole| starts_with_words(whole, version, &['.', '-'])) {
        return Ok(None);
    }
    let error = Error::new(format!("GKE does not offer Kubernetes {version} in {region}"));
    Ok(Some(error.help("choose one from `gcloud container get-server-config`")))
}

/// Whether `text` is `start`, or goes on from it after a separator.
fn starts_with_words(text: &str, start: &str, separators: &[char]) -> bool {
    text.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(separators))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_named_in_full_whatever_form_it_was_given_in() {
        let full = "projects/p/global/images/family/f";
        let link = format!("https://www.googleapis.com/compute/v1/{full}");
        for given in [full, &link, "global/images/family/f"] {
            assert_eq!(image_name("projects/p", given).as_deref(), Some(full));
        }
        assert_eq!(image_name("projects/p", "debian-cloud/debian-12"), None);
    }

    #[test]
    fn a_version_matches_by_whole_numbers() {
        assert!(starts_with_words("1.33.5-gke.1", "1.33", &['.', '-']));
        assert!(!starts_with_words("1.33.5-gke.1", "1.3", &['.', '-']));
        assert!(starts_with_words("MYSQL_8_0_46", "MYSQL_8_0", &['_']));
        assert!(!starts_with_words("POSTGRES_166", "POSTGRES_16", &['_']));
    }
}

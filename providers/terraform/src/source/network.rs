//! Terraform's network mirror protocol.

use std::collections::{BTreeMap, BTreeSet};

use kyku::{Error, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::http::{Fetched, Http, as_folder, resolve};
use super::{Package, VARIABLE, Zip};
use crate::address::Address;
use crate::lock::{Checksum, Version, is_platform, parse_version};

pub struct NetworkMirror {
    http: Http,
    base: Url,
}

/// The builds of one version, by platform.
pub type Release = BTreeMap<String, Build>;

pub struct Build {
    pub package: Package,
    /// The protocol lets a mirror tell none.
    pub checksums: BTreeSet<Checksum>,
}

#[derive(Deserialize)]
struct Index {
    versions: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Archives {
    archives: BTreeMap<String, Archive>,
}

#[derive(Deserialize)]
struct Archive {
    url: String,
    hashes: Option<Vec<String>>,
}

impl NetworkMirror {
    pub fn new(url: &str) -> Result<Self> {
        let base = Url::parse(url).map_err(|error| {
            Error::new(format!("{VARIABLE} is not a URL: {error}"))
                .help("set it to a mirror's folder or https URL, or unset it")
        })?;
        Ok(Self { http: Http::new(&base)?, base: as_folder(base) })
    }

    pub async fn versions(&self, address: &Address) -> Result<BTreeSet<Version>> {
        let indexes = self.documents::<Index>(address, "index").await?;
        let texts = indexes.iter().flat_map(|index| index.body.versions.keys());
        Ok(texts.filter_map(|text| parse_version(text)).collect())
    }

    /// The version under each host that has it.
    pub async fn releases(&self, address: &Address, version: &Version) -> Result<Vec<Release>> {
        let mut releases = Vec::new();
        for document in self.documents::<Archives>(address, &version.to_string()).await? {
            let mut release = Release::new();
            for (platform, archive) in document.body.archives {
                if is_platform(&platform) {
                    let zip = Zip::Remote(self.http.clone(), resolve(&document.url, &archive.url)?);
                    let hashes = archive.hashes.iter().flatten();
                    let checksums = hashes.filter_map(|text| Checksum::parse(text)).collect();
                    release.insert(platform, Build { package: Package::Zip(zip), checksums });
                }
            }
            releases.push(release);
        }
        Ok(releases)
    }

    /// A bucket answers 403 for what it lacks, so one host's error is dropped if the other answers.
    async fn documents<T: serde::de::DeserializeOwned>(
        &self,
        address: &Address,
        stem: &str,
    ) -> Result<Vec<Fetched<T>>> {
        let (namespace, name) = (address.namespace(), address.name());
        let (mut documents, mut first_error) = (Vec::new(), None);
        for host in address.mirror_hosts() {
            // Without `./`, a host with a port would read as a scheme.
            let url = resolve(&self.base, &format!("./{host}/{namespace}/{name}/{stem}.json"))?;
            match self.http.json(&url).await {
                Ok(document) => documents.extend(document),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        match first_error {
            Some(error) if documents.is_empty() => Err(error),
            _ => Ok(documents),
        }
    }
}

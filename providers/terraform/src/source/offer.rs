//! What a source says of one version, from which its pin is made.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use kyku::{Error, Result};

use super::folder::FolderMirror;
use super::http::Fetched;
use super::network::NetworkMirror;
use super::registry::{Download, Registry};
use super::versions::check_protocols;
use super::{Package, Source, Zip, signature};
use crate::address::{Address, OPENTOFU};
use crate::cache::progress::Progress;
use crate::cache::{Cache, archive};
use crate::lock::{Checksum, Checksums, Version, is_platform, platform};

pub struct Offer {
    /// This machine's package.
    pub package: Package,
    /// Those of this machine's are claims that the package must bear out. There may be none.
    pub checksums: Checksums,
    pub signed: Signed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signed {
    ByKey(String),
    /// OpenTofu's registry has no key of this publisher.
    NoKey,
    /// The mirror protocols have no signatures.
    NotInMirror,
}

impl Source {
    /// At least one. A mirror can have more: under two hosts, or in two layouts.
    pub async fn offers(
        &self,
        address: &Address,
        version: &Version,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Vec<Offer>> {
        let offers = match self {
            Self::Registry => from_registry(address, version).await?.into_iter().collect(),
            Self::Network(url) => from_network(url, address, version).await?,
            Self::Folder(mirror) => from_folder(mirror, address, version, cache, progress).await?,
        };
        if offers.is_empty() {
            // This fails, and lists the platforms that there are.
            self.packages(address, version).await?;
            return Err(self.lacks(address, version, &[]));
        }
        Ok(offers)
    }
}

async fn from_network(url: &str, address: &Address, version: &Version) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    for mut release in NetworkMirror::new(url)?.releases(address, version).await? {
        let told = release.iter().filter(|(_, build)| !build.checksums.is_empty());
        let checksums = told.map(|(name, build)| (name.clone(), build.checksums.clone())).collect();
        if let Some(build) = release.remove(&platform()) {
            offers.push(Offer { package: build.package, checksums, signed: Signed::NotInMirror });
        }
    }
    Ok(offers)
}

async fn from_folder(
    mirror: &FolderMirror,
    address: &Address,
    version: &Version,
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<Vec<Offer>> {
    let (here, others): (Vec<_>, Vec<_>) =
        mirror.builds(address, version)?.into_iter().partition(|(each, _)| *each == platform());
    let mut checksums = Checksums::new();
    for (platform, package) in others {
        if here.is_empty() || checksums.contains_key(&platform) {
            continue;
        }
        let found = match package {
            Package::Unpacked(folder) => [cache.checksum_of(&folder, progress).await?].into(),
            Package::Zip(Zip::File(path)) => {
                progress.step(format!("checking {}", path.display()));
                tokio::task::spawn_blocking(move || checksums_of_zip(path)).await??
            }
            Package::Zip(Zip::Remote(..)) => continue,
        };
        checksums.insert(platform, found);
    }
    let offer =
        |(_, package)| Offer { package, checksums: checksums.clone(), signed: Signed::NotInMirror };
    Ok(here.into_iter().map(offer).collect())
}

fn checksums_of_zip(path: PathBuf) -> Result<BTreeSet<Checksum>> {
    let read = || -> Result<_> {
        let mut zip = File::open(&path)?;
        Ok([archive::checksum(&mut zip)?, archive::read(&mut zip, None)?.files].into())
    };
    read().map_err(|error| error.context(format!("cannot read {path:?}")))
}

async fn from_registry(address: &Address, version: &Version) -> Result<Option<Offer>> {
    let registry = Registry::discover(address).await?;
    let Some(download) = registry.download(version, &platform()).await? else { return Ok(None) };
    check_protocols(address, version, download.body.protocols.as_deref())?;
    let verify = async {
        let sums = registry.file(&download, &download.body.shasums_url).await?;
        let signed = check_signature(&registry, &download, address, &sums).await?;
        Result::<_>::Ok((signed, checksums(&download.body, &String::from_utf8_lossy(&sums))?))
    };
    let (signed, checksums) = verify
        .await
        .map_err(|error| error.context(format!("cannot verify {} {version}", address.short())))?;
    Ok(Some(Offer { package: registry.package(&download)?, checksums, signed }))
}

async fn check_signature(
    registry: &Registry,
    download: &Fetched<Download>,
    address: &Address,
    sums: &[u8],
) -> Result<Signed> {
    let keys = download.body.signing_keys.iter().flat_map(|it| it.gpg_public_keys.iter().flatten());
    let keys: Vec<&str> = keys.map(|key| key.ascii_armor.as_str()).collect();
    if keys.is_empty() {
        return without_keys(address);
    }
    let signature = match download.body.shasums_signature_url.as_deref() {
        None | Some("") => return Err(distrust("its checksums are not signed")),
        Some(url) => registry.file(download, url).await?,
    };
    signature::signer(sums, &signature, &keys).map(Signed::ByKey).ok_or_else(|| {
        distrust("the signature of its checksums is wrong, or is by none of the registry's keys")
    })
}

/// OpenTofu's registry lists providers whose publishers gave it no key. No other registry may.
fn without_keys(address: &Address) -> Result<Signed> {
    if address.registry() == OPENTOFU {
        return Ok(Signed::NoKey);
    }
    Err(distrust("the registry has no signing key for it"))
}

/// Each platform's checksums, from the text of `SHA256SUMS`.
fn checksums(download: &Download, sums: &str) -> Result<Checksums> {
    let entries = sums.lines().filter_map(|line| {
        let (digest, file) = line.trim().split_once(char::is_whitespace)?;
        Some((file.trim_start().trim_start_matches('*'), Checksum::of_zip_in_hex(digest)?))
    });
    let here = platform();
    let prefix = download.filename.strip_suffix(&format!("{here}.zip"));
    let mut checksums = Checksums::new();
    for (file, checksum) in entries {
        let other = prefix.and_then(|prefix| file.strip_prefix(prefix)?.strip_suffix(".zip"));
        if file == download.filename {
            checksums.insert(here.clone(), [checksum].into());
        } else if let Some(other) = other.filter(|other| is_platform(other)) {
            checksums.insert(other.to_owned(), [checksum].into());
        }
    }
    let claimed = Checksum::of_zip_in_hex(&download.shasum);
    if claimed.is_none() || checksums.get(&here).and_then(BTreeSet::first) != claimed.as_ref() {
        return Err(distrust("the registry's checksum is not the one in its signed list"));
    }

    // An `h1:` is not signed, so one is taken only beside the `zh:` that is.
    for (platform, told) in download.packages.iter().flatten() {
        let told = told.hashes.iter().flatten().filter_map(|text| Checksum::parse(text));
        let told: BTreeSet<_> = told.collect();
        if let Some(signed) = checksums.get_mut(platform).filter(|it| it.is_subset(&told)) {
            signed.extend(told.into_iter().filter(|checksum| !checksum.is_of_zip()));
        }
    }
    Ok(checksums)
}

fn distrust(cause: &str) -> Error {
    Error::new(cause).help("nothing was installed; tell whoever publishes the provider")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_opentofus_registry_may_have_no_key() {
        let of = |address: &str| without_keys(&address.parse().unwrap()).ok();
        assert_eq!(of("a/b"), Some(Signed::NoKey));
        assert_eq!(of("registry.terraform.io/a/b"), Some(Signed::NoKey));
        assert_eq!(of("example.com/a/b"), None);
    }
}

//! Where packages come from: a provider's registry, or the one mirror that stands for all of them.

pub mod folder;
#[cfg(feature = "download")]
pub mod http;
#[cfg(feature = "download")]
pub mod network;
#[cfg(feature = "tools")]
pub mod offer;
#[cfg(feature = "download")]
pub mod registry;
#[cfg(feature = "tools")]
mod signature;
#[cfg(feature = "tools")]
mod versions;

use std::fmt;
use std::path::PathBuf;

use kyku::{Error, Result};

use self::folder::FolderMirror;
use crate::address::Address;
use crate::lock::{Version, platform};

pub const VARIABLE: &str = "KYKU_PROVIDER_MIRROR";

pub enum Source {
    /// The registry in each provider's address.
    Registry,
    Folder(FolderMirror),
    /// The URL of a network mirror. It is parsed when it is needed, which a warm cache never does.
    Network(String),
}

/// One build of a provider for one platform.
pub enum Package {
    /// It is run where it is.
    Unpacked(PathBuf),
    Zip(Zip),
}

pub enum Zip {
    File(PathBuf),
    #[cfg(feature = "download")]
    Remote(http::Http, url::Url),
}

impl Source {
    pub fn from_env() -> Result<Self> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        Ok(match value.to_str().map(str::trim) {
            Some("") => Self::Registry,
            Some(url) if url.contains("://") => Self::Network(url.to_owned()),
            _ => Self::Folder(FolderMirror::new(std::path::absolute(value)?)),
        })
    }

    /// This machine's builds of a version: at least one. Nothing about them is verified.
    pub async fn packages(&self, address: &Address, version: &Version) -> Result<Vec<Package>> {
        let builds: Vec<(String, Package)> = match self {
            Self::Folder(mirror) => mirror.builds(address, version)?,
            #[cfg(feature = "download")]
            Self::Network(url) => {
                let releases = network::NetworkMirror::new(url)?.releases(address, version).await?;
                let builds = releases.into_iter().flatten();
                builds.map(|(platform, build)| (platform, build.package)).collect()
            }
            #[cfg(feature = "download")]
            Self::Registry => {
                let registry = registry::Registry::discover(address).await?;
                let download = registry.download(version, &platform()).await?;
                let download = download.ok_or_else(|| self.lacks(address, version, &[]))?;
                return Ok(vec![registry.package(&download)?]);
            }
            #[cfg(not(feature = "download"))]
            Self::Network(_) | Self::Registry => return Err(not_cached(address, version)),
        };
        let (here, others): (Vec<_>, Vec<_>) =
            builds.into_iter().partition(|(each, _)| *each == platform());
        if here.is_empty() {
            let others: Vec<_> = others.into_iter().map(|(platform, _)| platform).collect();
            return Err(self.lacks(address, version, &others));
        }
        Ok(here.into_iter().map(|(_, package)| package).collect())
    }

    /// For a version with no build for this machine, but for these `platforms`.
    pub fn lacks(&self, address: &Address, version: &Version, platforms: &[String]) -> Error {
        let mut message =
            format!("{self} has no build of {} {version} for {}", address.short(), platform());
        let mut platforms = platforms.to_vec();
        platforms.sort();
        platforms.dedup();
        if !platforms.is_empty() {
            message += &format!(", only for: {}", platforms.join(", "));
        }
        Error::new(message).help(match self {
            Self::Registry => {
                format!("choose another version, or put a build in a mirror and set {VARIABLE}")
            }
            _ => format!("add it to the mirror, or unset {VARIABLE} to use the registry"),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Registry => f.write_str("the registry"),
            Self::Folder(mirror) => write!(f, "the mirror {:?}", mirror.root()),
            // The URL may hold a password.
            Self::Network(_) => write!(f, "the mirror at {VARIABLE}"),
        }
    }
}

#[cfg(not(feature = "download"))]
pub fn not_cached(address: &Address, version: &Version) -> Error {
    Error::new(format!(
        "{} {version} is not in the cache, and this stack was built without the feature `download` of `kyku-terraform`",
        address.short()
    ))
    .help("run `kyku provider install`")
}

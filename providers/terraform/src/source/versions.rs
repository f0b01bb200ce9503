//! Chooses the version to pin, of those that a source has.

use std::collections::BTreeMap;

use kyku::__private::closest;
use kyku::{Error, Result};

use super::network::NetworkMirror;
use super::registry::{Listed, Registry};
use super::{Source, VARIABLE};
use crate::address::Address;
use crate::cache::progress::Progress;
use crate::lock::{Constraint, Version, is_platform, parse_version, platform};

const SHOWN_VERSIONS: usize = 5;

impl Source {
    /// The newest version that `constraint` allows.
    pub async fn choose(
        &self,
        address: &Address,
        constraint: &Constraint,
        progress: &dyn Progress,
    ) -> Result<Version> {
        let mut listed = BTreeMap::new();
        let versions = match self {
            Self::Folder(mirror) => mirror.versions(address)?,
            Self::Network(url) => NetworkMirror::new(url)?.versions(address).await?,
            Self::Registry => {
                if let Some(listing) = Registry::discover(address).await?.listing().await? {
                    for warning in listing.warnings.iter().flatten() {
                        progress.step(format!("warning: {} says: {warning}", address.registry()));
                    }
                    let versions = listing.versions.into_iter().flatten();
                    listed
                        .extend(versions.filter_map(|it| Some((parse_version(&it.version)?, it))));
                }
                listed.keys().cloned().collect()
            }
        };
        let newest_first: Vec<Version> = versions.into_iter().rev().collect();
        if newest_first.is_empty() {
            return Err(self.unknown_provider(address));
        }
        let Some(version) = newest_first.iter().find(|version| constraint.allows(version)) else {
            return Err(self.unknown_version(address, constraint, &newest_first));
        };
        if let Some(Err(error)) = listed.get(version).map(|it| self.check(address, version, it)) {
            // An older version is never taken silently, since the choice would depend on the machine.
            let usable = listed.iter().rev().find(|(version, listed)| {
                version.pre.is_empty() && self.check(address, version, listed).is_ok()
            });
            return Err(match usable {
                Some((usable, _)) => {
                    error.help(format!("`--version {usable}` is the newest that works here"))
                }
                None => error,
            });
        }
        Ok(version.clone())
    }

    /// A registry need not list protocols or platforms, and then the download is left to tell.
    fn check(&self, address: &Address, version: &Version, listed: &Listed) -> Result<()> {
        check_protocols(address, version, listed.protocols.as_deref())?;
        let platforms = listed.platforms.iter().flatten();
        let platforms: Vec<_> = platforms
            .map(|platform| format!("{}_{}", platform.os, platform.arch))
            .filter(|name| is_platform(name))
            .collect();
        if platforms.is_empty() || platforms.contains(&platform()) {
            return Ok(());
        }
        Err(self.lacks(address, version, &platforms))
    }

    fn unknown_provider(&self, address: &Address) -> Error {
        let known = match self {
            Self::Folder(mirror) => mirror.addresses().unwrap_or_default(),
            _ => Vec::new(),
        };
        let known: Vec<_> = known.iter().filter(|other| !other.is_same(address)).collect();
        let name = closest(address.name(), known.iter().map(|other| other.name()));
        let near = known
            .iter()
            .filter(|other| Some(other.name()) == name)
            .min_by_key(|other| other.namespace() != address.namespace());
        let help = match (near, self) {
            (Some(near), _) if near.registry() == address.registry() => {
                format!("did you mean `{}/{}`?", near.namespace(), near.name())
            }
            (Some(near), _) => format!("did you mean `{near}`?"),
            (None, Self::Registry) => {
                "check its spelling, and give its namespace too, as in `cloudflare/cloudflare`"
                    .into()
            }
            (None, _) => format!("add it to the mirror, or unset {VARIABLE} to use the registry"),
        };
        Error::new(format!("{self} has no provider {}", address.short())).help(help)
    }

    fn unknown_version(
        &self,
        address: &Address,
        constraint: &Constraint,
        newest_first: &[Version],
    ) -> Error {
        let texts: Vec<String> = newest_first.iter().map(Version::to_string).collect();
        let near = constraint
            .exact()
            .and_then(|exact| closest(&exact.to_string(), texts.iter().map(String::as_str)));
        let newest = texts[..texts.len().min(SHOWN_VERSIONS)].join(", ");
        let wanted = match constraint.to_string() {
            text if text.is_empty() => "stable version".to_owned(),
            text => format!("version {text}"),
        };
        Error::new(format!("{self} has no {wanted} of {}", address.short())).help(match near {
            Some(near) => format!("did you mean `{near}`? The newest are: {newest}"),
            None => format!("choose one with `--version`; the newest are: {newest}"),
        })
    }
}

pub fn check_protocols(
    address: &Address,
    version: &Version,
    protocols: Option<&[String]>,
) -> Result<()> {
    let protocols = protocols.unwrap_or_default();
    let is_spoken = |protocol: &String| matches!(protocol.split('.').next(), Some("5" | "6"));
    if protocols.is_empty() || protocols.iter().any(is_spoken) {
        return Ok(());
    }
    Err(Error::new(format!(
        "{} {version} speaks plugin protocols {protocols:?}, and Kyku speaks 5 and 6",
        address.short()
    ))
    .help("choose another version with `--version`"))
}

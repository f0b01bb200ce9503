//! A mirror in a folder, in either of Terraform's layouts:
//! `HOST/NAMESPACE/TYPE/VERSION/PLATFORM/` and `HOST/NAMESPACE/TYPE/terraform-provider-TYPE_VERSION_PLATFORM.zip`.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use kyku::{Error, Result};

use super::{Package, VARIABLE, Zip};
use crate::address::Address;
use crate::lock::{Version, is_platform, parse_version};

pub struct FolderMirror {
    root: PathBuf,
}

struct Build {
    version: Version,
    platform: String,
    package: Package,
}

impl FolderMirror {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn versions(&self, address: &Address) -> Result<BTreeSet<Version>> {
        Ok(self.all_builds(address)?.into_iter().map(|build| build.version).collect())
    }

    /// Each platform's packages, those under the address's own host first.
    pub fn builds(&self, address: &Address, version: &Version) -> Result<Vec<(String, Package)>> {
        let builds = self.all_builds(address)?.into_iter().filter(|it| it.version == *version);
        Ok(builds.map(|build| (build.platform, build.package)).collect())
    }

    /// Every provider that it has a folder for.
    pub fn addresses(&self) -> Result<Vec<Address>> {
        let mut addresses = Vec::new();
        for (host, path) in entries(&self.root)? {
            for (namespace, path) in entries(&path)? {
                for (name, _) in entries(&path)? {
                    addresses.extend(format!("{host}/{namespace}/{name}").parse::<Address>());
                }
            }
        }
        Ok(addresses)
    }

    fn all_builds(&self, address: &Address) -> Result<Vec<Build>> {
        if !self.root.is_dir() {
            return Err(Error::new(format!(
                "{VARIABLE} is {:?}, which is not a folder",
                self.root
            ))
            .help("set it to a mirror's folder or https URL, or unset it"));
        }
        let mut builds = Vec::new();
        for host in address.mirror_hosts() {
            let mut folder = self.root.clone();
            for name in [host, address.namespace(), address.name()] {
                folder = child(&folder, name)?;
            }
            for (name, path) in entries(&folder)? {
                if let Some((version, platform)) = parse_zip_name(&name, address) {
                    builds.push(Build {
                        version,
                        platform,
                        package: Package::Zip(Zip::File(path)),
                    });
                } else if let Some(version) = parse_version(&name) {
                    for (platform, path) in entries(&path)? {
                        if is_platform(&platform) && path.is_dir() {
                            let (version, package) = (version.clone(), Package::Unpacked(path));
                            builds.push(Build { version, platform, package });
                        }
                    }
                }
            }
        }
        Ok(builds)
    }
}

/// The version and platform in a package's usual name.
fn parse_zip_name(file: &str, address: &Address) -> Option<(Version, String)> {
    let prefix = format!("terraform-provider-{}_", address.name());
    let rest =
        file.get(prefix.len()..).filter(|_| file.to_ascii_lowercase().starts_with(&prefix))?;
    let (version, platform) = rest.strip_suffix(".zip")?.split_once('_')?;
    is_platform(platform).then_some((parse_version(version)?, platform.to_owned()))
}

/// A mirror made by hand may spell a namespace as its owner does, such as `DataDog`.
fn child(folder: &Path, name: &str) -> Result<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Ok(exact);
    }
    let found = entries(folder)?.into_iter().find(|(each, _)| each.eq_ignore_ascii_case(name));
    Ok(found.map_or(exact, |(_, path)| path))
}

/// In order of name. What is missing, or is a file, has none.
fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let listing = match fs::read_dir(folder) {
        Ok(listing) => listing,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        Err(error) => return Err(Error::from(error).context(format!("cannot read {folder:?}"))),
    };
    let mut entries: Vec<_> = listing
        .flatten()
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())))
        .collect();
    entries.sort();
    Ok(entries)
}

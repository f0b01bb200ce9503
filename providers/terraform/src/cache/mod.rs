//! Finds the binary that `kyku.lock` pins, in a cache that crates and processes share.
//!
//! A package is kept in `HOST/NAMESPACE/TYPE/VERSION/PLATFORM/h1-DIGEST`. As its content names it, two
//! builds of one version never clash. A file beside it, `zh-DIGEST.alias`, leads there from its zip.

#[cfg(feature = "download")]
pub mod archive;
#[cfg(feature = "download")]
mod fetch;
#[cfg(feature = "download")]
pub mod file_lock;
pub mod progress;
mod stamp;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kyku::{Error, Result};

use self::progress::{Lines, Progress};
use self::stamp::Stamp;
use crate::address::Address;
use crate::lock::{self, Checksum, Lock, Pin};
use crate::schema::Origin;
use crate::source::{Package, Source};

const VARIABLE: &str = "KYKU_PROVIDER_CACHE";
/// Hashing less than this is over before anyone wonders.
const NOTABLE_SIZE: u64 = 200_000_000;

/// The binary that `origin` was generated from, checked against the lock and fetched if need be.
pub async fn binary(origin: &Origin, note: &dyn Fn(String)) -> Result<PathBuf> {
    let pin = pin_of(origin.address, origin.version, origin.lock)?;
    Cache::from_env()?.binary(&pin, &Source::from_env()?, &Lines::new(note)).await
}

fn pin_of(address: &str, version: &str, lock: &str) -> Result<Pin> {
    let address: Address = address.parse()?;
    let lock = Lock::parse(lock)?;
    let short = address.short();
    let Some(pin) = lock.get(&address) else {
        return Err(Error::new(format!("{} does not pin {short}", lock::FILE))
            .help(format!("run `kyku provider add {short} --version {version}`")));
    };
    if lock::parse_version(version).as_ref() != Some(&pin.version) {
        return Err(Error::new(format!(
            "the code of {short} was generated from {version}, but {} pins {}",
            lock::FILE,
            pin.version
        ))
        .help(format!("run `{}` to generate it again", pin.pin_command())));
    }
    Ok(pin.clone())
}

pub struct Cache {
    root: PathBuf,
}

/// A package that is ready to run, and all that it is known by.
#[derive(Debug)]
pub struct Installed {
    pub folder: PathBuf,
    /// The `h1:` of that folder.
    pub files: Checksum,
    pub checksums: BTreeSet<Checksum>,
}

/// What became of one package.
pub enum Outcome {
    Installed(Installed),
    /// It has none of the expected checksums, but these.
    Mismatch(BTreeSet<Checksum>),
}

impl Cache {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn from_env() -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        if let Some(root) = variable(VARIABLE) {
            return Ok(Self::at(std::path::absolute(root)?));
        }
        let usual = || match std::env::consts::OS {
            "windows" => variable("LOCALAPPDATA"),
            "macos" => Some(std::env::home_dir()?.join("Library/Caches")),
            _ => Some(std::env::home_dir()?.join(".cache")),
        };
        let folder = variable("XDG_CACHE_HOME").filter(|it| it.is_absolute()).or_else(usual);
        folder.map(|folder| Self::at(folder.join("kyku/providers"))).ok_or_else(|| {
            Error::new("this user has no cache folder to keep providers in")
                .help(format!("set {VARIABLE} to a folder"))
        })
    }

    /// The pinned binary: from the cache, or else from `source`.
    pub async fn binary(
        &self,
        pin: &Pin,
        source: &Source,
        progress: &dyn Progress,
    ) -> Result<PathBuf> {
        let expected = pin.checksums_here()?;
        if let Some(installed) = self.find(pin, expected, progress).await {
            return installed.executable(pin);
        }
        // A mirror can hold a build under each of two hosts, and only one of them is pinned.
        let mut found = BTreeSet::new();
        for package in source.packages(&pin.address, &pin.version).await? {
            match self.install(pin, &package, expected, progress).await? {
                Outcome::Installed(installed) => return installed.executable(pin),
                Outcome::Mismatch(checksums) => found.extend(checksums),
            }
        }
        Err(mismatch(pin, source, expected, &found))
    }

    /// Makes `package` ready to run, if it has one of the `expected` checksums or none is expected.
    pub async fn install(
        &self,
        pin: &Pin,
        package: &Package,
        expected: &BTreeSet<Checksum>,
        progress: &dyn Progress,
    ) -> Result<Outcome> {
        match package {
            Package::Unpacked(folder) => {
                let files = self.checksum_of(folder, progress).await?;
                let checksums = BTreeSet::from([files]);
                Ok(if is_expected(expected, &checksums) {
                    Outcome::Installed(Installed { folder: folder.clone(), files, checksums })
                } else {
                    Outcome::Mismatch(checksums)
                })
            }
            #[cfg(feature = "download")]
            Package::Zip(zip) => self.fetch(pin, zip, expected, progress).await,
            #[cfg(not(feature = "download"))]
            Package::Zip(_) => Err(crate::source::not_cached(&pin.address, &pin.version)),
        }
    }

    /// The `h1:` of an unpacked package. Its files are read only if one has changed since last time.
    pub async fn checksum_of(&self, folder: &Path, progress: &dyn Progress) -> Result<Checksum> {
        let stamp = Stamp::take(folder)?;
        let stamps = self.stamps();
        if let Some(checksum) = stamp.recall(&stamps) {
            return Ok(checksum);
        }
        if stamp.size() > NOTABLE_SIZE {
            progress.step(format!("checking {}", folder.display()));
        }
        tokio::task::spawn_blocking(move || stamp.hash(&stamps)).await?
    }

    /// A cached package with one of these checksums. One that was changed counts as missing.
    pub async fn find(
        &self,
        pin: &Pin,
        expected: &BTreeSet<Checksum>,
        progress: &dyn Progress,
    ) -> Option<Installed> {
        let builds = self.builds(pin);
        for &checksum in expected {
            let alias = fs::read_to_string(alias(&builds, checksum)).ok();
            let files = alias.as_deref().and_then(Checksum::parse).unwrap_or(checksum);
            let folder = builds.join(files.file_name());
            if folder.is_dir() && self.checksum_of(&folder, progress).await == Ok(files) {
                let checksums = BTreeSet::from([files, checksum]);
                return Some(Installed { folder, files, checksums });
            }
        }
        None
    }

    /// The folder of every build of this version for this machine.
    fn builds(&self, pin: &Pin) -> PathBuf {
        let Pin { address, version, .. } = pin;
        let host = address.registry().replace(':', "_");
        let (namespace, name, platform) = (address.namespace(), address.name(), lock::platform());
        self.root.join(format!("{host}/{namespace}/{name}/{version}/{platform}"))
    }

    /// No host's name has a dot in front.
    fn stamps(&self) -> PathBuf {
        self.root.join(".stamps")
    }
}

impl Installed {
    pub fn executable(&self, pin: &Pin) -> Result<PathBuf> {
        let stem = format!("terraform-provider-{}", pin.address.name());
        let is_binary = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let rest = name.strip_prefix(&stem);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
                && path.is_file()
        };
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        paths.filter(is_binary).min().ok_or_else(|| {
            Error::new(format!("the package of {pin} has no file named {stem}"))
                .help("check the address, or tell the provider's publisher")
        })
    }
}

fn alias(builds: &Path, checksum: Checksum) -> PathBuf {
    builds.join(format!("{}.alias", checksum.file_name()))
}

fn is_expected(expected: &BTreeSet<Checksum>, found: &BTreeSet<Checksum>) -> bool {
    expected.is_empty() || !expected.is_disjoint(found)
}

/// For a package that is not the pinned one, or cannot be shown to be.
pub fn mismatch(
    pin: &Pin,
    source: &Source,
    expected: &BTreeSet<Checksum>,
    found: &BTreeSet<Checksum>,
) -> Error {
    let (file, command) = (lock::FILE, pin.pin_command());
    if expected.iter().all(Checksum::is_of_zip) && !found.iter().any(Checksum::is_of_zip) {
        return Error::new(format!(
            "{file} has only the checksum of the zip of {pin} for {}, and {source} has it unpacked",
            lock::platform()
        ))
        .help(format!(
            "put the zip in the mirror, or run `{command}` on this platform with no mirror"
        ));
    }
    Error::new(format!(
        "{pin} from {source} does not match {file}, and was not run: it has {}, and the lock has {}",
        list(found),
        list(expected)
    ))
    .help(format!(
        "use the source that the lock was made from; or, if you trust this build, run `{command} --repin`"
    ))
}

pub fn list(checksums: &BTreeSet<Checksum>) -> String {
    checksums.iter().map(Checksum::to_string).collect::<Vec<_>>().join(" and ")
}

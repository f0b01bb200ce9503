//! Makes the pin of a version, and gets the schema of a pinned binary.

use std::collections::BTreeSet;

use kyku::{Error, Result};

use super::Context;
use crate::address::Address;
use crate::cache::progress::Progress;
use crate::cache::{self, Installed, Outcome};
use crate::lock::{self, Checksum, Checksums, Constraint, Pin, Version, platform};
use crate::process;
use crate::schema::ProviderSchema;
use crate::source::offer::{Offer, Signed};

impl Context {
    /// The one way in which a command runs a binary, so none runs that its pin does not match.
    pub async fn schema(&self, pin: &Pin) -> Result<ProviderSchema> {
        let binary = self.cache.binary(pin, &self.source, &self.console).await?;
        process::fetch_schema(&binary).await
    }

    /// Pins the newest version that `constraint` allows.
    pub async fn pin_newest(&self, address: &Address, constraint: &Constraint) -> Result<Pin> {
        let version = self.source.choose(address, constraint, &self.console).await?;
        self.pin(address, version, constraint, None).await
    }

    /// Pins a version from the source. If it was pinned `before`, it must be the same build.
    pub async fn pin(
        &self,
        address: &Address,
        version: Version,
        constraint: &Constraint,
        before: Option<&Pin>,
    ) -> Result<Pin> {
        let is_range = constraint.exact().is_none() && *constraint != Constraint::default();
        let bare = Pin {
            address: address.clone(),
            version,
            constraint: is_range.then(|| constraint.clone()),
            checksums: Checksums::new(),
        };
        let mut refusal = None;
        for offer in self.source.offers(address, &bare.version, &self.cache, &self.console).await? {
            let installed = self.install(&bare, &offer).await?;
            let zip = installed.checksums.iter().copied().filter(Checksum::is_of_zip);
            let mut pin = Pin { checksums: offer.checksums, ..bare.clone() };
            pin.checksums.insert(platform(), zip.chain([installed.files]).collect());
            if let Some(before) = before {
                if let Err(error) = self.check_same_build(before, &pin, &installed) {
                    refusal.get_or_insert(error);
                    continue;
                }
                pin.checksums = merge(&before.checksums, pin.checksums);
            }
            self.console.step(match offer.signed {
                Signed::ByKey(id) => format!("{pin} is signed by the key {id}"),
                Signed::NoKey => {
                    format!("warning: {pin} is not signed, as the registry has no key for it")
                }
                Signed::NotInMirror => format!("{pin} is from a mirror, which has no signatures"),
            });
            return Ok(pin);
        }
        Err(refusal.unwrap_or_else(|| self.source.lacks(address, &bare.version, &[])))
    }

    /// Installs the offered package, if it is what its source claims.
    async fn install(&self, pin: &Pin, offer: &Offer) -> Result<Installed> {
        let mut claimed = offer.checksums.get(&platform()).cloned().unwrap_or_default();
        // Only a `zh:` is signed, and only it shows that a cached package came from this very zip.
        if claimed.iter().any(Checksum::is_of_zip) {
            claimed.retain(Checksum::is_of_zip);
            if let Some(installed) = self.cache.find(pin, &claimed, &self.console).await {
                return Ok(installed);
            }
        }
        match self.cache.install(pin, &offer.package, &claimed, &self.console).await? {
            Outcome::Installed(installed) => Ok(installed),
            Outcome::Mismatch(found) => Err(Error::new(format!(
                "the download of {pin} has the wrong checksum: it has {}, and {} gives {}",
                cache::list(&found),
                self.source,
                cache::list(&claimed)
            ))
            .help("nothing was installed; run the command again, and if it fails again tell whoever publishes the provider")),
        }
    }

    fn check_same_build(&self, before: &Pin, now: &Pin, installed: &Installed) -> Result<()> {
        if let Ok(expected) = before.checksums_here() {
            if expected.is_disjoint(&installed.checksums) {
                return Err(cache::mismatch(before, &self.source, expected, &installed.checksums));
            }
            return Ok(());
        }
        // This platform is new to the lock, so the others are all that there is to go by.
        for (platform, old) in &before.checksums {
            if now.checksums.get(platform).is_some_and(|new| contradict(old, new)) {
                return Err(Error::new(format!(
                    "{} has another build of {before} for {platform} than {} pins",
                    self.source,
                    lock::FILE
                ))
                .help(format!("if you trust it, run `{} --repin`", before.pin_command())));
            }
        }
        Ok(())
    }
}

/// An `h1:` and a `zh:` cannot be compared, so they neither agree nor contradict each other.
fn contradict(old: &BTreeSet<Checksum>, new: &BTreeSet<Checksum>) -> bool {
    let has_its_kind = |one: &Checksum| new.iter().any(|it| it.is_of_zip() == one.is_of_zip());
    old.is_disjoint(new) && old.iter().any(has_its_kind)
}

/// A platform that is pinned gains only the checksums of a package that is shown to be the same.
fn merge(old: &Checksums, new: Checksums) -> Checksums {
    let mut merged = old.clone();
    for (platform, new) in new {
        let pinned = merged.entry(platform).or_default();
        if pinned.is_empty() || !pinned.is_disjoint(&new) {
            pinned.extend(new);
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn h1(byte: u8) -> Checksum {
        Checksum::Files([byte; 32])
    }

    const fn zh(byte: u8) -> Checksum {
        Checksum::Zip([byte; 32])
    }

    fn table(rows: &[(&str, &[Checksum])]) -> Checksums {
        rows.iter().map(|(name, row)| (name.to_string(), row.iter().copied().collect())).collect()
    }

    #[test]
    fn another_source_adds_to_a_pin_and_never_widens_it() {
        let old = table(&[("a", &[zh(1)]), ("b", &[zh(2)]), ("c", &[zh(3)])]);
        let new = table(&[("a", &[zh(1), h1(1)]), ("b", &[h1(9)]), ("d", &[h1(4)])]);
        assert_eq!(
            merge(&old, new),
            table(&[("a", &[zh(1), h1(1)]), ("b", &[zh(2)]), ("c", &[zh(3)]), ("d", &[h1(4)])])
        );
    }

    #[test]
    fn only_checksums_of_one_kind_can_contradict() {
        assert!(contradict(&[zh(1)].into(), &[zh(2), h1(2)].into()));
        assert!(!contradict(&[zh(1)].into(), &[h1(2)].into()));
        assert!(!contradict(&[zh(1), h1(1)].into(), &[zh(2), h1(1)].into()));
    }
}

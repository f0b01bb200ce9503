//! `kyku.lock`: the version of each provider, and the checksums of its packages.

mod checksum;
#[cfg(test)]
mod tests;
mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use kyku::{Error, Result};
use serde::Deserialize;

pub use self::checksum::{Checksum, Checksums, hex, is_platform, platform};
pub use self::version::{Constraint, Version, parse_version};
use crate::address::Address;

pub const FILE: &str = "kyku.lock";
const FORMAT: i64 = 1;
const RESTORE: &str =
    "restore it from version control, or delete it and run `kyku provider add` for each provider";

/// Its text, from `to_string`, depends on nothing but its content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock(BTreeMap<Address, Pin>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub address: Address,
    pub version: Version,
    /// The range that `upgrade` stays in, if one was asked for.
    pub constraint: Option<Constraint>,
    /// A package is the pinned one if it has any one of its platform's checksums.
    pub checksums: Checksums,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    provider: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    address: String,
    version: String,
    constraint: Option<String>,
    checksums: BTreeMap<String, Vec<String>>,
}

impl Lock {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let is_marker =
            |line: &str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| line.starts_with(it));
        if let Some(index) = text.lines().position(is_marker) {
            return Err(Error::new(format!("{FILE} has a merge conflict at line {}", index + 1))
                .help("keep one side of it for each provider, then run `kyku provider upgrade NAME --version V` with the version that you kept"));
        }
        let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            damaged(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        })?;
        // The format comes first, as nothing else of a newer one can be assumed.
        match table.remove("format").as_ref().and_then(toml::Value::as_integer) {
            Some(FORMAT) => {}
            Some(newer) if newer > FORMAT => {
                return Err(Error::new(format!(
                    "{FILE} has format {newer}, and this Kyku reads format {FORMAT}"
                ))
                .help("upgrade the `kyku` command and the crate's Kyku dependencies"));
            }
            _ => return Err(damaged(format!("it lacks the line `format = {FORMAT}`"))),
        }
        let document: Document =
            table.try_into().map_err(|error: toml::de::Error| damaged(error.message()))?;

        let mut lock = Self::default();
        for entry in document.provider {
            let pin = entry.into_pin().map_err(|error| damaged(error.message()))?;
            if lock.named(pin.address.name()).is_some() {
                let name = pin.address.name();
                return Err(damaged(format!("it has two providers named `{name}`"))
                    .help("delete one of the two entries"));
            }
            lock.insert(pin);
        }
        Ok(lock)
    }

    pub fn pins(&self) -> impl Iterator<Item = &Pin> {
        self.0.values()
    }

    /// The provider of this type. There is at most one, as the type names its module and its records.
    pub fn named(&self, name: &str) -> Option<&Pin> {
        self.pins().find(|pin| pin.address.name() == name)
    }

    pub fn get(&self, address: &Address) -> Option<&Pin> {
        self.pins().find(|pin| pin.address.is_same(address))
    }

    /// It takes the place of any provider of the same type.
    pub fn insert(&mut self, pin: Pin) {
        self.remove(pin.address.name());
        self.0.insert(pin.address.clone(), pin);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|address, _| address.name() != name);
    }
}

impl Pin {
    /// The checksums of this machine's package.
    pub fn checksums_here(&self) -> Result<&BTreeSet<Checksum>> {
        let platform = platform();
        self.checksums.get(&platform).filter(|checksums| !checksums.is_empty()).ok_or_else(|| {
            let others = self.checksums.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            Error::new(format!(
                "{FILE} has no checksum of {self} for {platform}, only for: {others}"
            ))
            .help(format!("run `{}` on this machine to add it", self.pin_command()))
        })
    }

    /// The command that pins this very version, and generates its code again.
    pub fn pin_command(&self) -> String {
        format!("kyku provider upgrade {} --version {}", self.address.name(), self.version)
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.address.short(), self.version)
    }
}

impl Entry {
    fn into_pin(self) -> Result<Pin> {
        let not_a = |text: &str, what: &str| Error::new(format!("{text:?} is not a {what}"));
        let mut checksums = Checksums::new();
        for (platform, texts) in self.checksums {
            if !is_platform(&platform) {
                return Err(not_a(&platform, "platform"));
            }
            let parse =
                |text: &String| Checksum::parse(text).ok_or_else(|| not_a(text, "checksum"));
            checksums.insert(platform, texts.iter().map(parse).collect::<Result<_>>()?);
        }
        Ok(Pin {
            address: self.address.parse()?,
            version: parse_version(&self.version).ok_or_else(|| not_a(&self.version, "version"))?,
            constraint: self.constraint.as_deref().map(str::parse).transpose()?,
            checksums,
        })
    }
}

/// No part of a pin can hold a character that TOML would need escaped.
impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by `kyku provider`. Commit it, and do not edit it.")?;
        writeln!(f, "format = {FORMAT}")?;
        for pin in self.pins() {
            writeln!(f, "\n[[provider]]")?;
            writeln!(f, "address = \"{}\"", pin.address)?;
            writeln!(f, "version = \"{}\"", pin.version)?;
            if let Some(constraint) = &pin.constraint {
                writeln!(f, "constraint = \"{constraint}\"")?;
            }
            writeln!(f, "\n[provider.checksums]")?;
            for (platform, checksums) in &pin.checksums {
                writeln!(f, "{platform} = [")?;
                for checksum in checksums {
                    writeln!(f, "    \"{checksum}\",")?;
                }
                writeln!(f, "]")?;
            }
        }
        Ok(())
    }
}

fn damaged(cause: impl fmt::Display) -> Error {
    Error::new(format!("{FILE} cannot be read: {cause}")).help(RESTORE)
}

//! Reading and writing a plan file.

use std::path::Path;

use kyku::{Error, Result};
use serde::Deserialize;

use super::{SavedPlan, Sealed, VERSION};
use crate::crypto::meta::Meta;
use crate::crypto::vault::Vault;
use crate::state::store::read_bounded;

const POINTER: &str = "/sealedSecrets";
const NO_PLAN: &str = "is not a plan file";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    kyku_plan: u32,
}

impl SavedPlan {
    pub fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// The key of its secrets' digests, if it has those.
    pub fn key(&self) -> Option<&Meta> {
        self.sealed_secrets.as_ref().map(|sealed| &sealed.key)
    }

    /// Adds the digests of its secrets to what is written.
    pub fn seal(&mut self, vault: &Vault) -> Result<()> {
        let ciphertext = vault.seal("", POINTER, &serde_json::to_value(&self.secrets)?)?;
        self.sealed_secrets = Some(Sealed { key: vault.meta().clone(), ciphertext });
        Ok(())
    }

    /// `vault` is what [`key`](Self::key) gave, if this run could open it.
    pub fn unseal(&mut self, vault: Option<&Vault>) -> Result<()> {
        let Some(Sealed { ciphertext, .. }) = &self.sealed_secrets else { return Ok(()) };
        let opened = vault.and_then(|vault| vault.open("", POINTER, ciphertext).ok());
        let secrets = opened.and_then(|json| serde_json::from_value(json).ok());
        self.secrets = secrets.ok_or_else(|| {
            Error::new("the plan file was altered, or made with another passphrase or key")
                .help("run `plan --out` again, and review it")
        })?;
        Ok(())
    }

    /// Overwrites a plan of any version, and no other file.
    pub fn write(&self, path: &Path) -> Result<()> {
        if path.is_file()
            && let Some(bytes) = read_bounded(path)?
            && !bytes.is_empty()
            && serde_json::from_slice::<Versioned>(without_bom(&bytes)).is_err()
        {
            return Err(Error::new(format!("{} exists, and is not a plan", path.display()))
                .help("give `--out` another file name"));
        }
        std::fs::write(path, serde_json::to_string_pretty(self)? + "\n").map_err(|error| {
            Error::from(error)
                .context(format!("cannot write {}", path.display()))
                .help("give `--out` a file in a directory that exists")
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let unusable = |why: &str| {
            Error::new(format!("{} {why}", path.display()))
                .help("make a plan file with `plan --out FILE`")
        };
        let bytes = read_bounded(path)?.ok_or_else(|| unusable("does not exist"))?;
        Self::parse(&bytes).map_err(unusable)
    }

    /// The error is what to say of the file.
    pub fn parse(bytes: &[u8]) -> Result<Self, &'static str> {
        let bytes = without_bom(bytes);
        let Versioned { kyku_plan } = serde_json::from_slice(bytes).map_err(|_| NO_PLAN)?;
        if kyku_plan > VERSION {
            return Err("was written by a newer version of Kyku");
        }
        if kyku_plan < VERSION {
            return Err(
                "was written by an older version of Kyku, and says too little to be checked: plan again",
            );
        }
        serde_json::from_slice(bytes).map_err(|_| NO_PLAN)
    }
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

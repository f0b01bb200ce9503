//! The infra crate around the current directory.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use kyku::__private::closest;
use kyku::{Error, Result};

use super::changes::{self, Changes};
use super::console::Console;
use super::manifest::Manifest;
use super::modules;
use crate::address::Address;
use crate::cache::file_lock;
use crate::generate;
use crate::lock::{self, Lock, Pin};
use crate::schema::ProviderSchema;

pub struct Project {
    pub root: PathBuf,
    pub lock: Lock,
    /// Held so that two commands do not undo each other's changes.
    _guard: Option<File>,
}

impl Project {
    /// The crate, if the current directory is in one.
    pub fn find() -> Result<Option<Self>> {
        for folder in std::env::current_dir()?.ancestors() {
            if let Some(manifest) = Manifest::read(folder)? {
                return manifest
                    .is_infra_crate()
                    .then(|| Self::at(folder.into(), None))
                    .transpose();
            }
        }
        Ok(None)
    }

    pub fn open() -> Result<Self> {
        Self::find()?.ok_or_else(|| {
            Error::new("this directory is not in an infra crate: one whose Cargo.toml depends on `kyku-runtime`")
                .help("go to that crate's directory, or make one with `kyku init NAME`")
        })
    }

    pub async fn open_to_change(console: &Console) -> Result<Self> {
        let root = Self::open()?.root;
        // Not every system can lock a folder, and the command is of use there all the same.
        let guard = File::open(&root).ok();
        if let Some(guard) = &guard {
            let _ = file_lock::acquire(guard, "is changing this crate's providers", console).await;
        }
        Self::at(root, guard)
    }

    pub fn at(root: PathBuf, guard: Option<File>) -> Result<Self> {
        let text = changes::read(&root.join(lock::FILE))?;
        let lock = text.as_deref().map(Lock::parse).transpose()?.unwrap_or_default();
        Ok(Self { root, lock, _guard: guard })
    }

    /// The provider that `typed` names, if it was added. Its type alone is enough, in any namespace.
    pub fn pinned(&self, typed: &str) -> Result<Option<&Pin>> {
        let address: Address = typed.parse()?;
        Ok(if typed.contains('/') {
            self.lock.get(&address)
        } else {
            self.lock.named(address.name())
        })
    }

    pub fn require(&self, typed: &str) -> Result<&Pin> {
        if let Some(pin) = self.pinned(typed)? {
            return Ok(pin);
        }
        let address: Address = typed.parse()?;
        let near = closest(address.name(), self.lock.pins().map(|pin| pin.address.name()));
        Err(Error::new(format!("{} has no provider {typed:?}", lock::FILE)).help(match near {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`kyku provider list` shows those that it has".into(),
        }))
    }

    /// The types in a provider's file, or `None` if it has no file. One that a user wrote is refused.
    pub fn types(&self, address: &Address) -> Result<Option<BTreeSet<String>>> {
        let file = file_of(address);
        let Some(text) = changes::read(&self.root.join(&file))? else { return Ok(None) };
        generate::types_in(&text).map(Some).map_err(|error| {
            error
                .context(format!("{file} is left as it is"))
                .help("move it away, and run `kyku provider add` with the types that you need")
        })
    }

    /// Refuses a layout in which `src/providers/mod.rs` would break the crate.
    pub fn check_layout(&self) -> Result<()> {
        if self.root.join("src/providers.rs").exists() {
            return Err(Error::new("src/providers.rs is where Kyku's module `providers` would be")
                .help("move it to src/providers/mod.rs, where your lines are kept"));
        }
        Ok(())
    }

    /// Pins a provider and generates its file.
    pub fn put(
        &mut self,
        pin: &Pin,
        schema: &ProviderSchema,
        types: &BTreeSet<String>,
        changes: &mut Changes,
    ) -> Result<()> {
        // A download is long enough for a user to have put a file there.
        self.types(&pin.address)?;
        let code =
            generate::provider(&pin.address.to_string(), &pin.version.to_string(), schema, types)?;
        self.lock.insert(pin.clone());
        changes.write(&self.root.join(file_of(&pin.address)), &code)
    }

    /// Writes the lock with the other `changes`, and a `mod` line for each provider that has a file
    /// by then. Returns whether anything changed.
    pub fn commit(
        &self,
        mut changes: Changes,
        written: &[&Address],
        removed: Option<&Address>,
    ) -> Result<bool> {
        let path = self.root.join("src/providers/mod.rs");
        let mut text = changes::read(&path)?.unwrap_or_else(|| modules::NEW_FILE.to_owned());
        for address in written {
            text = modules::add(&text, &module_of(address));
        }
        if let Some(address) = removed {
            text = modules::remove(&text, &module_of(address));
            changes.delete(&self.root.join(file_of(address)))?;
        }
        changes.write(&path, &text)?;
        changes.write(&self.root.join(lock::FILE), &self.lock.to_string())?;
        let is_change = !changes.is_empty();
        changes.commit()?;
        Ok(is_change)
    }

    /// Whether the crate's root has `mod providers;` already.
    pub fn declares_providers(&self) -> bool {
        ["src/main.rs", "src/lib.rs"].iter().any(|file| {
            let text = changes::read(&self.root.join(file)).ok().flatten();
            text.is_some_and(|text| modules::declares(&text, "providers"))
        })
    }
}

pub fn file_of(address: &Address) -> String {
    format!("src/providers/{}.rs", module_of(address))
}

pub fn module_of(address: &Address) -> String {
    generate::module_name(address.name())
}

//! Adds `kyku-terraform` to a crate's `Cargo.toml`, from wherever its `kyku-runtime` comes.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use kyku::{Error, Result};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::changes::{self, Changes};

const RUNTIME: &str = "kyku-runtime";
const TERRAFORM: &str = "kyku-terraform";
/// The keys of a dependency that say where it comes from, besides `path`.
const SOURCE_KEYS: [&str; 6] = ["version", "registry", "git", "branch", "tag", "rev"];
/// A stack hashes a gigabyte with this crate, which is slow unoptimised. Unzipping is left as it is:
/// optimising that would cost each cold build half of what it saves once.
const HASHER: &str = "sha2";

pub struct Manifest {
    path: PathBuf,
    document: DocumentMut,
}

impl Manifest {
    /// The `Cargo.toml` in `folder`, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join("Cargo.toml");
        let Some(text) = changes::read(&path)? else { return Ok(None) };
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            Error::new(format!("{path:?} cannot be read: line {line}: {}", error.message()))
                .help("mend it, and run the command again")
        })?;
        Ok(Some(Self { path, document }))
    }

    pub fn is_infra_crate(&self) -> bool {
        self.document.contains_key("package") && find(self.dependencies(), RUNTIME).is_some()
    }

    /// Adds the dependency unless it is there. Returns what is left for the user to do, if anything.
    pub fn add_dependency(mut self, changes: &mut Changes) -> Result<Option<String>> {
        if find(self.dependencies(), TERRAFORM).is_some() {
            return Ok(None);
        }
        let mut workspace = self.enclosing_workspace()?;
        let runtime = find(self.dependencies(), RUNTIME).cloned().unwrap_or_default();
        if runtime.get("workspace").is_some() {
            workspace.as_mut().unwrap_or(&mut self).add_to_workspace()?;
        }
        let dependency = self.sibling_of(&runtime)?;
        insert(&mut self.document["dependencies"], dependency);

        // Only the root's profile counts, and a workspace's is that of other crates too.
        match &workspace {
            Some(workspace) => workspace.save(changes)?,
            None if self.mentions_hasher() => {}
            None => self.optimise_hasher(),
        }
        let advice = workspace.as_ref().unwrap_or(&self).profile_advice();
        self.save(changes)?;
        Ok(advice)
    }

    fn save(&self, changes: &mut Changes) -> Result<()> {
        changes.write(&self.path, &self.document.to_string())
    }

    fn dependencies(&self) -> Option<&Item> {
        self.document.get("dependencies")
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    /// The root of the workspace that the crate is a member of, unless that is this very file.
    fn enclosing_workspace(&self) -> Result<Option<Self>> {
        if self.document.contains_key("workspace") {
            return Ok(None);
        }
        let named = self.document.get("package").and_then(|it| it.get("workspace")?.as_str());
        if let Some(root) = named {
            return Self::read(&self.folder().join(root));
        }
        for folder in self.folder().ancestors().skip(1) {
            if let Some(root) =
                Self::read(folder)?.filter(|it| it.document.contains_key("workspace"))
            {
                return Ok(Some(root));
            }
        }
        Ok(None)
    }

    fn add_to_workspace(&mut self) -> Result<()> {
        let shared = self.document.get("workspace").and_then(|it| it.get("dependencies"));
        if shared.is_some_and(|it| it.get(TERRAFORM).is_some()) {
            return Ok(());
        }
        let runtime = find(shared, RUNTIME).ok_or_else(|| {
            self.cannot_tell(&format!("it has no `{RUNTIME}` in `[workspace.dependencies]`"))
        })?;
        let dependency = self.sibling_of(runtime)?;
        insert(&mut self.document["workspace"]["dependencies"], dependency);
        Ok(())
    }

    /// `kyku-terraform` from the same place as this `kyku-runtime`.
    fn sibling_of(&self, runtime: &Item) -> Result<Value> {
        if let Some(version) = runtime.as_str() {
            return Ok(version.into());
        }
        let mut dependency = InlineTable::new();
        if runtime.get("workspace").is_some() {
            dependency.insert("workspace", true.into());
            dependency.set_dotted(true);
        }
        if let Some(path) = runtime.get("path").and_then(Item::as_str) {
            let path = path.trim_end_matches(['/', '\\']);
            let sibling = match path.strip_suffix(RUNTIME) {
                Some(checkout) => format!("{checkout}providers/terraform"),
                None => format!("{path}/../providers/terraform"),
            };
            if !self.folder().join(&sibling).join("Cargo.toml").is_file() {
                return Err(self.cannot_tell(&format!("there is no crate at {sibling:?}")));
            }
            dependency.insert("path", sibling.into());
        }
        for key in SOURCE_KEYS {
            if let Some(text) = runtime.get(key).and_then(Item::as_str) {
                dependency.insert(key, text.into());
            }
        }
        Ok(dependency.into())
    }

    fn cannot_tell(&self, cause: &str) -> Error {
        Error::new(format!("cannot add `{TERRAFORM}` to {:?}: {cause}", self.path))
            .help("add that dependency yourself, and run the command again")
    }

    /// Whether the profile says how to build the hasher. What it says is the user's choice.
    fn mentions_hasher(&self) -> bool {
        let packages = self.document.get("profile").and_then(|it| it.get("dev")?.get("package"));
        packages.is_some_and(|it| it.get(HASHER).is_some() || it.get("*").is_some())
    }

    fn optimise_hasher(&mut self) {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in ["profile", "dev", "package"] {
            if !table.contains_key(key) {
                let mut missing = Table::new();
                missing.set_implicit(true);
                table.insert(key, Item::Table(missing));
            }
            let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) else { return };
            table = inner;
        }
        table.insert(HASHER, Item::Value(InlineTable::from_iter([("opt-level", 3)]).into()));
    }

    fn profile_advice(&self) -> Option<String> {
        (!self.mentions_hasher()).then(|| {
            format!(
                "a stack is slow to check a large provider, unless `[profile.dev.package]` in {:?} has `{HASHER} = {{ opt-level = 3 }}`",
                self.path
            )
        })
    }
}

/// A dependency on `package`, under whatever name.
fn find<'a>(dependencies: Option<&'a Item>, package: &str) -> Option<&'a Item> {
    let is_it = |(name, item): &(&str, &Item)| {
        item.get("package").and_then(Item::as_str).unwrap_or(name) == package
    };
    dependencies?.as_table_like()?.iter().find(is_it).map(|(_, item)| item)
}

fn insert(dependencies: &mut Item, dependency: Value) {
    if let Some(table) = dependencies.as_table_like_mut() {
        table.insert(TERRAFORM, Item::Value(dependency));
    }
}

//! What local state holds of a provider. Only its code can change or delete those objects.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kyku::{Error, Json, Result};

use super::changes;

const SHOWN: usize = 5;

/// Refuses if state holds an object of this provider with one of these `types`, or any if `None`.
///
/// State in a bucket is not looked at, and nor is the sandbox's, whose objects are not real.
pub fn check_unused(root: &Path, name: &str, types: Option<&BTreeSet<String>>) -> Result<()> {
    let provider = format!("terraform-{name}");
    let mut held = Vec::new();
    for path in files(root) {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let is_state = file.starts_with("state.") && file.ends_with(".json");
        let is_journal = file.starts_with("journal.") && file.ends_with(".jsonl");
        if is_state {
            let text = changes::read(&path)?.unwrap_or_default();
            let state: Json = serde_json::from_str(&text)
                .map_err(|error| Error::from(error).context(format!("cannot read {path:?}")))?;
            for (id, block) in state["resources"].as_object().into_iter().flatten() {
                if holds(block, "", &provider, types) {
                    held.push(format!("`{id}` in {file}"));
                }
            }
        } else if is_journal && String::from_utf8_lossy(&fs::read(&path)?).contains(&provider) {
            held.push(format!("what an unfinished run left in {file}"));
        }
    }
    if held.is_empty() {
        return Ok(());
    }
    let more = held.len().saturating_sub(SHOWN);
    held.truncate(SHOWN);
    if more > 0 {
        held.push(format!("and {more} more"));
    }
    Err(Error::new(format!("state still holds {}", held.join(", "))))
}

fn files(root: &Path) -> BTreeSet<PathBuf> {
    let chosen = std::env::var_os("KYKU_STATE_DIR").map(PathBuf::from);
    let folders = std::iter::once(root.join(".kyku")).chain(chosen);
    let folders = folders.filter_map(|folder| folder.canonicalize().ok());
    folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path()).collect()
}

/// A part that names no provider has its resource's.
fn holds(block: &Json, inherited: &str, provider: &str, types: Option<&BTreeSet<String>>) -> bool {
    let own = block["provider"].as_str().unwrap_or(inherited);
    let kind = block["kind"].as_str().unwrap_or_default();
    let without_alias = own.split('.').next();
    let mut parts = block["parts"].as_object().into_iter().flatten();
    (without_alias == Some(provider) && types.is_none_or(|types| types.contains(kind)))
        || parts.any(|(_, part)| holds(part, own, provider, types))
}

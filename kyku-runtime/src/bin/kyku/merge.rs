//! `kyku merge-state`, a merge driver for git.
//!
//! Git merges by line, so two resources that branches add at one place of the sorted file are a
//! conflict. This merges by resource. It needs no key, and no build of a crate that may be in
//! conflict itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use kyku::{Error, Json, Result};

/// The objects whose entries are independent of each other. Any other value is taken from one side whole.
const COLLECTIONS: [&str; 10] = [
    "",
    "/encryptedFields",
    "/encryptionMeta",
    "/encryptionMeta/holders",
    "/generatedSecrets",
    "/metadata",
    "/metadata/accounts",
    "/outputs",
    "/resources",
    "/storedSecrets",
];

#[derive(Args)]
pub struct Flags {
    /// The common ancestor: git's %O
    base: PathBuf,
    /// This branch's file, which gets the result: %A
    ours: PathBuf,
    /// The other branch's: %B
    theirs: PathBuf,
}

pub fn run(flags: &Flags) -> Result<()> {
    let (base, ours, theirs) = (read(&flags.base)?, read(&flags.ours)?, read(&flags.theirs)?);
    match merge_texts(&base, &ours, &theirs) {
        Ok(merged) => Ok(fs::write(&flags.ours, merged)?),
        Err(error) => {
            // Git leaves the file as it is, and one side alone must not pass for the result.
            let (ours, theirs) = (ours.trim_end(), theirs.trim_end());
            let both = format!("<<<<<<< ours\n{ours}\n=======\n{theirs}\n>>>>>>> theirs\n");
            fs::write(&flags.ours, both)?;
            Err(error.context("cannot merge the state").help(
                "take one side whole (`git checkout --theirs FILE`), then repeat the other's `keys` and `secret` commands, and run `import --strays`",
            ))
        }
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path)
        .map_err(|error| Error::from(error).context(format!("cannot read {path:?}")))
}

fn merge_texts(base: &str, ours: &str, theirs: &str) -> Result<String> {
    if base.is_empty() {
        return Err(Error::new("each branch started a state of its own"));
    }
    let (base, ours, theirs) = (parse(base)?, parse(ours)?, parse(theirs)?);
    let key = |state: &Json| state.pointer("/encryptionMeta/check").cloned();
    if key(&ours) != key(&theirs) && ours != base && theirs != base {
        return Err(Error::new("this is a merge across a change of key, and a file has only one"));
    }
    let mut merged = merge("", Some(&base), Some(&ours), Some(&theirs))?.unwrap_or_default();
    merged.sort_all_objects();
    Ok(serde_json::to_string_pretty(&merged)? + "\n")
}

fn parse(text: &str) -> Result<Json> {
    let state: Json = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    match state.get("version").and_then(Json::as_str) {
        Some("2.0" | "3.0") => Ok(state),
        _ => Err(Error::new("one side is not a state of version \"2.0\" or \"3.0\"")),
    }
}

fn merge(
    pointer: &str,
    base: Option<&Json>,
    ours: Option<&Json>,
    theirs: Option<&Json>,
) -> Result<Option<Json>> {
    if theirs == base || theirs == ours {
        return Ok(ours.cloned());
    }
    if ours == base {
        return Ok(theirs.cloned());
    }
    let sides = [base, ours, theirs];
    if !COLLECTIONS.contains(&pointer) || !sides.iter().flatten().all(|side| side.is_object()) {
        return Err(Error::new(format!("both branches changed {pointer:?}")));
    }
    let objects = sides.iter().flatten().filter_map(|side| side.as_object());
    let mut merged = serde_json::Map::new();
    for key in objects.flat_map(|object| object.keys()).collect::<BTreeSet<_>>() {
        let [base, ours, theirs] = sides.map(|side| side?.get(key));
        if let Some(value) = merge(&format!("{pointer}/{key}"), base, ours, theirs)? {
            merged.insert(key.clone(), value);
        }
    }
    Ok(Some(merged.into()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn state(check: &str, resources: Json) -> String {
        json!({ "version": "3.0", "encryptionMeta": { "check": check }, "resources": resources })
            .to_string()
    }

    #[test]
    fn each_resource_comes_whole_from_the_side_that_changed_it() {
        let base = state("old", json!({ "a": { "x": 1, "y": 1 }, "b": {} }));
        let ours = state("old", json!({ "a": { "x": 2, "y": 1 }, "b": {}, "c": {} }));
        for (theirs, expected) in [
            (
                state("old", json!({ "a": { "x": 1, "y": 1 }, "d": {} })),
                Ok(json!({ "a": { "x": 2, "y": 1 }, "c": {}, "d": {} })),
            ),
            (state("old", json!({ "a": { "x": 1, "y": 2 }, "b": {} })), Err("\"/resources/a\"")),
            (state("old", json!({ "b": {} })), Err("\"/resources/a\"")),
            (state("new", json!({ "a": { "x": 1, "y": 1 }, "b": {} })), Err("a change of key")),
            (base.replace("3.0", "4.0"), Err("not a state of version")),
        ] {
            match (merge_texts(&base, &ours, &theirs), expected) {
                (Ok(text), Ok(resources)) => {
                    assert_eq!(parse(&text).unwrap()["resources"], resources)
                }
                (Err(error), Err(cause)) => assert!(error.message().contains(cause), "{error}"),
                (outcome, _) => panic!("{theirs}: {outcome:?}"),
            }
        }
    }
}

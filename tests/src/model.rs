//! A cloud in a directory that refuses any call out of dependency order, and the graphs put on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

const FOLDER: &str = "objects";

/// One declared resource.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vertex {
    /// Its id.
    pub label: String,
    /// A change replaces it.
    pub generation: u32,
    /// A change updates it.
    pub note: u32,
    /// What it is made inside of: a change replaces it, and these cannot go before it does.
    pub hard: Vec<String>,
    /// What it points at: a change updates it.
    pub soft: Vec<String>,
    /// Whether it has `create_before_destroy`.
    pub beside: bool,
}

/// One object. Its lists hold the ids of other objects.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each field is the vertex's of the same name")]
pub struct Object {
    pub label: String,
    pub generation: u32,
    pub note: u32,
    pub hard: Vec<String>,
    pub soft: Vec<String>,
}

/// Every object under `root`, by id.
pub fn objects(root: &Path) -> BTreeMap<String, Object> {
    let entries = fs::read_dir(root.join(FOLDER)).into_iter().flatten().map(Result::unwrap);
    entries
        .map(|it| {
            (
                it.file_name().into_string().unwrap(),
                serde_json::from_slice(&fs::read(it.path()).unwrap()).unwrap(),
            )
        })
        .collect()
}

/// Creates or updates an object. All that it names must exist.
pub fn put(root: &Path, id: &str, object: &Object) -> Result<(), String> {
    let all = objects(root);
    if let Some(absent) =
        object.hard.iter().chain(&object.soft).find(|other| !all.contains_key(*other))
    {
        return Err(format!("out of order: {id} names {absent}, which does not exist"));
    }
    fs::create_dir_all(root.join(FOLDER)).unwrap();
    fs::write(root.join(FOLDER).join(id), serde_json::to_vec(object).unwrap()).unwrap();
    Ok(())
}

/// Deletes an object. Nothing may still be inside it.
pub fn delete(root: &Path, id: &str) -> Result<(), String> {
    match objects(root).into_iter().find(|(_, other)| other.hard.iter().any(|it| it == id)) {
        Some((inner, _)) => Err(format!("out of order: {inner} is still inside {id}")),
        None => fs::remove_file(root.join(FOLDER).join(id)).map_err(|error| error.to_string()),
    }
}

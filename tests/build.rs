//! Makes the examples, and edited copies of them, part of the `stacks` binary.
//!
//! An example joins by having a file `edits/<example>.toml`:
//!
//! ```toml
//! features = ["hetzner"]          # the features of this crate that it needs
//!
//! [stages.renamed]
//! replace = [['"old text"', '"new text"']]
//!
//! [stages.moved]
//! after = "renamed"               # starts from that copy, not from the example
//! replace = [["eu-central", "us-east"]]
//! ```
//!
//! Each old text must occur exactly once in the example's files, so an edit cannot go stale unseen.
//! A copy is a module, not a crate: examples reach their own items by `super::`, never `crate::`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

/// File contents, by path within the example.
type Files = BTreeMap<PathBuf, String>;

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    println!("cargo::rerun-if-changed=edits");
    let (mut modules, mut table) = (String::new(), String::new());
    for (name, edits) in examples() {
        let mut source = Files::new();
        read_tree(&Path::new("../examples").join(&name), Path::new(""), &mut source);
        let stages = edits.get("stages").and_then(Value::as_table).cloned().unwrap_or_default();
        for stage in ["base"].into_iter().chain(stages.keys().map(String::as_str)) {
            let folder = out.join(&name).join(stage);
            write_tree(&folder, edited(&name, &source, &stages, stage));
            let module = format!("{name}_{stage}").replace('-', "_");
            writeln!(modules, "#[path = {:?}] mod {module};", folder.join("src/main.rs")).unwrap();
            writeln!(table, "({name:?}, {stage:?}, {module}::run_example),").unwrap();
        }
    }
    let text = format!("{modules}pub const EXAMPLES: &[crate::Example] = &[\n{table}];\n");
    fs::write(out.join("examples.rs"), text).unwrap();
}

/// The examples whose features are all on.
fn examples() -> BTreeMap<String, Table> {
    let is_on = |feature: &Value| {
        let feature = feature.as_str().unwrap().to_uppercase().replace('-', "_");
        env::var_os(format!("CARGO_FEATURE_{feature}")).is_some()
    };
    let paths = fs::read_dir("edits").unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
        .map(|path| {
            let edits: Table = fs::read_to_string(&path).unwrap().parse().unwrap();
            (path.file_stem().unwrap().to_str().unwrap().to_owned(), edits)
        })
        .filter(|(_, edits)| edits["features"].as_array().unwrap().iter().all(is_on))
        .collect()
}

fn edited(example: &str, source: &Files, stages: &Table, stage: &str) -> Files {
    if stage == "base" {
        return source.clone();
    }
    let after = stages[stage].get("after").and_then(Value::as_str).unwrap_or("base");
    let mut files = edited(example, source, stages, after);
    for pair in stages[stage]["replace"].as_array().unwrap() {
        let [old, new] = [0, 1].map(|side| pair[side].as_str().unwrap());
        let found: usize = files.values().map(|text| text.matches(old).count()).sum();
        assert!(found == 1, "edits/{example}.toml, stage {stage}: {old:?} occurs {found} times");
        files.values_mut().for_each(|text| *text = text.replace(old, new));
    }
    files
}

/// Reads all but what running the example leaves behind, and its manifest and README.
fn read_tree(root: &Path, folder: &Path, files: &mut Files) {
    for entry in fs::read_dir(root.join(folder)).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with('.') || ["target", "Cargo.toml", "README.md"].contains(&name.as_str()) {
            continue;
        }
        println!("cargo::rerun-if-changed={}", entry.path().display());
        if entry.path().is_dir() {
            read_tree(root, &folder.join(name), files);
        } else {
            let text = fs::read_to_string(entry.path()).unwrap();
            files.insert(folder.join(name), text.replace("\r\n", "\n"));
        }
    }
}

fn write_tree(folder: &Path, files: Files) {
    let _ = fs::remove_dir_all(folder);
    for (path, text) in files {
        let mut text = text.replace(r#"env!("CARGO_MANIFEST_DIR")"#, &format!("{folder:?}"));
        if path == Path::new("src/main.rs") {
            text.push_str("\npub fn run_example() -> std::process::ExitCode { main() }\n");
        }
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

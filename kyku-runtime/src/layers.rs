//! Holds the crate to the layers that `ARCHITECTURE.md` describes.

use std::fs;
use std::path::Path;

/// Each module may use only those before it.
const LAYERS: [&str; 30] = [
    "clock",
    "concurrent",
    "errors",
    "stop",
    "record_key",
    "event",
    "keys",
    "crypto",
    "log",
    "holders",
    "state",
    "program",
    "eval",
    "diff",
    "shaped",
    "observed",
    "plan",
    "variables",
    "validate",
    "attributes",
    "cloud",
    "context",
    "refresh",
    "driver",
    "execute",
    "report",
    "saved",
    "ops",
    "runner",
    "ui",
];
const TOP: [&str; 3] = ["cli", "engine", "testing"];
/// The planner, and what it is made of.
const PURE: [&str; 5] = ["keys", "eval", "diff", "observed", "plan"];
const IMPURE: [&str; 7] =
    ["std::env", "std::fs", "tokio", "clock", "mask::", "random::", "store::"];

/// The code of a module, less its tests.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|stem| stem == "tests") || path.ends_with("ops/model.rs") {
        return String::new();
    }
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path.with_extension("rs")).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

fn module(name: &str) -> String {
    code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))
}

#[test]
fn each_module_uses_only_those_below_it() {
    let all: Vec<_> = LAYERS.iter().chain(&TOP).collect();
    let declared = module("lib").matches("mod ").count();
    assert_eq!(declared, all.len() + ["fixture", "fuzz", "layers"].len(), "a module has no layer");
    for (position, name) in all.iter().enumerate() {
        let code = module(name);
        for above in &all[position + 1..] {
            for end in ["::", ";"] {
                assert!(!code.contains(&format!("crate::{above}{end}")), "`{name}` uses `{above}`");
            }
        }
    }
}

#[test]
fn the_planner_reaches_no_variable_file_clock_or_global() {
    for name in PURE {
        let code = module(name);
        for word in IMPURE {
            assert!(!code.contains(word), "`{name}` uses `{word}`");
        }
    }
}

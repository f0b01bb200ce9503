//! Finds the clouds' official API descriptions, and skips tests whose needs are not met.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use flate2::read::GzDecoder;
use serde_json::Value;

/// The folder of descriptions: `KYKU_SPECS`, else `shared/specs` beside the checkout.
pub fn dir() -> PathBuf {
    env::var_os("KYKU_SPECS").map_or_else(
        || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/specs"),
        PathBuf::from,
    )
}

/// Where the description called `name` (such as `hetzner-cloud`) is expected.
pub fn path(name: &str) -> PathBuf {
    dir().join(format!("{name}.json.gz"))
}

/// The path of the description called `name`. If it is absent, [`skip`]s and returns `None`.
pub fn require(name: &str) -> Option<PathBuf> {
    let path = path(name);
    if path.is_file() {
        return Some(path);
    }
    skip(format_args!("{} is absent; set KYKU_SPECS to its folder", path.display()));
    None
}

/// Reads and parses the description called `name`.
pub fn load(name: &str) -> io::Result<Value> {
    let path = path(name);
    let read = || -> io::Result<Value> {
        let mut text = String::new();
        GzDecoder::new(fs::File::open(&path)?).read_to_string(&mut text)?;
        Ok(serde_json::from_str(&text)?)
    };
    read().map_err(|error| {
        io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
    })
}

/// Says that the current test cannot run because a description or a service is absent.
/// The caller then returns.
///
/// # Panics
///
/// When `CI` is set: there, everything must run.
pub fn skip(reason: impl Display) {
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    let in_ci = env::var_os("CI").is_some_and(|value| !value.is_empty());
    assert!(!in_ci, "{test} may not be skipped when CI is set: {reason}");
    // The test harness captures `eprintln!`, but not a write to the handle.
    let _ = io::stderr().write_all(format!("SKIPPED {test}: {reason}\n").as_bytes());
}

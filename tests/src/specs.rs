//! Finds the clouds' official API descriptions.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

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

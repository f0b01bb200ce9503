//! The real programs that `.ci/services` installs: a Kubernetes control plane, moto, PostgreSQL,
//! OpenTofu, Terraform providers, and the programs that make keys.

pub mod account;
mod cluster;
mod gate;
mod key_tools;
mod loopback;
mod moto;
mod postgres;
mod relay;
mod storage;
mod terraform;

use std::env;
use std::path::PathBuf;
use std::process::Command;

pub use cluster::Cluster;
pub use gate::Gate;
pub use key_tools::KeyTools;
pub use loopback::Loopback;
pub use moto::{Moto, run_python};
pub use postgres::Postgres;
pub use relay::Relay;
pub use storage::WithStorage;
pub use terraform::Terraform;

/// Where `.ci/services` keeps them: `KYKU_SERVICES_DIR`, else `kyku` in the user's cache.
pub fn dir() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("KYKU_SERVICES_DIR").unwrap_or_else(|| {
        let home = || env::home_dir().unwrap_or_default().join(".cache");
        variable("XDG_CACHE_HOME").unwrap_or_else(home).join("kyku")
    })
}

/// The folder of one set of programs. A test that lacks them fails: none passes by doing nothing.
#[track_caller]
fn installed(name: &str) -> PathBuf {
    let folder = dir().join(name);
    let is_there = folder.join("packages").is_file();
    assert!(is_there, "{} is not installed; run `.ci/services install`", folder.display());
    folder
}

/// What a command prints if it succeeds, else what it complains of.
fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

//! Real providers for this crate's tests.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The binary of a provider in the mirror that `.ci/services` installs.
pub(crate) fn binary(name: &str) -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let services = variable("KYKU_SERVICES_DIR").unwrap_or_else(|| {
        let home = || env::home_dir().unwrap_or_default().join(".cache");
        variable("XDG_CACHE_HOME").unwrap_or_else(home).join("kyku")
    });
    let versions = services.join("terraform/plugins/registry.terraform.io/hashicorp").join(name);
    let is_binary = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|file| file.to_string_lossy().starts_with("terraform-provider"))
    };
    let platforms = entries(&versions).into_iter().flat_map(|version| entries(&version));
    let found = platforms.flat_map(|platform| entries(&platform)).filter(is_binary).max();
    found.unwrap_or_else(|| {
        panic!("{} is not installed; run `.ci/services install`", versions.display())
    })
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

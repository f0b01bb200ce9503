//! The mirror of Terraform providers, and OpenTofu.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::installed;
use crate::project::Project;

/// What `.ci/services` installs of both. Nothing that it sets up can reach a registry.
#[derive(Clone, Debug)]
pub struct Terraform {
    folder: PathBuf,
}

impl Terraform {
    /// Fails if they are not installed.
    pub fn find() -> Self {
        Self { folder: installed("terraform") }
    }

    /// The mirror, in the unpacked layout, with everything under `registry.terraform.io`.
    pub fn mirror(&self) -> PathBuf {
        self.folder.join("plugins")
    }

    /// The variables that make Kyku take its providers from the mirror. All tests share one cache,
    /// so that each binary is hashed once.
    pub fn env(&self) -> Vec<(String, String)> {
        [
            ("KYKU_PROVIDER_MIRROR", self.mirror().display().to_string()),
            ("KYKU_PROVIDER_CACHE", self.folder.join("cache").display().to_string()),
            ("CHECKPOINT_DISABLE", "1".to_owned()),
        ]
        .map(|(name, value)| (name.to_owned(), value))
        .into()
    }

    /// [`Project::new`], with those variables.
    pub fn project(&self, stack: &str) -> Project {
        Project::new(stack).envs(self.env())
    }

    /// `tofu`, to be run in `folder`, which is also its `HOME`. It has none of the test's variables.
    pub fn tofu(&self, folder: &Path) -> Command {
        let settings = folder.join("mirror.tfrc");
        let mirror = format!("filesystem_mirror {{ path = {:?} }}", self.mirror());
        fs::write(&settings, format!("provider_installation {{\n  {mirror}\n}}\n")).unwrap();
        let mut command = Command::new(self.folder.join("bin/tofu"));
        command
            .current_dir(folder)
            .env_clear()
            .env("HOME", folder)
            .env("TF_CLI_CONFIG_FILE", settings)
            .env("TF_IN_AUTOMATION", "1")
            .env("TF_INPUT", "0")
            .env("CHECKPOINT_DISABLE", "1")
            .env("AWS_EC2_METADATA_DISABLED", "true");
        command
    }
}

//! Infra crates outside the workspace, as `kyku init` makes them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kyku_tests::services::Terraform;

use crate::measure::run;
use crate::site::Tool;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Builds are kept here, so that a second run of the benchmarks is shorter.
fn home() -> PathBuf {
    checkout().join("target/bench")
}

/// The `kyku` command of this checkout.
fn launcher() -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(["run", "--package", "kyku-runtime", "--features", "providers", "--manifest-path"]);
    cargo.arg(checkout().join("Cargo.toml")).arg("--target-dir").arg(home().join("target"));
    cargo.arg("--");
    cargo
}

pub struct InfraCrate {
    name: String,
}

impl InfraCrate {
    pub fn new(provider: &str) -> Self {
        Self::named(format!("on-{provider}"), &["--provider", provider])
    }

    /// With one type of a Terraform provider, from the mirror.
    pub fn with_provider(address: &str, type_name: &str) -> Self {
        let this = Self::named(type_name.replace('_', "-"), &[]);
        let providers = Terraform::find();
        let add = ["provider", "add", address, type_name];
        run(launcher().args(add).current_dir(this.directory()).envs(providers.env()));
        this
    }

    fn named(name: String, flags: &[&str]) -> Self {
        let this = Self { name };
        let _ = fs::remove_dir_all(this.directory());
        let init = ["init", "--path", "."];
        run(launcher().args(init).args(flags).arg(this.directory()).current_dir(checkout()));
        fs::copy(checkout().join("Cargo.lock"), this.directory().join("Cargo.lock")).unwrap();
        this
    }

    fn directory(&self) -> PathBuf {
        home().join(&self.name)
    }

    pub fn source(&self) -> String {
        fs::read_to_string(self.directory().join("src/main.rs")).unwrap()
    }

    pub fn write(&self, source: &str) {
        fs::write(self.directory().join("src/main.rs"), source).unwrap();
    }

    pub fn cargo(&self, line: &str) -> Command {
        let mut cargo = Command::new("cargo");
        cargo
            .current_dir(self.directory())
            .env("CARGO_TARGET_DIR", home().join("target"))
            .args(line.split(' '));
        cargo
    }

    /// The build of `source` that `cargo run` makes, and then the rivals.
    pub fn contenders(&self, source: &str, rivals: &[Tool]) -> Vec<Tool> {
        self.write(source);
        run(&mut self.cargo("build"));
        [&[Tool::Kyku(home().join("target/debug").join(&self.name))], rivals].concat()
    }
}

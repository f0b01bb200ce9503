//! Infra crates outside the workspace, as `kyku init` makes them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::run;
use crate::site::Tool;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Builds are kept here, so that a second run of the benchmarks is shorter.
fn home() -> PathBuf {
    checkout().join("target/bench")
}

pub struct InfraCrate {
    name: String,
}

impl InfraCrate {
    pub fn new(provider: &str) -> Self {
        let this = Self { name: format!("on-{provider}") };
        let _ = fs::remove_dir_all(this.directory());
        let mut init = Command::new("cargo");
        init.current_dir(checkout())
            .args(["run", "--package", "kyku-runtime", "--target-dir"])
            .arg(home().join("target"));
        run(init.args(["--", "init", "--provider", provider, "--path", "."]).arg(this.directory()));
        fs::copy(checkout().join("Cargo.lock"), this.directory().join("Cargo.lock")).unwrap();
        if provider == "aws" {
            // Optimising it takes over twenty minutes on two cores.
            let lines = "\n[profile.release.package]\naws-sdk-ec2 = { opt-level = 0 }\n";
            let manifest = this.directory().join("Cargo.toml");
            fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + lines).unwrap();
        }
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

    /// The release and the debug build of `source`, and then the rivals.
    pub fn contenders(&self, source: &str, rivals: &[Tool]) -> Vec<Tool> {
        self.write(source);
        let builds = [("Kyku", "build --release", "release"), ("Kyku, debug", "build", "debug")];
        let builds = builds.map(|(name, line, folder)| {
            run(&mut self.cargo(line));
            Tool::Kyku(name, home().join("target").join(folder).join(&self.name))
        });
        [&builds, rivals].concat()
    }
}

//! Projects that OpenTofu applies, moved over with the real launcher and compiler, and back.

mod bad_input;
mod cloud;
mod cluster;
mod database;
mod outputs;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kyku_tests::project::{PASSPHRASE, Run, stacks_binary};
use kyku_tests::services::Terraform;
use tempfile::TempDir;

/// What cargo needs of the test's own environment.
const PASSED_ON: [&str; 9] = [
    "CARGO_HOME",
    "CARGO_HTTP",
    "CARGO_INCREMENTAL",
    "CARGO_REGISTR",
    "HOME",
    "PATH",
    "RUSTUP",
    "SSL_",
    "TMPDIR",
];

/// A scratch directory with a Terraform project in `terraform/`, and the crates that are made of it.
struct Move {
    terraform: Terraform,
    home: TempDir,
    variables: Vec<(String, String)>,
}

impl Move {
    /// With a copy of the project of this name in `fixtures/takeover`, if it has one.
    fn new(project: &str, variables: Vec<(String, String)>) -> Self {
        let terraform = Terraform::find();
        let help = Command::new(launcher()).args(["provider", "list", "--help"]).output();
        let has_feature = help.is_ok_and(|help| {
            help.status.success() && !String::from_utf8_lossy(&help.stdout).contains("lacks")
        });
        assert!(
            has_feature,
            "the launcher lacks `providers`; run `cargo build --workspace --all-features`"
        );
        let this = Self { terraform, home: TempDir::new().unwrap(), variables };
        fs::create_dir(this.path("terraform")).unwrap();
        if !project.is_empty() {
            let mut copy = Command::new("cp");
            assert!(
                copy.arg("-R")
                    .arg(format!("fixtures/takeover/{project}/."))
                    .arg(this.path("terraform"))
                    .status()
                    .unwrap()
                    .success()
            );
            this.tofu("init").success();
        }
        this
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative)
    }

    fn tofu(&self, line: &str) -> Run {
        let mut command = self.terraform.tofu(&self.path("terraform"));
        command
            .envs(self.variables.clone())
            .env("TF_CLI_ARGS", "-no-color")
            .env("PATH", "/usr/bin:/bin");
        run(command, line, b"")
    }

    /// The launcher, in `folder`.
    fn kyku(&self, folder: &str, line: &str) -> Run {
        self.feed(folder, line, b"")
    }

    fn feed(&self, folder: &str, line: &str, input: &[u8]) -> Run {
        let own = std::env::vars().filter(|(name, _)| {
            PASSED_ON.iter().any(|it| name.starts_with(it))
                || name.to_lowercase().ends_with("_proxy")
        });
        let mut command = Command::new(launcher());
        command
            .current_dir(self.path(folder))
            .env_clear()
            .envs(own)
            .envs(self.terraform.env())
            .envs(self.variables.clone());
        // `.ci/outside` builds the same dependencies there.
        command.env("CARGO_TARGET_DIR", launcher().ancestors().nth(2).unwrap().join("outside"));
        command.envs([("KYKU_PASSPHRASE", PASSPHRASE), ("AWS_EC2_METADATA_DISABLED", "true")]);
        run(command, line, input)
    }

    fn init_line(name: &str, state: &str) -> String {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        format!("init {name} --from-terraform {state} --path {}", checkout.display())
    }

    /// Makes the crate `name`, which must compile with no warning, be formatted, and plan nothing.
    #[track_caller]
    fn init(&self, name: &str) -> Run {
        let before = fs::read(self.path("terraform/terraform.tfstate")).unwrap();
        let run = self.kyku("", &Self::init_line(name, "terraform/terraform.tfstate")).success();
        assert_eq!(fs::read(self.path("terraform/terraform.tfstate")).unwrap(), before);
        self.kyku(name, "fmt --check").success();
        run.says("No changes").never_says("warning")
    }

    /// The crate's own Rust.
    fn source(&self, name: &str) -> String {
        self.files(&format!("{name}/src")).map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    fn files(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        let mut all: Vec<_> =
            fs::read_dir(self.path(folder)).unwrap().map(|it| it.unwrap().path()).collect();
        all.sort();
        all.into_iter().filter(|path| path.is_file())
    }

    #[track_caller]
    fn assert_source_has(&self, name: &str, pieces: &[&str]) {
        let source = self.source(name);
        for piece in pieces {
            assert!(source.contains(piece), "no {piece:?} in:\n{source}");
        }
    }

    /// Checks that the secret is neither in the crate's Rust, nor in its state, nor in what `init` said.
    #[track_caller]
    fn assert_hidden(&self, name: &str, init: &Run, secret: &str) {
        assert!(secret.len() >= 8);
        let state = fs::read_to_string(self.path(&format!("{name}/.kyku/state.json"))).unwrap();
        for text in [self.source(name), state, init.text()] {
            assert!(!text.contains(secret), "{secret:?} is in:\n{text}");
        }
    }

    #[track_caller]
    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "no {old:?} in:\n{text}");
        fs::write(self.path(file), text.replace(old, new)).unwrap();
    }

    /// Checks that OpenTofu, given the crate's state, has nothing to do.
    #[track_caller]
    fn assert_way_back(&self, name: &str) {
        let exported =
            self.kyku(name, "state pull --format terraform").success().says("in the clear");
        fs::write(self.path("terraform/terraform.tfstate"), exported.stdout).unwrap();
        self.tofu("plan -detailed-exitcode").success();
    }
}

fn launcher() -> PathBuf {
    stacks_binary().with_file_name("kyku")
}

fn run(mut command: Command, line: &str, input: &[u8]) -> Run {
    command
        .args(line.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It may have refused before it reads.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { log: String::new(), line: line.to_owned(), code: output.status.code(), stdout, stderr }
}

fn pairs(all: &[(&str, &str)]) -> Vec<(String, String)> {
    all.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

//! An infra project in a scratch directory, driven through the real command line.
//!
//! ```no_run
//! use kyku_tests::{fake::Fake, project::Project};
//!
//! let fake = Fake::hetzner();
//! let mut project = Project::example("quickstart").envs(fake.env());
//! project.converge();
//! assert_eq!(project.stage("renamed").plan().action("web-0"), Some("update"));
//! project.run("destroy").failure().says("--auto-approve");
//! ```

mod descendant;
mod plan;
mod process;

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
pub use descendant::Descendant;
pub use plan::{Change, FieldChange, PartChange, Plan, Record, Summary, Warning};
pub use process::{Process, Run};
use serde_json::Value;
use tempfile::TempDir;

/// The passphrase that every project starts with.
pub const PASSPHRASE: &str = "a passphrase for tests only";

/// A test with one of these in its path runs with `-vv`, so that it looks for its canaries there too.
const LOGGED_TESTS: [&str; 8] =
    ["secret", "password", "credential", "token", "encryption", "kms", "example", "leak"];

/// Where cargo put the `stacks` binary.
pub fn stacks_binary() -> PathBuf {
    env::var_os("CARGO_BIN_EXE_stacks").expect("cargo runs the test, with `engine` on").into()
}

/// One stack of the `stacks` binary, with a directory and an environment of its own.
pub struct Project {
    dir: TempDir,
    /// What is run in place of the `stacks` binary.
    binary: Option<PathBuf>,
    variables: BTreeMap<String, String>,
    /// Arguments that every run gets.
    flags: Vec<String>,
    /// What every run has printed, except those asked to show secrets.
    transcript: Arc<Mutex<Vec<Run>>>,
}

/// Setting up.
impl Project {
    /// The stack of this name in `src/stacks`, at the stage `base`. Of the test's own environment
    /// it gets nothing, not even `PATH`.
    pub fn new(stack: &str) -> Self {
        let dir = TempDir::new().unwrap();
        let home = dir.path().display().to_string();
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let is_logged = LOGGED_TESTS.iter().any(|word| test.contains(word));
        Self {
            dir,
            binary: None,
            variables: BTreeMap::new(),
            flags: Vec::new(),
            transcript: Arc::default(),
        }
        .envs([
            ("KYKU_TEST_STACK", stack),
            ("KYKU_PASSPHRASE", PASSPHRASE),
            ("KYKU_TEST_WEAK_KEYS", "1"),
            ("KYKU_TIME_SCALE", "0.01"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("HOME", &home),
            ("KYKU_LOG", if is_logged { "trace" } else { "off" }),
        ])
    }

    /// The example of this name, whose stages are in `edits/<name>.toml`.
    pub fn example(name: &str) -> Self {
        Self::new(&format!("examples/{name}"))
    }

    /// Adds environment variables, such as a fake's.
    #[must_use]
    pub fn envs<K: Into<String>, V: Into<String>>(
        mut self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        self.variables
            .extend(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    /// Adds arguments, separated by spaces, to every run.
    #[must_use]
    pub fn flags(mut self, line: &str) -> Self {
        self.flags.extend(line.split_whitespace().map(str::to_owned));
        self
    }

    /// The same stack and settings in an empty directory, as on a colleague's machine.
    pub fn elsewhere(&self) -> Self {
        let mut other = Self::new("").envs(self.variables.clone());
        other.flags.clone_from(&self.flags);
        other
    }

    /// Sets a variable for the runs from now on.
    pub fn set(&mut self, name: &str, value: impl Into<String>) -> &mut Self {
        self.variables.insert(name.to_owned(), value.into());
        self
    }

    /// Removes a variable from the runs from now on.
    pub fn unset(&mut self, name: &str) -> &mut Self {
        self.variables.remove(name);
        self
    }

    /// Runs this copy of the `stacks` binary from now on, as another binary of the same crate.
    pub fn binary(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.binary = Some(path.into());
        self
    }

    /// Edits the stack: from now on it is declared at this stage.
    pub fn stage(&mut self, stage: &str) -> &mut Self {
        self.set("KYKU_TEST_STAGE", stage)
    }

    /// A path in the project's directory, which is also the runs' working directory and `HOME`.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.dir.path().join(relative)
    }
}

/// Running.
impl Project {
    /// The binary with the project's directory and environment, for a test that starts it itself.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.binary.clone().unwrap_or_else(stacks_binary));
        command.current_dir(&self.dir).env_clear().envs(&self.variables).args(&self.flags);
        command
    }

    /// Starts a command, whose arguments are separated by spaces.
    pub fn spawn(&self, line: &str) -> Process {
        self.spawn_args(&line.split_whitespace().collect::<Vec<_>>())
    }

    /// Starts a command in a process group of its own, as a shell starts a job.
    pub fn spawn_job(&self, line: &str) -> Process {
        let mut command = self.command();
        command.process_group(0);
        let args: Vec<_> = line.split_whitespace().collect();
        Process::start(command, &args, None, Arc::clone(&self.transcript))
    }

    /// Starts a command whose arguments may hold anything.
    pub fn spawn_args(&self, args: &[&str]) -> Process {
        Process::start(self.command(), args, None, Arc::clone(&self.transcript))
    }

    /// Runs a command, whose arguments are separated by spaces, to its end.
    #[track_caller]
    pub fn run(&self, line: &str) -> Run {
        self.spawn(line).wait()
    }

    /// Runs a command, whose arguments are separated by spaces, with this on its stdin.
    #[track_caller]
    pub fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let args: Vec<_> = line.split_whitespace().collect();
        Process::start(self.command(), &args, Some(input.as_ref()), Arc::clone(&self.transcript))
            .wait()
    }

    /// Runs a command whose arguments may hold anything.
    #[track_caller]
    pub fn run_args(&self, args: &[&str]) -> Run {
        self.spawn_args(args).wait()
    }

    /// Plans, which must succeed.
    #[track_caller]
    pub fn plan(&self) -> Plan {
        self.run("plan --json").success().json()
    }

    /// Applies, which must succeed, and returns what was done.
    #[track_caller]
    pub fn apply(&self) -> Plan {
        self.run("apply --auto-approve --json").success().json()
    }

    /// Applies, and checks that the next plan is empty. Returns what was done.
    #[track_caller]
    pub fn converge(&self) -> Plan {
        let applied = self.apply();
        self.assert_settled();
        applied
    }

    /// Checks that the plan has no changes and no strays.
    #[track_caller]
    pub fn assert_settled(&self) {
        let plan = self.plan();
        assert!(plan.changes.is_empty() && plan.strays.is_empty(), "not settled: {plan:#?}");
    }

    /// Destroys, which must succeed.
    #[track_caller]
    pub fn destroy(&self) {
        self.run("destroy --auto-approve").success();
    }

    /// The outputs by name, with secrets in the clear.
    #[track_caller]
    pub fn outputs(&self) -> Value {
        self.run("output --json --show-secrets").success().json()
    }

    /// What `state list` prints.
    #[track_caller]
    pub fn records(&self) -> Vec<Record> {
        self.run("state list --json").success().json()
    }

    /// The cloud's id of a resource in state.
    #[track_caller]
    pub fn provider_id(&self, id: &str) -> String {
        let record = self.records().into_iter().find(|record| record.id == id);
        record.and_then(|record| record.provider_id).expect("state has the resource and its id")
    }
}

/// Files.
impl Project {
    /// The default environment's state file, if there is one.
    pub fn state(&self) -> Option<String> {
        fs::read_to_string(self.path(".kyku/state.json")).ok()
    }

    /// The default environment's state, which must exist, as JSON.
    #[track_caller]
    pub fn state_json(&self) -> Value {
        serde_json::from_str(&self.state().expect("there is a state file")).unwrap()
    }

    /// Puts this text in place of the default environment's state, as a checkout would.
    pub fn put_state(&self, text: &str) {
        fs::create_dir_all(self.path(".kyku")).unwrap();
        fs::write(self.path(".kyku/state.json"), text).unwrap();
    }

    /// Changes the default environment's state, as an editor or a merge would.
    #[track_caller]
    pub fn edit_state(&self, change: impl FnOnce(&mut Value)) {
        let mut state = self.state_json();
        change(&mut state);
        self.put_state(&format!("{state:#}\n"));
    }

    /// Every file in the directory, by relative path.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.path(&folder)).unwrap().map(Result::unwrap) {
                let path = folder.join(entry.file_name());
                if entry.path().is_dir() {
                    folders.push(path);
                } else {
                    files.insert(path, fs::read(entry.path()).unwrap());
                }
            }
        }
        files
    }

    /// Checks that no file, and no output of a run without `--show-secrets`, holds `canary`,
    /// plain or anywhere inside base64.
    #[track_caller]
    pub fn assert_hidden(&self, canary: &str) {
        let files = self.files().into_iter().map(|(path, bytes)| {
            (path.display().to_string(), String::from_utf8_lossy(&bytes).into_owned())
        });
        let runs = self.transcript.lock().unwrap().clone();
        let outputs = runs.iter().map(|run| (format!("`{}`", run.line), run.text() + &run.log));
        let spellings = spellings(canary);
        for (place, text) in files.chain(outputs) {
            let found = spellings.iter().find(|spelling| text.contains(*spelling));
            let line = found.and_then(|it| text.lines().find(|line| line.contains(it)));
            assert!(found.is_none(), "{place} holds the canary, as {found:?}: {line:?}");
        }
    }
}

/// The text itself, and the part of its base64 that its neighbours cannot change, at each alignment.
fn spellings(canary: &str) -> Vec<String> {
    assert!(canary.len() >= 8, "a short canary would turn up by chance");
    let mut spellings = vec![canary.to_owned()];
    for skip in 0..3 {
        let bytes = &canary.as_bytes()[skip..];
        let whole = &bytes[..bytes.len() / 3 * 3];
        spellings
            .extend([BASE64_STANDARD_NO_PAD.encode(whole), BASE64_URL_SAFE_NO_PAD.encode(whole)]);
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canary_is_found_at_any_place_in_base64() {
        for before in ["", "a", "ab", "abc"] {
            let text = BASE64_STANDARD_NO_PAD.encode(format!("{before}canary-1234!"));
            assert!(spellings("canary-1234").iter().any(|spelling| text.contains(spelling)));
        }
    }
}

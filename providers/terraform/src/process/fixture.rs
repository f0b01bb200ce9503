//! Scripts that stand in for providers, and ways to see what became of a process.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rmpv::Value;
use rustix::process::{Pid, Signal};
use tempfile::TempDir;

use crate::protocol::messages::DynamicValue;
use crate::schema::{Block, Content, Nesting};

/// Set for a test that another has started as a child, to the folder of their script.
const CHILD_VARIABLE: &str = "KYKU_TEST_SCRIPT_FOLDER";

/// A provider that is a shell script. It first notes its id, its parent's and its socket's folder.
pub(crate) struct Script(TempDir);

impl Script {
    pub fn new(body: &str) -> Self {
        let script = Self(TempDir::new().unwrap());
        let text = format!(
            "#!/bin/sh\nhere=${{0%/*}}\n\
             echo \"$$ $PPID $PLUGIN_UNIX_SOCKET_DIR\" >\"$here/started\"\n{body}\n"
        );
        // Were it written here, another test's fork could hold it open, and it could not be run.
        let mut write = Command::new("sh");
        write.args(["-c", r#"printf %s "$1" >"$0" && chmod +x "$0""#]).arg(script.path()).arg(text);
        assert!(write.status().unwrap().success());
        script
    }

    pub fn running(binary: &Path) -> Self {
        Self::new(&format!("exec '{}'", binary.display()))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self) -> PathBuf {
        script_in(self.folder())
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder().join(file)).unwrap_or_default()
    }

    fn noted(&self, index: usize) -> String {
        self.read("started").trim_end().splitn(3, ' ').nth(index).unwrap().to_owned()
    }

    pub fn process(&self) -> Process {
        Process::with_id(&self.noted(0))
    }

    pub fn parent(&self) -> Process {
        Process::with_id(&self.noted(1))
    }

    pub fn socket_folder(&self) -> PathBuf {
        self.noted(2).into()
    }

    pub fn is_cleaned_up(&self) -> bool {
        !self.process().is_alive() && !self.socket_folder().exists()
    }

    /// Runs the current test again as a child, in which [`parents_folder`] is this script's.
    pub fn rerun_test(&self) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--include-ignored", "--exact", std::thread::current().name().unwrap()]);
        command.env(CHILD_VARIABLE, self.folder()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

pub(crate) fn parents_folder() -> Option<PathBuf> {
    std::env::var_os(CHILD_VARIABLE).map(PathBuf::from)
}

pub(crate) fn script_in(folder: &Path) -> PathBuf {
    folder.join("terraform-provider-my-script_v1.0.0")
}

#[derive(Clone, Copy)]
pub(crate) struct Process(pub Pid);

impl Process {
    pub fn with_id(id: &str) -> Self {
        Self(Pid::from_raw(id.trim().parse().unwrap()).unwrap())
    }

    /// In a container, an orphan that has ended may never be waited for.
    pub fn is_alive(self) -> bool {
        let status = fs::read_to_string(format!("/proc/{}/stat", self.0.as_raw_pid()));
        rustix::process::test_kill_process(self.0).is_ok()
            && !status.is_ok_and(|status| status.contains(") Z "))
    }

    pub fn kill(self) {
        rustix::process::kill_process(self.0, Signal::KILL).unwrap();
    }
}

/// Kills a child that leads a process group, with all of the group.
pub(crate) fn kill_group(child: &Child) {
    rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL).unwrap();
}

pub(crate) async fn until(what: &str, is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

pub(crate) fn packed(value: &Value) -> Option<DynamicValue> {
    let mut msgpack = Vec::new();
    rmpv::encode::write_value(&mut msgpack, value).unwrap();
    Some(DynamicValue { msgpack, json: Vec::new() })
}

/// A value of `block` in which all but `given` is absent.
pub(crate) fn object(block: &Block, given: &[(&str, Value)]) -> Option<DynamicValue> {
    let entries = block.fields.iter().map(|(name, field)| {
        let absent = match field.content {
            Content::Blocks { nesting: Nesting::List | Nesting::Set, .. } => Value::Array(vec![]),
            _ => Value::Nil,
        };
        let value = given.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone());
        (name.as_str().into(), value.unwrap_or(absent))
    });
    packed(&Value::Map(entries.collect()))
}

pub(crate) fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

//! The processes that a run has started, which may outlive it.

use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

/// A process below a test's own child.
#[derive(Clone, Debug)]
pub struct Descendant {
    id: Pid,
    /// Its program and arguments. They tell it from a later process with the same id.
    pub command: String,
}

impl Descendant {
    /// Each parent comes before its children.
    pub(super) fn all_of(parent: Pid) -> Vec<Self> {
        let mut found = Vec::new();
        for line in printed("pgrep", &["-P"], parent).lines() {
            let id = Pid::from_raw(line.parse().unwrap()).unwrap();
            found.extend(command_of(id).map(|command| Self { id, command }));
            found.extend(Self::all_of(id));
        }
        found
    }

    /// Whether it has not ended yet.
    pub fn is_running(&self) -> bool {
        command_of(self.id).as_ref() == Some(&self.command)
    }

    /// Sends a signal, unless it has ended.
    pub fn signal(&self, signal: Signal) {
        if self.is_running() {
            let _ = kill_process(self.id, signal);
        }
    }
}

/// `None` once it has ended, though nobody may have waited for it.
fn command_of(id: Pid) -> Option<String> {
    let line = printed("ps", &["-ww", "-o", "stat=", "-o", "args=", "-p"], id);
    let (state, command) = line.trim().split_once(' ')?;
    (!state.starts_with('Z')).then(|| command.trim().to_owned())
}

fn printed(program: &str, flags: &[&str], id: Pid) -> String {
    let output = Command::new(program).args(flags).arg(id.as_raw_pid().to_string()).output();
    String::from_utf8_lossy(&output.expect("`ps` and `pgrep` are installed").stdout).into_owned()
}

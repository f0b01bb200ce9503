//! One run of the binary.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::Descendant;

/// A run that takes this long is hung, however loaded the machine is.
const HUNG_AFTER: Duration = Duration::from_secs(300);

const LOG_LINES: [&str; 3] = ["   request ", "      body ", "Slowest: "];

/// A command that may still be running. Clones share it, and it is killed with the last of them.
#[derive(Clone)]
pub struct Process(Arc<Running>);

struct Running {
    line: String,
    child: Mutex<Child>,
    streams: TempDir,
    transcript: Arc<Mutex<Vec<Run>>>,
}

impl Process {
    pub(super) fn start(
        mut command: Command,
        args: &[&str],
        input: Option<&[u8]>,
        transcript: Arc<Mutex<Vec<Run>>>,
    ) -> Self {
        let streams = TempDir::new().unwrap();
        let stream = |name| File::create(streams.path().join(name)).unwrap();
        let stdin = input.map_or_else(Stdio::null, |input| {
            let path = streams.path().join("stdin");
            fs::write(&path, input).unwrap();
            File::open(path).unwrap().into()
        });
        command.args(args).stdin(stdin).stdout(stream("stdout")).stderr(stream("stderr"));
        let child = Mutex::new(command.spawn().expect("the `stacks` binary starts"));
        Self(Arc::new(Running { line: args.join(" "), child, streams, transcript }))
    }

    /// Sends a signal, unless the process has ended.
    pub fn signal(&self, signal: Signal) {
        let mut child = self.0.child.lock().unwrap();
        if child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&child), signal).unwrap();
        }
    }

    /// Sends a signal to the whole group of a job, as a terminal does, unless the job has ended.
    pub fn signal_job(&self, signal: Signal) {
        let mut child = self.0.child.lock().unwrap();
        if child.try_wait().unwrap().is_none() {
            kill_process_group(Pid::from_child(&child), signal).unwrap();
        }
    }

    /// The processes below it now.
    pub fn descendants(&self) -> Vec<Descendant> {
        let mut child = self.0.child.lock().unwrap();
        match child.try_wait().unwrap() {
            None => Descendant::all_of(Pid::from_child(&child)),
            Some(_) => Vec::new(),
        }
    }

    /// Sends SIGKILL, and returns once the process is dead.
    pub fn kill(&self) {
        let mut child = self.0.child.lock().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// Whether it has not ended yet.
    pub fn is_running(&self) -> bool {
        self.0.child.lock().unwrap().try_wait().unwrap().is_none()
    }

    /// What it has printed so far, and its exit code if it has one.
    pub fn so_far(&self) -> Run {
        let status = self.0.child.lock().unwrap().try_wait().unwrap();
        let read = |name| {
            let bytes = fs::read(self.0.streams.path().join(name)).unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        };
        let stderr = read("stderr");
        let is_logged = |line: &&str| LOG_LINES.iter().any(|start| line.starts_with(start));
        let (log, stderr): (Vec<_>, Vec<_>) = stderr.split_inclusive('\n').partition(is_logged);
        Run {
            line: self.0.line.clone(),
            code: status.and_then(|status| status.code()),
            stdout: read("stdout"),
            stderr: stderr.concat(),
            log: log.concat(),
        }
    }

    /// Waits for its end.
    #[track_caller]
    pub fn wait(&self) -> Run {
        let started = Instant::now();
        while self.is_running() {
            if started.elapsed() > HUNG_AFTER {
                self.kill();
                panic!("hung: {}", self.so_far());
            }
            thread::sleep(Duration::from_millis(3));
        }
        let run = self.so_far();
        if !run.line.contains("--show-secrets") && !run.line.starts_with("secret get") {
            self.0.transcript.lock().unwrap().push(run.clone());
        }
        run
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(child) = self.child.get_mut() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// What a command printed, and how it ended.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its arguments.
    pub line: String,
    /// Its exit code. `None` if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error, less the log.
    pub stderr: String,
    /// The lines of the request log.
    pub log: String,
}

impl Run {
    /// Checks the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit code {code}: {self}");
        self
    }

    /// Checks that it succeeded.
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    /// Checks that it reported an error, as opposed to succeeding or panicking.
    #[track_caller]
    pub fn failure(self) -> Self {
        self.exits(1)
    }

    /// Checks that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "expected {text:?}: {self}");
        self
    }

    /// Checks that neither stream, nor the log, holds `text`.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.text().contains(text), "did not expect {text:?}: {self}");
        let logged = self.log.lines().find(|line| line.contains(text));
        assert!(logged.is_none(), "`{}` logged {text:?}: {logged:?}", self.line);
        self
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Standard output, as JSON.
    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self) -> T {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("{error}: {self}"),
        }
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { line, code, stdout, stderr, log } = self;
        write!(f, "`{line}` ended with {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")?;
        if log.is_empty() { Ok(()) } else { write!(f, "\n--- log\n{log}") }
    }
}

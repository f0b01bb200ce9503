//! A provider that is a child of this process.

use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use kyku::{Error, Result};
use tokio::io::BufReader;
use tokio::process::{ChildStderr, ChildStdout};
use tokio::time::{sleep, timeout};

use super::environment::{Environment, provider_name};
use super::handshake;
use super::os::{Group, Socket};
use super::output::{Output, lock, read_line};
use crate::protocol::Version;
use crate::protocol::grpc::{Connection, Failure};

/// How long a process may take to start. Terraform allows the same.
pub(crate) const START_LIMIT: Duration = Duration::from_secs(60);
/// How long a process that is ending gets to do so by itself.
pub(crate) const EXIT_LIMIT: Duration = Duration::from_secs(2);

const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";
const STREAM_STDIO: &str = "/plugin.GRPCStdio/StreamStdio";

/// A provider and the connection to it. Dropping it kills the provider.
pub(crate) struct Running {
    name: String,
    version: Version,
    connection: Connection,
    process: Process,
    stdout: Output,
}

impl Running {
    pub async fn start(binary: &Path, environment: Environment) -> Result<Self> {
        Self::start_within(START_LIMIT, binary, environment).await
    }

    pub(super) async fn start_within(
        limit: Duration,
        binary: &Path,
        environment: Environment,
    ) -> Result<Self> {
        let failed = |error: Error| {
            error.context(format_args!("cannot start the provider {}", binary.display()))
        };
        let (process, stdout) = Process::spawn(binary, environment).map_err(failed)?;
        let mut stdout = BufReader::new(stdout);
        let connected = timeout(limit, process.connect(&mut stdout)).await.unwrap_or_else(|_| {
            let said = process.stderr.quote_last_words();
            Err(Error::new(format!("it was not ready after {} s{said}", limit.as_secs_f32()))
                .help("check that this file is a Terraform provider, and try again"))
        });
        let (version, connection) = connected.map_err(failed)?;

        // What a provider prints after its handshake waits for this call, and blocks it meanwhile.
        let stdio = connection.clone();
        tokio::spawn(async move { stdio.drain(STREAM_STDIO).await });
        let stdout = Output::read(stdout, environment.keeps_log());
        Ok(Self { name: provider_name(binary), version, connection, process, stdout })
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn check_running(&self) -> Result<()> {
        match lock(&self.process.child).try_wait()? {
            Some(status) => Err(self.ended(&format!("has ended ({status})"))),
            None => Ok(()),
        }
    }

    pub async fn call(&self, path: &str, request: &[u8]) -> Result<Bytes> {
        self.call_if_offered(path, request).await?.ok_or_else(|| {
            Error::new(format!("the provider `{}` does not offer {}", self.name, method(path)))
                .help("try a newer version of the provider")
        })
    }

    /// The reply, or `None` from a provider that is older than this call.
    pub async fn call_if_offered(&self, path: &str, request: &[u8]) -> Result<Option<Bytes>> {
        let (name, method) = (&self.name, method(path));
        match self.connection.call(path, request).await {
            Ok(reply) => Ok(Some(reply)),
            Err(Failure::Unimplemented) => Ok(None),
            Err(Failure::Failed(why)) => {
                Err(Error::new(format!("{method} failed in the provider `{name}`: {why}")))
            }
            Err(Failure::Disconnected(why)) => Err(self.crash(method, &why).await),
        }
    }

    async fn crash(&self, method: &str, why: &str) -> Error {
        let name = &self.name;
        let Some(status) = self.process.exit_status().await else {
            return Error::new(format!("lost the connection to the provider `{name}`: {why}"));
        };
        self.ended(&format!("ended before it answered {method} ({status})"))
    }

    fn ended(&self, how: &str) -> Error {
        let panic = self.process.stderr.quote_panic();
        let help = if panic.is_empty() {
            "if the machine ran out of memory, free some; then run the command again"
        } else {
            "this is a bug in the provider: try another version of it, or tell its authors"
        };
        Error::new(format!("the provider `{}` {how}{panic}", self.name)).help(help)
    }

    /// The lines of the log since it was last taken.
    pub fn take_log(&self) -> Vec<String> {
        [self.stdout.take_log(), self.process.stderr.take_log()].concat()
    }

    /// Asks the provider to exit, kills it if it does not, and returns its log.
    pub async fn close(&self) -> Vec<String> {
        // It may well exit before it answers.
        let _ = timeout(EXIT_LIMIT, self.connection.call(SHUTDOWN, &[])).await;
        self.process.stderr.wait_for_end(EXIT_LIMIT).await;
        self.process.kill();
        self.take_log()
    }
}

fn method(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

struct Process {
    child: Mutex<Child>,
    group: Mutex<Option<Group>>,
    stderr: Output,
}

impl Process {
    fn spawn(binary: &Path, environment: Environment) -> Result<(Self, ChildStdout)> {
        let group = Group::new()?;
        let mut command = Command::new(binary);
        command
            .env_clear()
            .envs(environment.variables(std::env::vars_os(), binary, group.folder()))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = group.spawn(&mut command).map_err(|error| {
            Error::from(error).help("check that it is built for this platform, and may be run")
        })?;
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (stdout, stderr) = pipes.ok_or_else(|| Error::new("its output cannot be read"))?;
        let stderr = Output::read(ChildStderr::from_std(stderr)?, environment.keeps_log());
        let process = Self { child: Mutex::new(child), group: Mutex::new(Some(group)), stderr };
        Ok((process, ChildStdout::from_std(stdout)?))
    }

    async fn connect(&self, stdout: &mut BufReader<ChildStdout>) -> Result<(Version, Connection)> {
        let Some(line) = read_line(stdout).await? else {
            let how = match self.exit_status().await {
                Some(status) => format!("it ended before its handshake ({status})"),
                None => "it closed its output before its handshake".to_owned(),
            };
            return Err(Error::new(how + &self.stderr.quote_last_words())
                .help("check that this file is a Terraform provider for this platform"));
        };
        let handshake = handshake::parse(&line)?;
        let opened =
            async { Ok(Connection::open(Socket::connect(&handshake.socket).await?).await?) };
        let opened: Result<Connection> = opened.await;
        match opened {
            Ok(connection) => Ok((handshake.version, connection)),
            Err(error) => {
                self.exit_status().await;
                let (socket, said) = (handshake.socket.display(), self.stderr.quote_last_words());
                Err(Error::new(format!(
                    "it does not answer at {socket}: {}{said}",
                    error.message()
                )))
            }
        }
    }

    /// How it exited, once all that it printed has been read. `None` if it goes on running.
    async fn exit_status(&self) -> Option<ExitStatus> {
        self.stderr.wait_for_end(EXIT_LIMIT).await;
        let exited = async {
            loop {
                if let Ok(Some(status)) = lock(&self.child).try_wait() {
                    return status;
                }
                sleep(Duration::from_millis(5)).await;
            }
        };
        timeout(EXIT_LIMIT, exited).await.ok()
    }

    /// Ends the provider and all that it started, and removes its socket.
    fn kill(&self) {
        let mut child = lock(&self.child);
        if child.kill().is_ok() {
            let _ = child.wait();
        }
        *lock(&self.group) = None;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

//! Runs the `helm` program against the provider's cluster, and no other.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use std::{env, fmt};

use kyku::provider::log::{self, Body, Status};
use kyku::provider::{ApiError, ApiResult};
use kyku::{Error, Json};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::api::{self, Client, Source};

/// One run of `helm`. A user's text is only ever the value of a `--flag=`, or follows `--`.
pub(super) struct Helm {
    action: &'static str,
    flags: Vec<String>,
    operands: Vec<OsString>,
    input: String,
    timeout: Option<Duration>,
}

impl Helm {
    pub(super) fn new(action: &'static str, namespace: &str, release: &str) -> Self {
        let helm = Self {
            action,
            flags: Vec::new(),
            operands: Vec::new(),
            input: String::new(),
            timeout: None,
        };
        helm.option("namespace", namespace).operand(release)
    }

    pub(super) fn flag(mut self, name: &'static str, on: bool) -> Self {
        self.flags.extend(on.then(|| format!("--{name}")));
        self
    }

    pub(super) fn option(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.flags.push(format!("--{name}={value}"));
        self
    }

    pub(super) fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub(super) fn operand(mut self, operand: impl AsRef<OsStr>) -> Self {
        self.operands.push(operand.as_ref().to_owned());
        self
    }

    /// Values go on standard input, as any user of the machine can read a command's arguments.
    pub(super) fn values(self, values: &Json) -> Self {
        Self { input: crate::yaml::write(values), ..self }.option("values", "-")
    }

    /// The outer error means that Helm never ran. The inner one is Helm's own.
    pub(super) async fn run(self, client: &Client) -> ApiResult<Result<(), Error>> {
        Ok(self.output(client).await?.map(drop))
    }

    /// The same, with what it printed. That holds secrets, in the chart's notes too.
    pub(super) async fn output(self, client: &Client) -> ApiResult<Result<String, Error>> {
        let mut command = Command::new("helm");
        command.arg(self.action).args(&self.flags);
        let aimed = aim(&mut command, client).await?;
        if let Some(timeout) = self.timeout {
            let timeout = within_token(timeout, aimed.token_ends, SystemTime::now());
            command.arg(format!("--timeout={}ms", timeout.as_millis()));
        }
        command.arg("--").args(&self.operands);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let line = || {
            let arguments = command.as_std().get_args().map(OsStr::to_string_lossy);
            arguments.collect::<Vec<_>>().join(" ")
        };
        let values = || Body::Bytes(format!(r#"{{"values":{}}}"#, self.input).into_bytes());
        let logged =
            log::begin("Helm", line, || if self.input.is_empty() { Body::None } else { values() });
        let mut child = command.kill_on_drop(true).spawn().map_err(not_started)?;

        let stdin = child.stdin.take();
        let feed = async {
            if let Some(mut stdin) = stdin {
                // If Helm stops reading, it has failed, and says why.
                let _ = stdin.write_all(self.input.as_bytes()).await;
            }
        };
        let (_, output) = tokio::join!(feed, child.wait_with_output());
        if let Ok(output) = &output {
            let status = if output.status.success() { Status::Done } else { Status::Failed };
            logged.end(status, || Body::Closed(output.stdout.len()));
        }
        Ok(match output {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).into_owned())
            }
            Ok(output) => Err(complaint(&String::from_utf8_lossy(&output.stderr), output.status)),
            Err(error) => Err(error.into()),
        }
        .map_err(|error| error.context(format!("`helm {}` failed", self.action))))
    }
}

/// Helm needs its token to record that it gave up. Without that record the release stays pending,
/// and refuses every later upgrade.
fn within_token(timeout: Duration, token_ends: Option<SystemTime>, now: SystemTime) -> Duration {
    let left = token_ends.and_then(|end| end.duration_since(now).ok());
    left.map_or(timeout, |left| timeout.min(left.mul_f64(0.9)))
}

/// What a command was aimed with. It must outlive the command.
#[derive(Default)]
struct Aimed {
    _kubeconfig: Option<NamedTempFile>,
    token_ends: Option<SystemTime>,
}

/// Points `command` at the cluster.
async fn aim(command: &mut Command, client: &Client) -> ApiResult<Aimed> {
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|it| it.starts_with("HELM_KUBE") || it.starts_with("KYKU_")) {
            command.env_remove(name);
        }
    }
    // Debug output holds the rendered Secrets.
    command.env_remove("HELM_DEBUG").env("HELM_DRIVER", "secret");
    match &client.source {
        Source::InCluster => Ok(Aimed::default()),
        Source::Kubeconfig { files, context } => {
            command.env("KUBECONFIG", env::join_paths(files)?);
            command.arg(format!("--kube-context={context}"));
            Ok(Aimed::default())
        }
        Source::Connection(connection, _) => {
            let mut file = NamedTempFile::new()?;
            file.write_all(api::kubeconfig(connection, None).to_string().as_bytes())?;
            command.env("KUBECONFIG", file.path()).arg(format!("--kube-context={}", api::CONTEXT));
            // Helm cannot renew a token, so it gets one with all its life ahead, and never on disk.
            let session = client.fresh_session().await?;
            command.envs(session.token.iter().map(|token| ("HELM_KUBETOKEN", token)));
            Ok(Aimed { _kubeconfig: Some(file), token_ends: session.expires })
        }
    }
}

fn not_started(error: io::Error) -> ApiError {
    if error.kind() == io::ErrorKind::NotFound {
        return ApiError::fatal("`helm` is not on PATH")
            .help("install Helm (https://helm.sh/docs/intro/install/), and apply again");
    }
    Error::from(error).context("cannot run `helm`").into()
}

/// Helm's last word, without the warnings before it, which quote values.
fn complaint(stderr: &str, status: impl fmt::Display) -> Error {
    let lines: Vec<_> = stderr.lines().skip_while(|line| !line.starts_with("Error: ")).collect();
    match lines.join("\n").strip_prefix("Error: ") {
        Some(message) => Error::new(message.trim()),
        None => Error::new(status.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helm_gives_up_while_its_token_still_works() {
        let (now, minutes) = (SystemTime::UNIX_EPOCH, |count: u64| Duration::from_secs(count * 60));
        assert_eq!(within_token(minutes(30), Some(now + minutes(10)), now), minutes(9));
        assert_eq!(within_token(minutes(5), Some(now + minutes(10)), now), minutes(5));
        assert_eq!(within_token(minutes(30), None, now), minutes(30));
    }
}

//! A private moto server, which stands in for AWS.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{installed, outcome};

const START_TIMEOUT: Duration = Duration::from_secs(180);

/// Serves on a port that the system picks, and ends when its standard input closes, so that a
/// killed test leaves no server behind.
const SERVER: &str = "
import os, shutil, sys
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer('127.0.0.1', 0, verbose=False)
server.start()
with open('port.tmp', 'w') as file:
    file.write(str(server.get_host_and_port()[1]))
os.rename('port.tmp', 'port')
sys.stdin.read()
shutil.rmtree(os.getcwd(), ignore_errors=True)
os._exit(0)
";

/// Runs a snippet, and prints its `result` as JSON.
const SNIPPET: &str = "
import boto3, botocore.config, json, sys
def client(service, **options):
    config = botocore.config.Config(s3={'addressing_style': 'path'}, retries={'total_max_attempts': 1})
    return boto3.client(service, config=config, **options)
scope = {'boto3': boto3, 'client': client, 'json': json}
exec(sys.argv[1], scope)
print(json.dumps(scope.get('result'), default=str))
";

/// A moto server of one test's own, on loopback. It stops when dropped.
pub struct Moto {
    server: Child,
    scratch: TempDir,
    url: String,
}

impl Moto {
    /// The id of the one Ubuntu 24.04 image that it has.
    pub const UBUNTU_AMI: &str = "ami-0a000000000002404";

    /// Starts a server.
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// Like [`start`](Self::start), with variables that add to or override the usual settings.
    pub fn start_with(settings: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let images = json!([{
            "ami_id": Self::UBUNTU_AMI,
            "name": "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20250101",
            "owner_id": "099720109477",
            "public": true,
            "architecture": "x86_64",
            "root_device_type": "ebs",
        }]);
        fs::write(scratch.path().join("amis.json"), images.to_string()).unwrap();
        let server = python(&scratch, &[include_str!("moto_corrections.py"), SERVER].concat())
            .env("MOTO_AMIS_PATH", scratch.path().join("amis.json"))
            .env("MOTO_IAM_LOAD_MANAGED_POLICIES", "true")
            .env("MOTO_ENABLE_AMI_VALIDATION", "1")
            .env("MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION", "1")
            .env("MOTO_ENABLE_KEYPAIR_VALIDATION", "1")
            .envs(settings.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(scratch.path().join("log")).unwrap())
            .spawn()
            .expect("moto's Python starts");
        let mut moto = Self { server, scratch, url: String::new() };
        moto.url = format!("http://127.0.0.1:{}", moto.await_port());
        moto
    }

    fn await_port(&mut self) -> String {
        let started = Instant::now();
        loop {
            if let Ok(port) = fs::read_to_string(self.scratch.path().join("port")) {
                return port;
            }
            let alive = self.server.try_wait().unwrap().is_none();
            assert!(alive && started.elapsed() < START_TIMEOUT, "no moto:\n{}", self.log());
            thread::sleep(Duration::from_millis(25));
        }
    }

    /// Its URL, with no final slash.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The variables that aim an AWS client at it, and away from real credentials.
    pub fn env(&self) -> Vec<(String, String)> {
        let absent = self.scratch.path().join("absent").display().to_string();
        [
            ("AWS_ENDPOINT_URL", self.url()),
            ("AWS_ACCESS_KEY_ID", "dummy-access-key"),
            ("AWS_SECRET_ACCESS_KEY", "dummy-secret-key"),
            ("AWS_REGION", "us-east-1"),
            ("AWS_DEFAULT_REGION", "us-east-1"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", &absent),
            ("AWS_SHARED_CREDENTIALS_FILE", &absent),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .into()
    }

    /// Runs Python against it, and returns the variable `result`. `client("ec2")` is a boto3
    /// client in `us-east-1`; pass `region_name` for another.
    #[track_caller]
    pub fn boto(&self, snippet: &str) -> Value {
        self.try_boto(snippet).unwrap_or_else(|error| panic!("{snippet}\n{error}"))
    }

    /// Like [`boto`](Self::boto), but an exception is returned as its traceback.
    pub fn try_boto(&self, snippet: &str) -> Result<Value, String> {
        let printed = outcome(self.python(SNIPPET).arg(snippet))?;
        let last = printed.lines().last().unwrap_or_default();
        serde_json::from_str(last).map_err(|error| error.to_string())
    }

    /// A Python program, not yet started, whose boto3 is aimed at it.
    pub(super) fn python(&self, program: &str) -> Command {
        let mut command = python(&self.scratch, program);
        command.envs(self.env());
        command
    }

    /// What the server has logged: a line for each request, and the traceback of each HTTP 500.
    pub fn log(&self) -> String {
        fs::read_to_string(self.scratch.path().join("log")).unwrap_or_default()
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// Runs a program with moto's Python, which also has the clouds' own clients, and these variables.
pub fn run_python(program: &str, variables: Vec<(&str, String)>) -> std::process::Output {
    let scratch = TempDir::new().unwrap();
    python(&scratch, program).envs(variables).output().unwrap()
}

fn python(scratch: &TempDir, program: &str) -> Command {
    let mut command = Command::new(installed("moto").join("bin/python"));
    command
        .args(["-c", program])
        .current_dir(scratch)
        .env_clear()
        .env("HOME", scratch.path())
        .env("AWS_EC2_METADATA_DISABLED", "true");
    command
}

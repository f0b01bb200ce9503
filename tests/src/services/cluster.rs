//! The running Kubernetes control plane. All tests share it, so each keeps to names of its own.

use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{dir, outcome};

/// The control plane that `.ci/services start` runs. It has no kubelet, so pods stay Pending.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// The API server's URL.
    pub server: String,
    /// An administrator's bearer token.
    pub token: String,
    /// The server's CA certificate, in PEM.
    pub certificate_authority: String,
}

impl Cluster {
    /// The certificate that a client must trust.
    pub fn certificate(&self) -> reqwest::Certificate {
        crate::install_crypto();
        reqwest::Certificate::from_pem(self.certificate_authority.as_bytes()).unwrap()
    }

    /// The running cluster.
    pub fn find() -> Self {
        Self::running().expect("no Kubernetes control plane is running; run `.ci/services start`")
    }

    fn running() -> Option<Self> {
        let read = |name| fs::read_to_string(dir().join("cluster").join(name)).ok();
        read("ready")?;
        let config: Value = serde_json::from_str(&read("kubeconfig")?).ok()?;
        let server = config["clusters"][0]["cluster"]["server"].as_str()?;
        TcpStream::connect(server.strip_prefix("https://")?).ok()?;
        Some(Self {
            server: server.to_owned(),
            token: config["users"][0]["user"]["token"].as_str()?.to_owned(),
            certificate_authority: read("ca.crt")?,
        })
    }

    /// An administrator's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        dir().join("cluster/kubeconfig")
    }

    /// The folder that holds `kubectl` and `helm`.
    pub fn bin(&self) -> PathBuf {
        dir().join("kubernetes/bin")
    }

    /// Runs `kubectl`, and returns what it printed or what it complained of.
    pub fn try_kubectl(&self, arguments: &[&str]) -> Result<String, String> {
        outcome(self.command("kubectl").args(arguments))
    }

    /// Runs `kubectl`, which must succeed.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        self.try_kubectl(arguments).unwrap_or_else(|error| panic!("kubectl {arguments:?}: {error}"))
    }

    /// Runs `helm`, which must succeed.
    #[track_caller]
    pub fn helm(&self, arguments: &[&str]) -> String {
        outcome(self.command("helm").args(arguments))
            .unwrap_or_else(|error| panic!("helm {arguments:?}: {error}"))
    }

    /// `kubectl` or `helm`, aimed at this cluster and at nothing in the user's home.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.bin().join(program));
        command
            .env_clear()
            .env("KUBECONFIG", self.kubeconfig())
            .env("HOME", dir().join("cluster/home"));
        command
    }
}

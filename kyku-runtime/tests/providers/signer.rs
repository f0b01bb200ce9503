//! GnuPG, as a signer that shares no code with what checks the signatures.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// Its keys are made in 2020, and last a day.
const THEN: [&str; 2] = ["--faked-system-time", "20200101T000000!"];

pub struct Signer {
    home: TempDir,
}

impl Signer {
    pub fn new(algorithm: &str) -> Self {
        let signer = Self { home: TempDir::new().unwrap() };
        signer.gpg(&["--quick-generate-key", "tests@example.com", algorithm, "sign", "1d"]);
        signer
    }

    /// From now on the subkey signs, as HashiCorp's does.
    pub fn add_subkey(&self) {
        self.gpg(&["--quick-add-key", &self.fingerprint(), "ed25519", "sign", "1d"]);
    }

    pub fn key_id(&self) -> String {
        self.fingerprint()[24..].to_owned()
    }

    pub fn public_key(&self) -> String {
        String::from_utf8(self.gpg(&["--armor", "--export"])).unwrap()
    }

    pub fn sign(&self, document: &[u8]) -> Vec<u8> {
        fs::write(self.home.path().join("document"), document).unwrap();
        self.gpg(&["--output", "-", "--detach-sign", "document"])
    }

    fn fingerprint(&self) -> String {
        let listing = String::from_utf8(self.gpg(&["--with-colons", "--list-keys"])).unwrap();
        let line = listing.lines().find_map(|line| line.strip_prefix("fpr:")).unwrap();
        line.trim_matches(':').to_owned()
    }

    fn gpg(&self, args: &[&str]) -> Vec<u8> {
        let output = Command::new("gpg")
            .current_dir(self.home.path())
            .env("GNUPGHOME", self.home.path())
            .args(["--batch", "--pinentry-mode", "loopback", "--passphrase", ""])
            .args(THEN)
            .args(args)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }
}

/// Ends the agent that gpg started for this folder.
impl Drop for Signer {
    fn drop(&mut self) {
        let mut gpgconf = Command::new("gpgconf");
        let _ =
            gpgconf.arg("--homedir").arg(self.home.path()).args(["--kill", "gpg-agent"]).output();
    }
}

//! `age`, `age-keygen`, `ssh-keygen` and `strace`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{installed, outcome};

/// What `.ci/services` installs of them.
pub struct KeyTools {
    bin: PathBuf,
}

impl KeyTools {
    /// Fails if they are not installed.
    pub fn find() -> Self {
        Self { bin: installed("keys").join("bin") }
    }

    /// Where one of them is.
    pub fn program(&self, name: &str) -> PathBuf {
        self.bin.join(name)
    }

    /// Makes an SSH key at `path`, and its public key beside it with `.pub`.
    #[track_caller]
    pub fn ssh_key(&self, path: &Path, options: &[&str]) {
        let mut command = Command::new(self.program("ssh-keygen"));
        command.args(["-q", "-t", "ed25519", "-N", "", "-C", "a comment"]).args(options);
        outcome(command.arg("-f").arg(path)).unwrap();
    }

    /// The same for an age key.
    #[track_caller]
    pub fn age_key(&self, path: &Path, options: &[&str]) {
        let keygen = || Command::new(self.program("age-keygen"));
        outcome(keygen().args(options).arg("-o").arg(path)).unwrap();
        let public = outcome(keygen().arg("-y").arg(path)).unwrap();
        fs::write(path.with_extension("pub"), public).unwrap();
    }
}

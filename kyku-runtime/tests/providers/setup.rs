//! A new infra crate with a cache of its own, and packages to give it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub use kyku_terraform::lock::platform;

pub struct Setup {
    home: TempDir,
    /// What `.ci/services` installs: OpenTofu in `bin`, and a mirror in `plugins`.
    pub terraform: PathBuf,
    /// With none, every address must have a host on loopback.
    pub mirror: Option<OsString>,
}

impl Setup {
    /// Its mirror is that of the real providers.
    pub fn new() -> Self {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let services = variable("KYKU_SERVICES_DIR").unwrap_or_else(|| {
            let home = || env::home_dir().unwrap().join(".cache");
            variable("XDG_CACHE_HOME").unwrap_or_else(home).join("kyku")
        });
        let terraform = services.join("terraform");
        assert!(terraform.is_dir(), "the mirror is not installed; run `.ci/services install`");
        let mirror = Some(terraform.join("plugins").into());
        let setup = Self { home: TempDir::new().unwrap(), terraform, mirror };
        let mut init = Command::new(env!("CARGO_BIN_EXE_kyku"));
        assert!(init.arg("init").arg(setup.path("")).output().unwrap().status.success());
        setup
    }

    /// A place in the crate.
    pub fn path(&self, path: &str) -> PathBuf {
        self.beside("shop").join(path)
    }

    /// A place outside it.
    pub fn beside(&self, path: &str) -> PathBuf {
        self.home.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        write(&self.path(path), text.as_bytes());
    }

    /// `kyku provider` with these words, run in a folder inside the crate.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kyku"));
        command
            .current_dir(self.path("src"))
            .arg("provider")
            .args(words.split(' '))
            .env_clear()
            .env("CHECKPOINT_DISABLE", "1")
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env("KYKU_PROVIDER_CACHE", self.beside("cache"))
            .env("KYKU_PROVIDER_MIRROR", self.mirror.clone().unwrap_or_default())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// All that a command printed: stderr, and then stdout.
    #[track_caller]
    pub fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(output.status.success(), "{text}");
        text
    }

    /// The command must fail, say `expected`, and leave the crate as it was.
    #[track_caller]
    pub fn refuses(&self, words: &str, expected: &str) -> String {
        let before = self.files();
        let output = self.command(words).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(message.contains(expected), "{message}");
        assert!(before == self.files(), "`{words}` changed the crate");
        message
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let read = |path: PathBuf| (path.clone(), fs::read(path).unwrap());
        files_in(&self.path("")).into_iter().map(read).collect()
    }

    /// The files in the cache, less its locks.
    pub fn cached(&self) -> Vec<PathBuf> {
        files_in(&self.beside("cache"))
            .into_iter()
            .filter(|path| !path.ends_with(".lock"))
            .collect()
    }

    pub fn empty_cache(&self) {
        fs::remove_dir_all(self.beside("cache")).unwrap();
    }

    pub fn real_binary(&self, name: &str) -> PathBuf {
        let folder = self.terraform.join("plugins/registry.terraform.io/hashicorp").join(name);
        files_in(&folder).pop().unwrap()
    }

    /// A few bytes that become a real provider when they are run. `build` tells two of them apart.
    pub fn script(&self, real: &str, build: &str) -> Vec<u8> {
        format!("#!/bin/sh\n# {build}\nexec '{}'\n", self.real_binary(real).display()).into()
    }

    /// The package of a provider named `time`.
    pub fn package(&self, binary: &[u8]) -> Vec<u8> {
        self.zip(&[("LICENSE", b"none"), ("terraform-provider-time_v1", binary)])
    }

    /// Python makes it, so that it is not the work of the library that reads it.
    pub fn zip(&self, files: &[(&str, &[u8])]) -> Vec<u8> {
        const SCRIPT: &str = "import sys, zipfile
with zipfile.ZipFile('out.zip', 'w') as archive:
    for index, name in enumerate(sys.argv[1:]):
        archive.writestr(zipfile.ZipInfo(name), open(str(index), 'rb').read(), zipfile.ZIP_DEFLATED, 1)";
        let folder = TempDir::new().unwrap();
        for (index, (_, content)) in files.iter().enumerate() {
            fs::write(folder.path().join(index.to_string()), content).unwrap();
        }
        let mut python = Command::new("python3");
        python.current_dir(&folder).args(["-c", SCRIPT]).args(files.iter().map(|(name, _)| name));
        assert!(python.status().unwrap().success());
        fs::read(folder.path().join("out.zip")).unwrap()
    }

    /// Puts a zip of `time` in a mirror of the test's own, and turns to that mirror.
    pub fn mirror_zip(&mut self, provider: &str, version: &str, platform: &str, zip: &[u8]) {
        let name = format!("packed/{provider}/terraform-provider-time_{version}_{platform}.zip");
        write(&self.beside(&name), zip);
        self.mirror = Some(self.beside("packed").into());
    }
}

pub fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_in(&path));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files
}

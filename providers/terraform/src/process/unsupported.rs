//! Stands in for `os.rs` where there are no Unix sockets, so that the crate compiles there.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use tempfile::TempDir;
use tokio::io::DuplexStream;

fn unsupported<T>() -> io::Result<T> {
    let message = "Kyku runs Terraform providers only on Unix; on Windows, use WSL";
    Err(io::Error::new(io::ErrorKind::Unsupported, message))
}

pub(crate) fn socket_folder() -> io::Result<TempDir> {
    unsupported()
}

pub(crate) fn create_private_folder(_: &Path) -> io::Result<()> {
    unsupported()
}

pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub(crate) fn start_session() -> io::Result<()> {
    unsupported()
}

pub(crate) enum Socket {}

impl Socket {
    pub async fn connect(_: &Path) -> io::Result<DuplexStream> {
        unsupported()
    }
}

pub(crate) enum Listener {}

impl Listener {
    pub fn bind(_: PathBuf) -> io::Result<Self> {
        unsupported()
    }

    pub async fn accept(&self) -> io::Result<(DuplexStream, ())> {
        match *self {}
    }
}

pub(crate) enum Group {}

impl Group {
    pub fn new() -> io::Result<Self> {
        unsupported()
    }

    pub fn folder(&self) -> &Path {
        match *self {}
    }

    pub fn spawn(&self, _: &mut Command) -> io::Result<Child> {
        match *self {}
    }
}

//! What differs between operating systems, for Unix.

use std::ffi::OsStr;
use std::fs::{DirBuilder, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};
use tempfile::TempDir;
pub(crate) use tokio::net::{UnixListener as Listener, UnixStream as Socket};

/// A socket's whole path may have 103 bytes on macOS, of which we and the provider add 30.
const MAX_TEMP_DIR_BYTES: usize = 64;

/// A new folder that only this user can enter, with a path short enough for a socket.
///
/// It is all that guards a provider's socket, which has no TLS.
pub(crate) fn socket_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("kyku-").permissions(Permissions::from_mode(0o700));
    let preferred = std::env::temp_dir();
    if suits_sockets(&preferred)
        && let Ok(folder) = builder.tempdir_in(preferred)
    {
        return Ok(folder);
    }
    builder.tempdir_in("/tmp")
}

/// The path comes back in the handshake, which is one line of text split at `|`.
fn suits_sockets(folder: &Path) -> bool {
    let fits = |text: &str| text.len() <= MAX_TEMP_DIR_BYTES && !text.contains(['|', '\n']);
    folder.is_absolute() && folder.to_str().is_some_and(fits)
}

/// Makes a folder that only this user can enter, unless it is there.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        std::fs::create_dir_all(parent)?;
    }
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// The reverse of `OsStr::as_encoded_bytes`.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Puts this process out of reach of its terminal, and of signals to its parent's group.
pub(crate) fn start_session() -> io::Result<()> {
    rustix::process::setsid()?;
    Ok(())
}

/// Waits for its input to end, removes the folder `$1`, and kills its own process group.
const WATCHDOG: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0"#;

/// A process group that does not outlive this process, and a folder for its sockets.
///
/// An orphaned provider would run for ever. So the group is led by a shell that reads a pipe from
/// this process: however this process ends, the pipe closes, and the shell kills the group.
pub(crate) struct Group {
    watchdog: Child,
    folder: TempDir,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        let folder = socket_folder()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "kyku-watchdog"])
            .arg(folder.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { watchdog, folder })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(Pid::from_child(&self.watchdog).as_raw_pid()).spawn()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // The watchdog has not been waited for, so its id cannot have gone to another process.
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.watchdog), Signal::KILL);
        let _ = self.watchdog.wait();
    }
}

//! Where one environment's state, journal and lock are kept.

#[cfg(feature = "shared-state")]
mod client;
mod local;
mod logged;
mod memory;
#[cfg(feature = "shared-state")]
mod object;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kyku::__private::EnvName;
use kyku::provider::async_trait;
use kyku::provider::storage::S3Access;
use kyku::{Error, Result};
pub use local::read_bounded;
pub use memory::Memory;

use super::lock::Holder;
use crate::crypto::digest;

/// What the request log calls any store.
const SERVICE: &str = "state";

/// Every write fails if the lock is no longer this run's.
#[async_trait]
pub trait Store: Send + Sync {
    /// The state file's path or URL, for messages.
    fn state_name(&self) -> String;

    fn journal_name(&self) -> String;

    async fn read_state(&self) -> Result<Option<String>>;

    /// Replaces the state whole or not at all, and keeps the previous one as a backup.
    async fn write_state(&self, text: &str) -> Result<()>;

    async fn remove_backup(&self) -> Result<()>;

    async fn read_journal(&self) -> Result<Vec<u8>>;

    /// Replaces the journal whole or not at all. Empty text removes it.
    async fn restart_journal(&self, text: &str) -> Result<()>;

    /// Once this returns, the lines outlive the process; if `durable`, the machine too.
    async fn append_journal(&self, lines: String, durable: bool) -> Result<()>;

    /// Takes the lock, or says who has it.
    async fn try_lock(&self, me: &Holder) -> Result<Option<Holder>>;

    /// Fails unless the lock is still this run's.
    async fn check_lock(&self) -> Result<()>;

    async fn refresh_lock(&self) -> Result<()>;

    async fn unlock(&self) -> Result<()>;

    /// Frees someone else's lock, and says whose it was.
    async fn force_unlock(&self) -> Result<Option<Holder>>;

    /// The environments that have state here.
    async fn environments(&self) -> Result<Vec<String>>;

    /// The store of another environment in the same place.
    fn sibling(&self, env: &EnvName) -> Result<Arc<dyn Store>>;
}

/// The infra crate's directory under cargo, else the current one.
pub fn project_dir() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default()
}

/// How the stack's AWS provider, if it has one, finds credentials.
pub type Access = Option<Arc<dyn S3Access>>;

/// A directory, or a prefix in a bucket.
#[derive(Clone, Debug)]
pub enum Location {
    Directory(PathBuf),
    Bucket(String),
}

impl Location {
    /// A relative path is taken from `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        match text.split_once("://") {
            None => Ok(Self::Directory(base.join(text))),
            Some(("s3" | "gs", _)) => Ok(Self::Bucket(text.trim_end_matches('/').to_owned())),
            Some((scheme, _)) => {
                Err(Error::new(format!("state cannot be kept at a `{scheme}://` address"))
                    .help("give a directory, `s3://bucket/prefix` or `gs://bucket/prefix`"))
            }
        }
    }

    /// `.kyku` in the project.
    pub fn beside_crate() -> Self {
        Self::Directory(project_dir().join(".kyku"))
    }

    /// Where providers' supervisors keep their replies. It is on this machine, as they are.
    pub fn calls(&self, env: &EnvName) -> PathBuf {
        match self {
            Self::Directory(root) => root.join(format!("calls.{env}")),
            Self::Bucket(url) => {
                project_dir().join(format!(".kyku/calls.{env}.{}", digest(url, 8)))
            }
        }
    }

    /// The bytes of the file that this names, if it names one and not a directory.
    #[cfg_attr(not(feature = "shared-state"), expect(unused_variables))]
    pub async fn read_file(&self, access: Access) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Directory(path) => read_bounded(path),
            #[cfg(feature = "shared-state")]
            Self::Bucket(url) => {
                object::Bucket::new(url, access, &EnvName::default())?.read_root().await
            }
            #[cfg(not(feature = "shared-state"))]
            Self::Bucket(url) => Err(without_shared_state(url)),
        }
    }

    /// The sandbox's state is always local, and apart from the real one.
    pub fn open(&self, env: &EnvName, sandbox: bool, access: Access) -> Result<Arc<dyn Store>> {
        match self {
            Self::Directory(root) => {
                Ok(Arc::new(logged::Logged(local::Local::new(root, env, sandbox))))
            }
            Self::Bucket(_) if sandbox => Self::beside_crate().open(env, sandbox, access),
            #[cfg(feature = "shared-state")]
            Self::Bucket(url) => Ok(Arc::new(object::Bucket::new(url, access, env)?)),
            #[cfg(not(feature = "shared-state"))]
            Self::Bucket(url) => Err(without_shared_state(url)),
        }
    }
}

#[cfg(not(feature = "shared-state"))]
fn without_shared_state(url: &str) -> Error {
    Error::new(format!("this crate was built without shared state, which {url} needs"))
        .help("run `cargo add kyku-runtime --features shared-state`")
}

/// `state.json` and `state.prod.json`, and so on for other stems.
fn file_name(stem: &str, env: &EnvName, extension: &str) -> String {
    if env.is_default() {
        format!("{stem}.{extension}")
    } else {
        format!("{stem}.{env}.{extension}")
    }
}

fn environment_of(file_name: &str) -> Option<String> {
    match file_name.strip_prefix("state.")?.strip_suffix("json")? {
        "" => Some(EnvName::default().to_string()),
        name => EnvName::parse(name.strip_suffix('.')?).ok().map(|env| env.to_string()),
    }
}

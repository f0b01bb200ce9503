//! State in a directory.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kyku::__private::EnvName;
use kyku::provider::async_trait;
use kyku::{Error, Result};

use super::{Store, environment_of, file_name};
use crate::state::format::{MAX_BYTES, too_large};
use crate::state::lock::{self, Holder};

/// The locks of named environments. A project that has none keeps its `.gitignore` as it is.
const OTHER_LOCKS: &str = ".kyku.*.lock";
const IGNORED: [&str; 6] =
    [".kyku.lock", OTHER_LOCKS, "journal*.jsonl", "*.backup", "*.tmp", "sandbox/"];
const MAX_LOCK_BYTES: u64 = 4096;

pub struct Local {
    root: PathBuf,
    directory: PathBuf,
    state: PathBuf,
    journal: PathBuf,
    /// Never unlinked: two processes could otherwise each lock a different file of this name.
    lock: PathBuf,
    held: Mutex<Option<(File, Holder)>>,
    open_journal: Mutex<Option<Arc<File>>>,
}

fn guard<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failed(doing: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    let context = format!("cannot {doing} {}", path.display());
    |error| {
        Error::from(error)
            .context(context)
            .help("check the path, its permissions and the free space, then run the command again")
    }
}

/// A file's bytes, or `None` if there is no such file.
pub fn read_bounded(path: &Path) -> Result<Option<Vec<u8>>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(failed("read", path))?,
    };
    let mut bytes = Vec::new();
    let size = file.metadata().map_err(failed("read", path))?.len();
    if size > MAX_BYTES
        || file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failed("read", path))? as u64
            > MAX_BYTES
    {
        return Err(too_large().context(format!("cannot read {}", path.display())));
    }
    Ok(Some(bytes))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
        .map_err(failed("remove", path))
}

fn write_record(mut file: &File, holder: &Holder) -> io::Result<()> {
    let record = serde_json::to_vec(holder)?;
    file.rewind()?;
    file.write_all(&record)?;
    file.set_len(record.len() as u64)
}

impl Local {
    pub fn new(root: &Path, env: &EnvName, sandbox: bool) -> Self {
        let directory = if sandbox { root.join("sandbox") } else { root.to_owned() };
        Self {
            root: root.to_owned(),
            state: directory.join(file_name("state", env, "json")),
            journal: directory.join(file_name("journal", env, "jsonl")),
            lock: directory.join(file_name(".kyku", env, "lock")),
            directory,
            held: Mutex::default(),
            open_journal: Mutex::default(),
        }
    }

    /// Makes the directory, and keeps all but the state files out of git.
    fn prepare(&self) -> Result<()> {
        fs::create_dir_all(&self.directory).map_err(failed("create", &self.directory))?;
        let path = self.root.join(".gitignore");
        let existing =
            String::from_utf8_lossy(&read_bounded(&path)?.unwrap_or_default()).into_owned();
        let missing: Vec<_> = IGNORED
            .into_iter()
            .filter(|pattern| *pattern != OTHER_LOCKS || !self.lock.ends_with(".kyku.lock"))
            .filter(|pattern| existing.lines().all(|line| line.trim() != *pattern))
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        let gap = if existing.is_empty() || existing.ends_with('\n') { "" } else { "\n" };
        fs::write(&path, format!("{existing}{gap}{}\n", missing.join("\n")))
            .map_err(failed("write", &path))
    }

    /// Temporary file, sync, rename.
    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let temporary = with_suffix(path, ".tmp");
        let write = || {
            let mut file = File::create(&temporary)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&temporary, path)?;
            if cfg!(unix) { File::open(&self.directory)?.sync_all() } else { Ok(()) }
        };
        write().map_err(failed("write", path)).inspect_err(|_| drop(fs::remove_file(&temporary)))
    }

    fn open_lock(&self) -> Result<File> {
        OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.lock)
            .map_err(failed("open", &self.lock))
    }

    /// Whether the operating system gave this process the lock.
    fn os_lock(&self, file: &File) -> Result<bool> {
        match file.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(failed("lock", &self.lock)(error)),
        }
    }

    fn record(&self, held: &File) -> Option<Holder> {
        // By name, so that a file that was deleted or replaced shows. Windows lets only the
        // locking handle read, and lets nobody delete.
        let mut file = if cfg!(unix) { File::open(&self.lock) } else { held.try_clone() }.ok()?;
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(MAX_LOCK_BYTES).read_to_end(&mut bytes)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    fn while_held(&self, action: impl FnOnce(&File, &Holder) -> io::Result<()>) -> Result<()> {
        match &*guard(&self.held) {
            Some((file, me)) if self.record(file).is_some_and(|holder| holder.id == me.id) => {
                action(file, me).map_err(failed("write", &self.lock))
            }
            _ => Err(lock::lost()),
        }
    }

    fn check_held(&self) -> Result<()> {
        self.while_held(|_, _| Ok(()))
    }
}

#[async_trait]
impl Store for Local {
    fn state_name(&self) -> String {
        self.state.display().to_string()
    }

    fn journal_name(&self) -> String {
        self.journal.display().to_string()
    }

    async fn read_state(&self) -> Result<Option<String>> {
        let text = read_bounded(&self.state)?.map(String::from_utf8).transpose();
        text.map_err(|_| {
            Error::new(format!("{} is not UTF-8 text", self.state_name()))
                .help("restore it from git, or save it as UTF-8")
        })
    }

    async fn write_state(&self, text: &str) -> Result<()> {
        self.check_held()?;
        if let Some(previous) = read_bounded(&self.state)? {
            self.replace(&with_suffix(&self.state, ".backup"), &previous)?;
        }
        self.replace(&self.state, text.as_bytes())
    }

    async fn remove_backup(&self) -> Result<()> {
        remove(&with_suffix(&self.state, ".backup"))
    }

    async fn read_journal(&self) -> Result<Vec<u8>> {
        Ok(read_bounded(&self.journal)?.unwrap_or_default())
    }

    async fn restart_journal(&self, text: &str) -> Result<()> {
        self.check_held()?;
        guard(&self.open_journal).take();
        if text.is_empty() {
            return remove(&self.journal);
        }
        self.replace(&self.journal, text.as_bytes())?;
        let file = OpenOptions::new()
            .append(true)
            .open(&self.journal)
            .map_err(failed("open", &self.journal))?;
        *guard(&self.open_journal) = Some(Arc::new(file));
        Ok(())
    }

    async fn append_journal(&self, lines: String, durable: bool) -> Result<()> {
        let file = guard(&self.open_journal)
            .clone()
            .ok_or_else(|| Error::new("the journal was not started"))?;
        (&*file).write_all(lines.as_bytes()).map_err(failed("write", &self.journal))?;
        if durable {
            tokio::task::spawn_blocking(move || file.sync_data())
                .await?
                .map_err(failed("sync", &self.journal))?;
        }
        Ok(())
    }

    async fn try_lock(&self, me: &Holder) -> Result<Option<Holder>> {
        self.prepare()?;
        let file = self.open_lock()?;
        if !self.os_lock(&file)? {
            return Ok(Some(self.record(&file).unwrap_or_default()));
        }
        // On a shared file system, another machine's lock may not reach this one's kernel.
        if let Some(holder) =
            self.record(&file).filter(|holder| holder.host != me.host && !holder.is_stale())
        {
            return Ok(Some(holder));
        }
        write_record(&file, me).map_err(failed("write", &self.lock))?;
        *guard(&self.held) = Some((file, me.clone()));
        Ok(None)
    }

    async fn check_lock(&self) -> Result<()> {
        self.check_held()
    }

    async fn refresh_lock(&self) -> Result<()> {
        self.while_held(|file, me| write_record(file, &me.refreshed()))
    }

    async fn unlock(&self) -> Result<()> {
        // If the record is someone else's by now, it stays.
        let _ = self.while_held(|file, _| file.set_len(0));
        guard(&self.held).take();
        Ok(())
    }

    async fn force_unlock(&self) -> Result<Option<Holder>> {
        if !self.lock.exists() {
            return Ok(None);
        }
        let file = self.open_lock()?;
        let holder = self.record(&file);
        if !self.os_lock(&file)? {
            return Err(Error::new(format!(
                "the lock is held by {}, which is still running",
                holder.unwrap_or_default().describe()
            ))
            .help("stop that process: the lock is free as soon as it ends"));
        }
        file.set_len(0).map_err(failed("write", &self.lock))?;
        Ok(holder)
    }

    fn sibling(&self, env: &EnvName) -> Result<Arc<dyn Store>> {
        Ok(Arc::new(Self::new(&self.root, env, self.directory != self.root)))
    }

    async fn environments(&self) -> Result<Vec<String>> {
        let entries = fs::read_dir(&self.directory).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| environment_of(entry.file_name().to_str()?)).collect();
        names.sort();
        Ok(names)
    }
}

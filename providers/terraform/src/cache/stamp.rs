//! The checksum of a folder, and the stamp that saves working it out again.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kyku::{Error, Result};
use sha2::{Digest, Sha256};

use crate::lock::{Checksum, hex};

/// A real package has a binary and a few texts.
pub const MAX_FILES: usize = 10_000;
const MAX_DEPTH: usize = 32;
/// File times can be this coarse, so a file that is younger could change again and keep them.
const TIME_GRAIN: Duration = Duration::from_secs(2);

/// What the file system says of each file in a folder. Any write changes it.
pub struct Stamp {
    folder: PathBuf,
    files: BTreeMap<String, Metadata>,
    taken: SystemTime,
}

impl Stamp {
    pub fn take(folder: &Path) -> Result<Self> {
        let mut stamp =
            Self { folder: folder.into(), files: BTreeMap::new(), taken: SystemTime::now() };
        stamp.walk("", 0).map_err(|error| error.context(format!("cannot read {folder:?}")))?;
        Ok(stamp)
    }

    fn walk(&mut self, prefix: &str, depth: usize) -> Result<()> {
        for entry in fs::read_dir(self.folder.join(prefix))? {
            let entry = entry?;
            let name = entry.file_name();
            // A line break in a name could make two packages hash alike.
            let Some(name) = name.to_str().filter(|name| !name.contains('\n')) else {
                return Err(Error::new(format!("{name:?} cannot be a name in a package")));
            };
            if depth > MAX_DEPTH || self.files.len() >= MAX_FILES {
                return Err(Error::new("it has too many files or levels for a provider's package"));
            }
            // Links are followed: it is the file that would run that counts.
            let metadata = fs::metadata(entry.path())?;
            if metadata.is_dir() {
                self.walk(&format!("{prefix}{name}/"), depth + 1)?;
            } else if metadata.is_file() {
                self.files.insert(format!("{prefix}{name}"), metadata);
            } else {
                return Err(Error::new(format!("{name:?} is neither a file nor a folder")));
            }
        }
        Ok(())
    }

    pub fn size(&self) -> u64 {
        self.files.values().map(Metadata::len).sum()
    }

    /// The checksum that was kept in `stamps`, if no file has changed since.
    pub fn recall(&self, stamps: &Path) -> Option<Checksum> {
        let text = fs::read_to_string(self.place(stamps)).ok()?;
        let (checksum, files) = text.split_once('\n')?;
        if files == self.describe() { Checksum::parse(checksum) } else { None }
    }

    /// Reads every file, and keeps the result in `stamps` if that is safe.
    pub fn hash(&self, stamps: &Path) -> Result<Checksum> {
        let mut digests = BTreeMap::new();
        for name in self.files.keys() {
            let path = self.folder.join(name);
            let digest = File::open(&path)
                .and_then(|file| copy_and_hash(file, io::sink()))
                .map_err(|error| Error::from(error).context(format!("cannot read {path:?}")))?;
            digests.insert(name.clone(), digest);
        }
        if Self::take(&self.folder)?.describe() != self.describe() {
            return Err(Error::new(format!("{:?} changed while it was checked", self.folder))
                .help("run the command again"));
        }
        let checksum = Checksum::of_files(&digests);
        let is_settled = |metadata: &Metadata| {
            changed(metadata).checked_add(TIME_GRAIN).is_some_and(|time| time < self.taken)
        };
        if self.files.values().all(is_settled) {
            self.keep(stamps, checksum);
        }
        Ok(checksum)
    }

    /// A stamp only saves time, so a cache that cannot be written is no error.
    pub fn keep(&self, stamps: &Path, checksum: Checksum) {
        let _ = write_whole(&self.place(stamps), &format!("{checksum}\n{}", self.describe()));
    }

    fn place(&self, stamps: &Path) -> PathBuf {
        stamps.join(hex(&Sha256::digest(self.folder.as_os_str().as_encoded_bytes())))
    }

    fn describe(&self) -> String {
        let line = |(name, metadata): (&String, &Metadata)| {
            let times = (metadata.modified().ok(), changed(metadata));
            let nanoseconds = [times.0.unwrap_or(times.1), times.1].map(|time| {
                time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos()
            });
            format!("{} {nanoseconds:?} {} {name}\n", metadata.len(), inode(metadata))
        };
        self.files.iter().map(line).collect()
    }
}

/// Unlike the time of modification, no program can set this one back.
#[cfg(unix)]
fn changed(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let seconds = u64::try_from(metadata.ctime()).unwrap_or_default();
    let nanoseconds = u32::try_from(metadata.ctime_nsec()).unwrap_or_default();
    let epoch = SystemTime::UNIX_EPOCH;
    epoch.checked_add(Duration::new(seconds, nanoseconds)).unwrap_or(epoch)
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or_else(|_| SystemTime::now())
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}

/// The SHA-256 of what was copied. The large buffer keeps an unoptimised build out of the loop.
pub fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<[u8; 32]> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    loop {
        let count = match from.read(&mut buffer) {
            Ok(0) => return Ok(hasher.finalize().into()),
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
    }
}

/// Another process sees all of the file, or none.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A plain temporary file could be read by its owner alone.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

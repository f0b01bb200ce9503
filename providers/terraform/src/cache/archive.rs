//! Reads a provider's zip, which is not trusted until its checksum is known.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use kyku::{Error, Result};
use zip::ZipArchive;

use super::stamp::{MAX_FILES, copy_and_hash};
use crate::lock::Checksum;

/// Several times the largest provider.
const MAX_SIZE: u64 = 8 << 30;

pub struct Content {
    /// The `h1:` of the folder that it unpacks to.
    pub files: Checksum,
    /// The `h1:` that Terraform gives the zip. It counts entries for folders, so it can differ.
    pub entries: Checksum,
}

/// The `zh:` of a zip.
pub fn checksum(zip: &mut File) -> Result<Checksum> {
    zip.rewind()?;
    Ok(Checksum::Zip(copy_and_hash(zip, io::sink())?))
}

/// Hashes each file, and writes it too if there is a `folder`, which must be empty.
pub fn read(zip: &mut File, folder: Option<&Path>) -> Result<Content> {
    let mut archive = ZipArchive::new(BufReader::new(zip))
        .map_err(|error| refuse(format!("is not a zip that can be read: {error}")))?;
    let names = checked_names(&archive)?;
    let mut digests = BTreeMap::new();
    for (index, name) in names.into_iter().enumerate() {
        let digest = read_entry(&mut archive, index, &name, folder)
            .map_err(|error| error.context(format!("cannot unpack {name:?}")))?;
        digests.insert(name, digest);
    }
    let entries = Checksum::of_files(&digests);
    digests.retain(|name, _| !name.ends_with('/'));
    Ok(Content { files: Checksum::of_files(&digests), entries })
}

/// Every entry is judged before the first is written.
fn checked_names(archive: &ZipArchive<impl Read + Seek>) -> Result<Vec<String>> {
    if archive.len() > MAX_FILES {
        return Err(refuse(format!("has more than {MAX_FILES} files")));
    }
    if archive.has_duplicate_names() {
        return Err(refuse("has two files of one name".into()));
    }
    let mut names = Vec::new();
    let mut size = 0_u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        let name = entry.name()?.into_owned();
        if !is_inside(&name) {
            return Err(refuse(format!("has a path outside itself: {name:?}")));
        }
        if entry.is_symlink() {
            return Err(refuse(format!("has a symbolic link: {name:?}")));
        }
        size = size.saturating_add(entry.size());
        if size > MAX_SIZE {
            return Err(refuse(format!("unpacks to more than {} GiB", MAX_SIZE >> 30)));
        }
        names.push(name);
    }
    Ok(names)
}

/// Whether the path stays below its folder on every system, and has one spelling.
fn is_inside(name: &str) -> bool {
    let path = name.strip_suffix('/').unwrap_or(name);
    !path.contains(|c: char| c == '\\' || c == ':' || c.is_control())
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

fn read_entry(
    archive: &mut ZipArchive<impl Read + Seek>,
    index: usize,
    name: &str,
    folder: Option<&Path>,
) -> Result<[u8; 32]> {
    let mut entry = archive.by_index(index)?;
    // The limit on size was checked against what the archive claims, so it is held to that.
    let size = entry.size();
    let content = entry.by_ref().take(size);
    let digest = match folder.filter(|_| !name.ends_with('/')) {
        Some(folder) => {
            let file = create(&folder.join(name))?;
            let digest = copy_and_hash(content, &file)?;
            // Its stamp will vouch for it, even after a power cut.
            file.sync_all()?;
            digest
        }
        None => copy_and_hash(content, io::sink())?,
    };
    if entry.read(&mut [0])? != 0 {
        return Err(refuse("holds more than it claims".into()));
    }
    Ok(digest)
}

/// Every file may be run: a zip made on Windows has no modes, and no checksum of files covers them.
fn create(path: &Path) -> io::Result<File> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
    options.write(true).create_new(true).open(path)
}

fn refuse(cause: String) -> Error {
    Error::new(format!("the archive {cause}"))
        .help("nothing of it was kept; tell whoever publishes the provider or runs the mirror")
}

//! Puts a zipped package in the cache: whole, or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use kyku::{Error, Result};

use super::progress::Progress;
use super::stamp::{Stamp, write_whole};
use super::{Cache, Installed, Outcome, VARIABLE, alias, archive, is_expected};
use crate::lock::{Checksum, Pin};
use crate::source::Zip;

const PARTIAL: &str = ".partial-";

impl Cache {
    pub(super) async fn fetch(
        &self,
        pin: &Pin,
        zip: &Zip,
        expected: &BTreeSet<Checksum>,
        progress: &dyn Progress,
    ) -> Result<Outcome> {
        let builds = self.builds(pin);
        let _lock = lock(&builds, pin, progress).await?;
        // The process that held the lock may have fetched this very package.
        if let Some(installed) = self.find(pin, expected, progress).await {
            return Ok(Outcome::Installed(installed));
        }
        remove_partial(&builds);

        let file = match zip {
            Zip::File(path) => File::open(path)
                .map_err(|error| Error::from(error).context(format!("cannot read {path:?}")))?,
            Zip::Remote(http, url) => {
                progress.step(format!("downloading {pin}"));
                // It has no name, so nothing stays of it however this process ends.
                let mut file = tempfile::tempfile_in(&builds).map_err(unwritable(&builds))?;
                http.download(url, &mut file, progress).await?;
                file
            }
        };
        progress.step(format!("unpacking {pin}"));
        let (stamps, expected) = (self.stamps(), expected.clone());
        tokio::task::spawn_blocking(move || unpack(file, &builds, &stamps, &expected))
            .await?
            .map_err(|error| error.context(format!("cannot install {pin}")))
    }
}

fn unpack(
    mut zip: File,
    builds: &Path,
    stamps: &Path,
    expected: &BTreeSet<Checksum>,
) -> Result<Outcome> {
    let of_zip = archive::checksum(&mut zip)?;
    // A zip that can be told to be the wrong one is not even opened.
    if expected.iter().all(Checksum::is_of_zip) && !is_expected(expected, &[of_zip].into()) {
        return Ok(Outcome::Mismatch([of_zip].into()));
    }
    let partial =
        tempfile::Builder::new().prefix(PARTIAL).tempdir_in(builds).map_err(unwritable(builds))?;
    let content = archive::read(&mut zip, Some(partial.path()))?;
    let checksums = BTreeSet::from([of_zip, content.files, content.entries]);
    if !is_expected(expected, &checksums) {
        return Ok(Outcome::Mismatch(checksums));
    }

    let folder = builds.join(content.files.file_name());
    // Another process may be running a sound copy, which came from another zip of the same files.
    let is_sound = Stamp::take(&folder).is_ok_and(|stamp| {
        stamp.recall(stamps).or_else(|| stamp.hash(stamps).ok()) == Some(content.files)
    });
    if !is_sound {
        let _ = fs::remove_dir_all(&folder);
        fs::rename(partial.path(), &folder).map_err(unwritable(builds))?;
        Stamp::take(&folder)?.keep(stamps, content.files);
    }
    for &other in checksums.iter().filter(|&&checksum| checksum != content.files) {
        write_whole(&alias(builds, other), &content.files.to_string())
            .map_err(unwritable(builds))?;
    }
    Ok(Outcome::Installed(Installed { folder, checksums }))
}

/// The system frees the lock when its holder ends, so none is ever stale.
async fn lock(builds: &Path, pin: &Pin, progress: &dyn Progress) -> Result<File> {
    let file = fs::create_dir_all(builds)
        .and_then(|()| File::options().create(true).append(true).open(builds.join(".lock")))
        .map_err(unwritable(builds))?;
    let mut has_told = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(unwritable(builds)(error)),
            Err(TryLockError::WouldBlock) => {}
        }
        if !has_told {
            progress.step(format!("waiting for another process that is fetching {pin}"));
            has_told = true;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// What a killed process left. The caller holds the lock, so nobody is writing there.
fn remove_partial(builds: &Path) {
    for entry in fs::read_dir(builds).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PARTIAL) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn unwritable(folder: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::from(error).context(format!("cannot write in {folder:?}")).help(format!(
            "check its permissions and free space, or set {VARIABLE} to another folder"
        ))
    }
}

//! Puts a zipped package in the cache: whole, or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use kyku::{Error, Result};

use super::progress::Progress;
use super::stamp::{Stamp, write_whole};
use super::{Cache, Installed, Outcome, VARIABLE, alias, archive, file_lock, is_expected};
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
        let lock = fs::create_dir_all(&builds)
            .and_then(|()| File::options().create(true).append(true).open(builds.join(".lock")))
            .map_err(unwritable(&builds))?;
        file_lock::acquire(&lock, &format!("is fetching {pin}"), progress)
            .await
            .map_err(unwritable(&builds))?;
        // Another process may have fetched the pinned package since the cache was last looked in.
        if let Ok(pinned) = pin.checksums_here()
            && let Some(installed) = self.find(pin, pinned, progress).await
        {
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
        // The lock goes with the work, which carries on even if this future is dropped.
        let work = move || {
            let _lock = lock;
            unpack(file, &builds, &stamps, &expected)
        };
        tokio::task::spawn_blocking(work)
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
    Ok(Outcome::Installed(Installed { folder, files: content.files, checksums }))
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

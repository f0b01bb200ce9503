//! Comparing generated files with those on disk, and writing them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Files, Result, emit};

/// A file on disk that is not as it would be generated.
#[derive(Debug)]
pub struct Stale<'a> {
    /// Where it is.
    pub path: PathBuf,
    /// What it should hold, or `None` if it should not exist.
    pub text: Option<&'a str>,
}

/// The files under the crate at `dir` that are missing, differ or are left over.
pub fn stale<'a>(dir: &Path, files: &'a Files) -> Vec<Stale<'a>> {
    // Lines are compared, since git may check files out with CRLF.
    let is_current = |path: &Path, text: &str| {
        fs::read_to_string(path).is_ok_and(|found| found.lines().eq(text.lines()))
    };
    let changed = files
        .iter()
        .map(|(path, text)| (dir.join(path), text))
        .filter(|(path, text)| !is_current(path, text))
        .map(|(path, text)| Stale { path, text: Some(text) });
    let left_over = fs::read_dir(dir.join(emit::FOLDER))
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !files.contains_key(&Path::new(emit::FOLDER).join(entry.file_name())))
        .map(|entry| entry.path())
        .filter(|path| fs::read_to_string(path).is_ok_and(|text| text.starts_with(emit::MARK)))
        .map(|path| Stale { path, text: None });
    changed.chain(left_over).collect()
}

/// Brings the files up to date.
pub fn write(stale: &[Stale<'_>]) -> Result<()> {
    for Stale { path, text } in stale {
        let written = match text {
            Some(text) => path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(path, text)),
            None => fs::remove_file(path),
        };
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

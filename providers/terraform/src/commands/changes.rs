//! The crate's files, read as users save them and changed together or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use kyku::{Error, Result};
use tempfile::NamedTempFile;

const BOM: char = '\u{feff}';

/// A file's text with plain line ends and no byte-order mark, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    Ok(read_as_saved(path)?.map(|text| text.trim_start_matches(BOM).replace("\r\n", "\n")))
}

fn read_as_saved(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            Err(Error::new(format!("{path:?} is not UTF-8 text")).help("save it as UTF-8"))
        }
        Err(error) => Err(Error::from(error).context(format!("cannot read {path:?}"))),
    }
}

#[derive(Default)]
pub struct Changes(Vec<Change>);

/// `None` is no file.
struct Change {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
}

impl Changes {
    /// The file keeps its line ends and byte-order mark. One that would not change is not touched,
    /// so cargo has no cause to build again.
    pub fn write(&mut self, path: &Path, text: &str) -> Result<()> {
        if read(path)?.as_deref() == Some(text) {
            return Ok(());
        }
        let old = read_as_saved(path)?;
        let mut new = text.to_owned();
        if let Some(old) = &old {
            if old.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) {
                new = new.replace('\n', "\r\n");
            }
            if old.starts_with(BOM) {
                new.insert(0, BOM);
            }
        }
        // A link stays a link, and the file that it leads to changes.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.0.push(Change { path, old, new: Some(new) });
        Ok(())
    }

    pub fn delete(&mut self, path: &Path) -> Result<()> {
        if let Some(old) = read_as_saved(path)? {
            self.0.push(Change { path: path.to_owned(), old: Some(old), new: None });
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every new text is on disk before the first takes its place, so a full disk changes nothing.
    pub fn commit(self) -> Result<()> {
        let folders = self.0.iter().filter_map(|change| change.path.parent());
        let new_folders: Vec<&Path> = folders.filter(|folder| !folder.exists()).collect();
        let outcome = self.stage_and_swap();
        if outcome.is_err() {
            for folder in new_folders {
                let _ = fs::remove_dir(folder);
            }
        }
        outcome
    }

    fn stage_and_swap(&self) -> Result<()> {
        let mut staged = Vec::new();
        for Change { path, new, .. } in &self.0 {
            staged.push(stage(path, new.as_deref()).map_err(|error| failure(path, error))?);
        }
        for (index, file) in staged.into_iter().enumerate() {
            let path = &self.0[index].path;
            if let Err(error) = swap(path, file) {
                for Change { path, old, .. } in &self.0[..index] {
                    let _ = stage(path, old.as_deref()).and_then(|file| swap(path, file));
                }
                return Err(failure(path, error));
            }
        }
        Ok(())
    }
}

fn stage(path: &Path, text: Option<&str>) -> io::Result<Option<NamedTempFile>> {
    let Some(text) = text else { return Ok(None) };
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    if let Ok(metadata) = fs::metadata(path) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(Some(file))
}

fn swap(path: &Path, file: Option<NamedTempFile>) -> io::Result<()> {
    match file {
        Some(file) => file.persist(path).map(drop).map_err(io::Error::from),
        None => fs::remove_file(path),
    }
}

fn failure(path: &Path, error: io::Error) -> Error {
    Error::from(error)
        .context(format!("cannot write {path:?}"))
        .help("no file was changed; check its permissions and the free space")
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_file_stays_as_its_user_saves_it() {
        let home = TempDir::new().unwrap();
        let path = home.path().join("a");
        fs::write(&path, "\u{feff}one\r\n").unwrap();
        let mut changes = Changes::default();
        changes.write(&path, "one\n").unwrap();
        assert!(changes.is_empty());
        changes.write(&path, "one\ntwo\n").unwrap();
        changes.commit().unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "\u{feff}one\r\ntwo\r\n");
    }

    #[test]
    fn a_late_failure_undoes_the_earlier_changes() {
        let home = TempDir::new().unwrap();
        let [edited, deleted, new, blocked] =
            ["edited", "deleted", "folder/new", "blocked"].map(|name| home.path().join(name));
        fs::write(&edited, "old").unwrap();
        fs::write(&deleted, "old").unwrap();
        let mut changes = Changes::default();
        changes.delete(&deleted).unwrap();
        for path in [&edited, &new, &blocked] {
            changes.write(path, "new").unwrap();
        }
        fs::create_dir(&blocked).unwrap();

        assert!(changes.commit().unwrap_err().message().contains("blocked"));
        assert_eq!([edited, deleted].map(|path| fs::read_to_string(path).unwrap()), ["old", "old"]);
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 3);
    }
}

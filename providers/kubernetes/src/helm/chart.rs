//! A chart on this machine, and the digest by which an edit to it is noticed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kyku::{Error, Result};
use sha2::{Digest, Sha256};

/// Helm's own limit.
const MAX_BYTES: u64 = 100 * 1024 * 1024;
/// Also ends a circle of symbolic links.
const MAX_DEPTH: usize = 32;
const DIGEST_BYTES: usize = 16;

/// Where the stack's local charts are, by digest. A part's body holds the digest alone, so that
/// state is the same in every checkout.
#[derive(Clone, Default)]
pub(crate) struct LocalCharts(Arc<Mutex<BTreeMap<String, PathBuf>>>);

impl LocalCharts {
    /// Reads the chart at `path`, and returns its digest.
    pub(crate) fn add(&self, path: PathBuf) -> Result<String> {
        let digest = digest(&path)?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(digest.clone(), path);
        Ok(digest)
    }

    /// Where the chart with this digest is, if its files are still as they were planned.
    pub(crate) fn find(&self, planned: &str) -> Result<PathBuf> {
        let path = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(planned).cloned();
        match path {
            Some(path) if digest(&path)? == planned => Ok(path),
            _ => Err(Error::new("the chart's files are not those of the plan")
                .help("plan again, without `chart` in `ignore_changes`")),
        }
    }
}

/// A digest of the names and contents of the files that Helm would load.
fn digest(chart: &Path) -> Result<String> {
    let mut walk = Walk { ignored: Vec::new(), hash: Sha256::new(), bytes: 0 };
    let read = if chart.is_file() {
        walk.file(chart, "")
    } else if chart.join("Chart.yaml").is_file() {
        walk.ignored = ignored(&fs::read_to_string(chart.join(".helmignore")).unwrap_or_default());
        walk.folder(chart, "", 0)
    } else {
        Err(Error::new("there is no `Chart.yaml` there")
            .help("give the chart's folder or archive, relative to the infra crate"))
    };
    read.map_err(|error| error.context(format!("cannot read the chart {}", chart.display())))?;
    Ok(walk.hash.finalize().iter().take(DIGEST_BYTES).map(|byte| format!("{byte:02x}")).collect())
}

struct Walk {
    ignored: Vec<String>,
    hash: Sha256,
    bytes: u64,
}

impl Walk {
    fn folder(&mut self, folder: &Path, prefix: &str, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Error::new(format!("its folders nest over {MAX_DEPTH} deep")));
        }
        let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let path = entry.path();
            if self.ignored.iter().any(|rule| ignores(rule, &name, path.is_dir())) {
                continue;
            }
            if path.is_dir() {
                self.folder(&path, &format!("{name}/"), depth + 1)?;
            } else if path.is_file() {
                self.file(&path, &name).map_err(|error| error.context(name))?;
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, name: &str) -> Result<()> {
        self.bytes = self.bytes.saturating_add(fs::metadata(path)?.len());
        if self.bytes > MAX_BYTES {
            return Err(Error::new("the chart is over 100 MiB").help("add to its `.helmignore`"));
        }
        // A checkout on Windows is the same chart.
        let content = match String::from_utf8(fs::read(path)?) {
            Ok(text) => text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into_bytes(),
            Err(binary) => binary.into_bytes(),
        };
        self.hash.update(format!("{name}\0{}\0", content.len()));
        self.hash.update(content);
        Ok(())
    }
}

/// The rules of a `.helmignore`, and of what is never part of a chart. Leaving a rule out can
/// only cause a needless upgrade, so a file with exceptions (`!`) is not followed.
fn ignored(helmignore: &str) -> Vec<String> {
    let lines = helmignore.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut rules: Vec<_> = lines.filter(|line| !line.starts_with('#')).collect();
    if rules.iter().any(|rule| rule.starts_with('!')) {
        rules.clear();
    }
    rules.into_iter().chain(["templates/.?*", ".git", ".DS_Store"]).map(str::to_owned).collect()
}

fn ignores(rule: &str, path: &str, is_folder: bool) -> bool {
    let (rule, folders_only) = rule.strip_suffix('/').map_or((rule, false), |rule| (rule, true));
    let subject = if rule.contains('/') { Some(path) } else { path.rsplit('/').next() };
    let pattern = rule.trim_start_matches('/').as_bytes();
    (is_folder || !folders_only) && subject.is_some_and(|text| glob(pattern, text.as_bytes()))
}

/// `*` is any run of characters but `/`, and `?` any one of them.
fn glob(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([b'*', rest @ ..], _) if glob(rest, text) => true,
        ([b'*', ..], [first, others @ ..]) => *first != b'/' && glob(pattern, others),
        ([wanted, rest @ ..], [first, others @ ..]) => {
            (wanted == first || (*wanted == b'?' && *first != b'/')) && glob(rest, others)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest_with(files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let chart = [("Chart.yaml", "name: a\n"), (".helmignore", "# x\n*.bak\n\nci/\n/notes\n")];
        for (name, content) in chart.iter().chain(files) {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        digest(folder.path()).unwrap()
    }

    #[test]
    fn only_what_helm_loads_counts() {
        let template = ("templates/a.yaml", "a: 1\n");
        let original = digest_with(&[template]);
        assert_eq!(digest_with(&[("templates/a.yaml", "\u{feff}a: 1\r\n")]), original);
        for ignored in ["templates/a.bak", "templates/.a.swp", "ci/values.yaml", "notes", ".git/x"]
        {
            assert_eq!(digest_with(&[template, (ignored, "x")]), original, "{ignored}");
        }
        for loaded in ["templates/a.yaml", "templates/notes", "ci", "charts/b/values.yaml"] {
            assert_ne!(digest_with(&[template, (loaded, "x")]), original, "{loaded}");
        }
        assert_ne!(digest_with(&[("templates/b.yaml", "a: 1\n")]), original);
    }
}

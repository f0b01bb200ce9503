//! Where a manifest, a raw `spec` or a chart's values come from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use encoding_rs::UTF_8;
use kyku::{Error, Json, Output, Result, Secret, Text, ToValue, Value};

use crate::yaml::{self, Document};

/// YAML or JSON: text, a [file](Self::file), or a tree from [`kyku::value!`] or `serde_json::json!`.
///
/// In text from `interpolate!`, each output or secret stands for one value, or for a part of one
/// string. It is never read as YAML, so it needs no quoting, and the rest stays readable in a plan.
#[derive(Clone)]
pub struct Yaml(Vec<Source>);

#[derive(Clone)]
enum Source {
    Text(Value),
    File(PathBuf),
    Tree(Value),
}

impl Yaml {
    /// The content of a file. A relative path starts at the infra crate.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(vec![Source::File(path.into())])
    }

    /// This, then `more`. A manifest gets the documents of both; values merge, and `more` wins.
    #[must_use]
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Every document that is not empty.
    pub(crate) fn documents(&self) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        for source in &self.0 {
            documents.extend(source.documents()?);
        }
        Ok(documents)
    }

    /// The documents as one map, merged as Helm merges several files of values.
    pub(crate) fn merged(&self) -> Result<Value> {
        let mut merged = kyku::value!({});
        for Document { place, value } in self.documents()? {
            if !matches!(value, Value::Map(_)) {
                return Err(Error::new(format!("{place}: this is not a map of keys")).help(
                    "write `key: value` lines, or give a file's path as `Yaml::file(path)`",
                ));
            }
            overlay(&mut merged, value);
        }
        Ok(merged)
    }
}

impl Source {
    fn documents(&self) -> Result<Vec<Document>> {
        match self {
            Self::Text(whole) | Self::Tree(whole) if is_opaque(whole) => Err(Error::new(
                "all of it is an output or a secret, so its keys are not known",
            )
            .help(
                "write the keys out, and put the values in with `interpolate!` or `kyku::value!`",
            )),
            Self::Text(text) => yaml::read(text),
            Self::Tree(tree) => {
                Ok(vec![Document { place: "the tree".into(), value: tree.clone() }])
            }
            Self::File(path) => {
                let read =
                    text_of(&in_crate(path.clone())).and_then(|it| yaml::read(&it.to_value()));
                let mut documents = read.map_err(|error| error.context(path.display()))?;
                for Document { place, .. } in &mut documents {
                    *place = format!("{}: {place}", path.display());
                }
                Ok(documents)
            }
        }
    }
}

/// Whether no text at all is known of it.
fn is_opaque(whole: &Value) -> bool {
    let is_unknown = |piece: &Value| piece.as_str().is_none_or(str::is_empty);
    matches!(whole, Value::Deferred(_)) && whole.pieces().iter().all(is_unknown)
}

/// A path as it is seen from the infra crate under cargo, and else from the current directory.
pub(crate) fn in_crate(path: PathBuf) -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default().join(path)
}

fn text_of(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(|error| {
        Error::from(error).help("give the file's path, relative to the infra crate")
    })?;
    file.take(yaml::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    yaml::check_size(bytes.len())?;
    // A byte order mark chooses UTF-16, which is what PowerShell's `>` writes.
    match UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = 1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count();
            Err(Error::new(format!("line {line} is not UTF-8")).help("save the file as UTF-8"))
        }
    }
}

fn overlay(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Map(base), Value::Map(over)) => {
            for (key, value) in over {
                overlay(base.entry(key).or_default(), value);
            }
        }
        (base, over) => *base = over,
    }
}

macro_rules! yaml_from {
    ($source:ident: $($type:ty),*) => {$(
        impl From<$type> for Yaml {
            fn from(value: $type) -> Self {
                Self(vec![Source::$source(value.to_value())])
            }
        }
    )*};
}

yaml_from!(Text: &str, String, &String, Text, &Text);
yaml_from!(Text: Output<String>, &Output<String>, Secret<String>, &Secret<String>);
yaml_from!(Tree: Value, &Value, Json, &Json);

impl From<&Yaml> for Yaml {
    fn from(yaml: &Yaml) -> Self {
        yaml.clone()
    }
}

/// The text may hold a Secret's data.
impl fmt::Debug for Yaml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Yaml(..)")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn from_file(bytes: &[u8]) -> Result<Value> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Yaml::file(file.path()).merged()
    }

    #[test]
    fn later_values_win_key_by_key() {
        let values = Yaml::from("a: {b: 1, c: [1, 2]}\n---\na: {c: [3]}\nd: 1")
            .and(json!({ "a": { "e": true }, "d": null }));
        let expected = json!({ "a": { "b": 1, "c": [3], "e": true }, "d": null });
        assert_eq!(values.merged().unwrap().known(), Some(expected));
    }

    #[test]
    fn a_file_is_utf_8_or_says_that_it_is_utf_16() {
        let utf_16: Vec<_> = "\u{feff}a: é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(from_file(&utf_16).unwrap().known(), Some(json!({ "a": "é" })));
        assert!(
            from_file(b"a: 1\nb: \xe9\n").unwrap_err().message().ends_with("line 2 is not UTF-8")
        );
    }

    #[test]
    fn what_has_no_keys_is_refused() {
        let error = |yaml: Yaml| yaml.merged().unwrap_err().to_string();
        assert!(error("values.yaml".into()).contains("Yaml::file(path)"));
        assert!(error(Secret::from_env("X").into()).contains("its keys are not known"));
        assert!(error(Secret::new("a: 1".to_owned()).into()).contains("its keys are not known"));
    }
}

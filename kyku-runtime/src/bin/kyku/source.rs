//! Where a new crate takes Kyku's crates from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use kyku::{Error, Json, Result};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Debug, PartialEq)]
pub enum Source {
    Registry,
    /// A URL, and any `branch`, `tag` or `rev` with its value.
    Git(String, Option<(String, String)>),
    Checkout(PathBuf),
}

impl Source {
    /// Where `cargo install` took this program from, as it records beside `bin`.
    pub fn of_this_program() -> Self {
        #[derive(Deserialize)]
        struct Installed {
            installs: BTreeMap<String, IgnoredAny>,
        }

        let recorded = || {
            let list = env::current_exe().ok()?.parent()?.parent()?.join(".crates2.json");
            let Installed { installs } = serde_json::from_slice(&fs::read(list).ok()?).ok()?;
            installs.keys().find_map(|package| Self::of_package(package))
        };
        recorded().unwrap_or(Self::Registry)
    }

    /// From an id such as `kyku-runtime 0.1.0 (git+https://host/kyku?tag=v1#0a1b2c)`.
    fn of_package(id: &str) -> Option<Self> {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (_, source) = id.strip_prefix("kyku-runtime ")?.strip_suffix(')')?.split_once(" (")?;
        if let Some(path) = source.strip_prefix("path+file://") {
            return Some(Self::Checkout(Path::new(&decoded(path)).parent()?.to_owned()));
        }
        let url = source.strip_prefix("git+")?.split('#').next()?;
        let (url, reference) = url.split_once('?').unwrap_or((url, ""));
        let reference =
            reference.split_once('=').map(|(key, name)| (key.to_owned(), decoded(name)));
        Some(Self::Git(url.to_owned(), reference))
    }

    /// The dependency on the crate in `folder` of the repository. A JSON string is a TOML string too.
    pub fn dependency(&self, folder: &str) -> Result<String> {
        let entry = |key: &str, value: &str| format!("{key} = {}", Json::from(value));
        let version = env!("CARGO_PKG_VERSION");
        // Its one default feature adds minutes to the first build, and no resource.
        let is_aws = folder == "providers/aws";
        let mut entries = match self {
            Self::Registry if !is_aws => return Ok(Json::from(version).to_string()),
            Self::Registry => vec![entry("version", version)],
            Self::Git(url, reference) => {
                let reference = reference.iter().map(|(key, name)| entry(key, name));
                [entry("git", url)].into_iter().chain(reference).collect()
            }
            Self::Checkout(checkout) => {
                let path = std::path::absolute(checkout.join(folder))?;
                let text = path.to_str().filter(|_| path.join("Cargo.toml").is_file());
                let text = text.ok_or_else(|| {
                    Error::new(format!(
                        "{checkout:?} is not a checkout of Kyku: it has no crate in {folder}"
                    ))
                    .help("give `--path` the top directory of the checkout")
                })?;
                vec![entry("path", text)]
            }
        };
        entries.extend(is_aws.then(|| "default-features = false".to_owned()));
        Ok(format!("{{ {} }}", entries.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_depends_on_kyku_as_it_was_installed() {
        let source = |text| Source::of_package(&format!("kyku-runtime 0.1.0 ({text})"));
        for (installed, expected) in [
            ("git+https://host/kyku#0a1b", r#"{ git = "https://host/kyku" }"#),
            (
                "git+ssh://git@host/k?branch=a%2Fb#0a1b",
                r#"{ git = "ssh://git@host/k", branch = "a/b" }"#,
            ),
        ] {
            assert_eq!(source(installed).unwrap().dependency("kyku").unwrap(), expected);
        }
        let checkout = Source::Checkout("/my code/kyku".into());
        assert_eq!(source("path+file:///my%20code/kyku/kyku-runtime"), Some(checkout));
        assert_eq!(source("registry+https://host/index"), None);
        assert_eq!(Source::of_package("other 1.0.0 (git+https://host/other#0a1b)"), None);
    }
}

//! What a resource's own checks report to.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use crate::error::Problems;
use crate::{Error, Ref, Result};

/// Collects what is wrong with one declaration, so that all of it is reported together, with the
/// declaration's file and line. `#[resource(check = function)]` receives it.
#[derive(Debug)]
pub struct Checks {
    /// The key of the declaration's provider.
    provider: Arc<str>,
    pub(crate) problems: Problems,
}

impl Checks {
    pub(crate) fn new(provider: Arc<str>, errors: Vec<Error>) -> Self {
        Self { provider, problems: Problems { errors, warnings: Vec::new() } }
    }

    /// Reports an error. The resource is then not handed to its provider.
    pub fn error(&mut self, error: Error) {
        self.problems.errors.push(error);
    }

    /// Reports a warning.
    pub fn warn(&mut self, warning: Error) {
        self.problems.warnings.push(warning);
    }

    /// The value, or `None` after reporting the error as that of `field`.
    pub fn field<T>(&mut self, field: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error(error.context(format_args!("`{field}`")))).ok()
    }

    /// Reports each entry that `field` has more than once.
    pub fn distinct(&mut self, field: &str, entries: impl IntoIterator<Item = impl Display>) {
        let mut seen = BTreeSet::new();
        for entry in entries.into_iter().map(|entry| entry.to_string()) {
            if let Some(entry) = seen.replace(entry) {
                let error = Error::new(format!("`{field}` has {entry:?} twice"));
                self.error(error.help("remove the repeated entry"));
            }
        }
    }

    pub(crate) fn positive(&mut self, field: &str, size: Option<u32>) {
        if size == Some(0) {
            self.error(Error::new(format!("`{field}` is 0")).help("give a size in gigabytes"));
        }
    }

    pub(crate) fn version(&mut self, version: &str, example: &str) {
        let plain = |c: char| c.is_ascii_alphanumeric() || ".-_+".contains(c);
        if !version.starts_with(|c: char| c.is_ascii_digit()) || !version.chars().all(plain) {
            self.error(
                Error::new(format!("`version`: {version:?} is not a version number"))
                    .help(format!("write it like \"{example}\"")),
            );
        }
    }

    /// Rules, grants and certificates have no provider in their types, so rustc cannot see this.
    pub(crate) fn same_cloud<R: 'static>(&mut self, field: &str, other: &Ref<R>) {
        let (ours, theirs) = (cloud_of(&self.provider), cloud_of(&other.provider));
        if ours != theirs {
            let id = other.id();
            let error = Error::new(format!("`{field}` names `{id}`, which is on {theirs}"))
                .help(format!("name one that is declared on {ours}"));
            self.error(error);
        }
    }
}

fn cloud_of(provider_key: &str) -> &str {
    provider_key.split_once('.').map_or(provider_key, |(cloud, _alias)| cloud)
}

//! A provider's errors and warnings, as Kyku's.

use kyku::provider::KeyPath;
use kyku::{Error, Result};

use super::codec::Codec;
use crate::protocol::messages::{AttributePath, Deferred, Diagnostic, Selector, Severity};
use crate::schema::Block;
use crate::value::written_path;

/// The warnings, if there is no error.
pub fn check(block: &Block, diagnostics: &[Diagnostic]) -> Result<Vec<Error>> {
    match split(block, diagnostics) {
        (Some(error), _) => Err(error),
        (None, warnings) => Ok(warnings),
    }
}

/// All the errors as one, a line each, and the warnings.
pub fn split(block: &Block, diagnostics: &[Diagnostic]) -> (Option<Error>, Vec<Error>) {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for diagnostic in diagnostics {
        let message = message(block, diagnostic);
        // A severity that has no name here is not to be passed over.
        let list =
            if diagnostic.severity() == Severity::Warning { &mut warnings } else { &mut errors };
        if !list.contains(&message) {
            list.push(message);
        }
    }
    let error = (!errors.is_empty()).then(|| Error::new(errors.join("\n")));
    (error, warnings.into_iter().map(Error::new).collect())
}

fn message(block: &Block, diagnostic: &Diagnostic) -> String {
    let path = diagnostic.attribute.as_ref().map(key_path).unwrap_or_default();
    let place = match path.segments() {
        [] => String::new(),
        path => format!("`{}`", written_path(block, path)),
    };
    let parts = [&place, diagnostic.summary.trim(), diagnostic.detail.trim()];
    let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { "the provider gave no reason".to_owned() } else { parts.join(": ") }
}

/// As much of a path as can be read.
pub fn key_path(path: &AttributePath) -> KeyPath {
    let mut read = KeyPath::default();
    for step in &path.steps {
        read = match &step.selector {
            Some(Selector::AttributeName(key) | Selector::ElementKeyString(key)) => read.key(key),
            Some(Selector::ElementKeyInt(index)) => match usize::try_from(*index) {
                Ok(index) => read.index(index),
                Err(_) => break,
            },
            None => break,
        };
    }
    read
}

/// Kyku never says that it allows this: it calls a provider only once its settings are known.
pub fn refuse_deferral(codec: Codec<'_>, deferred: Option<&Deferred>) -> Result<()> {
    match deferred {
        Some(_) => Err(codec.provider_bug("put off its answer, which it was told not to do")),
        None => Ok(()),
    }
}

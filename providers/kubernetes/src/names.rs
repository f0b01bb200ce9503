//! What Kubernetes accepts as a name or a label, checked before anything is sent.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kyku::provider::Naming;
use kyku::{Checks, Error, Result, Text};

use crate::api::is_segment;

/// One sort of name: lower-case letters and digits, with some punctuation inside.
pub(crate) struct NameRule {
    max: usize,
    punctuation: &'static str,
}

/// Namespaces, Services, and workloads, whose name is also a label.
pub(crate) const LABEL: NameRule = NameRule { max: 63, punctuation: "-" };
/// A StatefulSet's name must leave room for a revision's hash in a label.
pub(crate) const STATEFUL_SET: NameRule = NameRule { max: 52, punctuation: "-" };
pub(crate) const DEPLOYMENT: NameRule = NameRule { max: 63, punctuation: "-." };
pub(crate) const SUBDOMAIN: NameRule = NameRule { max: 253, punctuation: "-." };
pub(crate) const RELEASE: NameRule = NameRule { max: 53, punctuation: "-." };

impl NameRule {
    pub(crate) fn naming(&self) -> Naming {
        Naming::up_to(self.max)
    }

    pub(crate) fn check(&self, what: &str, name: &str) -> Result<()> {
        if is_word(name, self.max, self.punctuation) && !name.contains(char::is_uppercase) {
            return Ok(());
        }
        Err(Error::new(format!("{what} {name:?} is not valid in Kubernetes")).help(format!(
            "use up to {} lower-case letters and digits, with `-` between words",
            self.max
        )))
    }
}

fn is_word(text: &str, max: usize, punctuation: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= max
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || punctuation.contains(c))
}

pub(crate) fn check_labels(labels: &BTreeMap<String, String>) -> Result<()> {
    for (key, value) in labels {
        let (prefix, name) = key.split_once('/').unwrap_or(("none", key));
        let is_valid = SUBDOMAIN.check("", prefix).is_ok()
            && is_word(name, 63, "-_.")
            && (value.is_empty() || is_word(value, 63, "-_."));
        if !is_valid {
            return Err(Error::new(format!("{key:?}: {value:?} cannot be a Kubernetes label"))
                .help(
                    "use up to 63 letters and digits for each, with `-`, `_` or `.` between words",
                ));
        }
    }
    Ok(())
}

pub(crate) fn check_port(port: u16) -> Result<()> {
    if port == 0 {
        return Err(Error::new("0 is not a port").help("use one from 1 to 65535"));
    }
    Ok(())
}

/// Checks the entries of a ConfigMap or a Secret, and quotes no value.
pub(crate) fn check_entries(
    text: &BTreeMap<String, Text>,
    binary: &BTreeMap<String, Text>,
    checks: &mut Checks,
) {
    checks.distinct("data` with `binary_data", text.keys().chain(binary.keys()));
    for key in text.keys().chain(binary.keys()) {
        let is_plain = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_plain || !is_segment(key) || key.starts_with("..") || key.len() > SUBDOMAIN.max {
            let error = Error::new(format!("{key:?} cannot be a key of its data"));
            checks.error(error.help("use up to 253 letters, digits, `-`, `_` and `.`"));
        }
    }
    for (key, value) in binary {
        let unwrapped = value.as_str().map(|text| text.replace(['\r', '\n'], ""));
        if unwrapped.is_some_and(|text| BASE64_STANDARD.decode(text).is_err()) {
            let error = Error::new(format!("the entry {key:?} of `binary_data` is not base64"));
            checks.error(error.help("encode it, or move plain text to `data`"));
        }
    }
}

//! Labels, which carry both the user's tags and Kyku's mark.

use std::collections::BTreeMap;

use kyku::provider::{Mark, Parts, Update};
use kyku::{Error, Json, ToValue, Value};
use serde::Deserialize;

pub(crate) type Labels = BTreeMap<String, String>;

const SYNTAX: &str =
    "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";

/// The resource's tags, checked.
pub(crate) fn declared(parts: &mut Parts<'_>) -> Value {
    let errors: Vec<_> = parts.tags().iter().filter_map(|(key, value)| fault(key, value)).collect();
    errors.into_iter().for_each(|error| parts.error(error));
    parts.tags().to_value()
}

fn fault(key: &str, value: &str) -> Option<Error> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(at, name)| (Some(at), name));
    if prefix == Some("hetzner.cloud") {
        Some(
            Error::new(format!("the tag {key:?} has Hetzner's own prefix")).help("use another key"),
        )
    } else if !is_word(name, 63) || prefix.is_some_and(|prefix| !is_host_name(prefix)) {
        Some(Error::new(format!("Hetzner cannot take {key:?} as a tag's key")).help(SYNTAX))
    } else if !value.is_empty() && !is_word(value, 63) {
        Some(Error::new(format!("Hetzner cannot take the value of the tag {key:?}")).help(SYNTAX))
    } else {
        None
    }
}

/// Whether `text` is letters, digits, `-`, `_` and `.`, with a letter or digit at each end.
pub(crate) fn is_word(text: &str, max: usize) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= max
        && text.starts_with(plain)
        && text.ends_with(plain)
        && text.chars().all(|c| plain(c) || "-_.".contains(c))
}

pub(crate) fn is_host_name(text: &str) -> bool {
    text.len() <= 253 && !text.contains('_') && text.split('.').all(|label| is_word(label, 63))
}

/// The labels of a config or a reply.
pub(crate) fn of(holder: &Json) -> Labels {
    holder.get("labels").and_then(|labels| Labels::deserialize(labels).ok()).unwrap_or_default()
}

pub(crate) fn marked(mut labels: Labels, mark: &Mark) -> Json {
    labels.extend(mark.labels().map(|(key, value)| (key.to_owned(), value.to_owned())));
    labels.into_iter().collect()
}

/// All the labels after an update. A `PUT` replaces them, so those that others added go along.
pub(crate) fn updated(update: &Update<'_>) -> Json {
    let (mut labels, ours) = (of(&update.observed.config), of(update.previous));
    labels.retain(|key, _| !ours.contains_key(key));
    labels.extend(of(update.target.config));
    marked(labels, update.mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_follow_the_syntax_of_labels() {
        for (key, value) in [("team", "web"), ("example.com/my", "a_b.c-d"), ("flag", "")] {
            assert_eq!(fault(key, value), None);
        }
        let long = "a".repeat(64);
        let bad = [("", "x"), ("a b", "x"), ("a/b/c", "x"), ("hetzner.cloud/x", "x"), ("k", "a/b")];
        for (key, value) in bad.into_iter().chain([("k", "-a"), ("k", &long), ("k", "é")]) {
            assert!(fault(key, value).is_some(), "{key}={value}");
        }
    }
}

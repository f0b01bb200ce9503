//! Label syntax and label selectors.

use serde_json::Value;

use super::common::invalid;
use crate::fake::cloud::{Answer, ensure};
use crate::fake::json::{Json, fields};
use crate::fake::values::{is_host_name, is_word};

pub(super) fn check(labels: &Value) -> Answer<()> {
    for (key, value) in fields(labels) {
        let legal = is_key(key) && !key.starts_with("hetzner.cloud/") && is_value(value.text());
        ensure(legal, || invalid("labels", &format!("invalid label {key}")))?;
    }
    Ok(())
}

fn is_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => is_host_name(prefix) && is_word(name, "._-"),
        None => is_word(key, "._-"),
    }
}

fn is_value(value: &str) -> bool {
    value.is_empty() || is_word(value, "._-")
}

/// Terms that must all hold.
pub(super) struct Selector<'a>(Vec<Term<'a>>);

struct Term<'a> {
    key: &'a str,
    /// With none, any value will do.
    values: Vec<&'a str>,
    negated: bool,
}

impl<'a> Selector<'a> {
    pub fn parse(text: &'a str) -> Answer<Self> {
        let mut in_list = false;
        let terms = text.split(|c| {
            in_list = c == '(' || (in_list && c != ')');
            c == ',' && !in_list
        });
        let terms: Option<_> = terms.filter(|_| !text.is_empty()).map(Term::parse).collect();
        terms.map(Self).ok_or_else(|| invalid("label_selector", "invalid label selector"))
    }

    pub fn matches(&self, object: &Value) -> bool {
        self.0.iter().all(|term| {
            let value = object["labels"][term.key].as_str();
            let found =
                value.is_some_and(|value| term.values.is_empty() || term.values.contains(&value));
            found != term.negated
        })
    }
}

impl<'a> Term<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let operators =
            [(" notin ", true), (" in ", false), ("!=", true), ("==", false), ("=", false)];
        let split = operators.into_iter().find_map(|(operator, negated)| {
            text.split_once(operator).map(|(key, rest)| (key, operator, rest.trim(), negated))
        });
        let (key, values, negated) = match split {
            Some((key, " in " | " notin ", list, negated)) => {
                let list = list.strip_prefix('(')?.strip_suffix(')')?;
                (key, list.split(',').map(str::trim).collect(), negated)
            }
            Some((key, _, value, negated)) => (key, vec![value], negated),
            None => (text.strip_prefix('!').unwrap_or(text), Vec::new(), text.starts_with('!')),
        };
        let key = key.trim();
        (is_key(key) && values.iter().all(|value| is_value(value))).then_some(Self {
            key,
            values,
            negated,
        })
    }
}

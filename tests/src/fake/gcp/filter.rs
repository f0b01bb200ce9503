//! The `filter` of a list call: comparisons that must all hold.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::common::{invalid, require};
use crate::fake::cloud::Answer;
use crate::fake::json::Id;

static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([\w.-]+)(?:\s*(!=|=|:)\s*|\s+(eq|ne)\s+)("[^"]*"|'[^']*'|[^\s()]+)"#)
        .expect("a valid pattern")
});

pub(super) struct Filter(Vec<Comparison>);

struct Comparison {
    /// A JSON pointer.
    field: String,
    pattern: Regex,
    negated: bool,
}

impl Filter {
    pub fn parse(text: &str) -> Answer<Self> {
        let rest = COMPARISON.replace_all(text, " ").replace(['(', ')'], " ");
        require(
            rest.split_whitespace().all(|word| word == "AND"),
            "Invalid list filter expression",
        )?;
        let comparisons = COMPARISON.captures_iter(text).map(|parts| {
            let operator = parts.get(2).or(parts.get(3)).map_or("", |operator| operator.as_str());
            let value = parts[4].trim_matches(['"', '\'']);
            let pattern = match (operator, value) {
                ("eq" | "ne", _) => value.to_owned(),
                (":", "*") => "(?s).*".to_owned(),
                _ => regex_lite::escape(value),
            };
            Ok(Comparison {
                field: format!("/{}", parts[1].replace('.', "/")),
                pattern: Regex::new(&format!("^(?:{pattern})$"))
                    .map_err(|_| invalid("Invalid list filter expression"))?,
                negated: matches!(operator, "!=" | "ne"),
            })
        });
        comparisons.collect::<Answer<_>>().map(Self)
    }

    pub fn matches(&self, object: &Value) -> bool {
        self.0.iter().all(|comparison| {
            let value = object.pointer(&comparison.field);
            value.is_some_and(|value| comparison.pattern.is_match(&value.key()))
                != comparison.negated
        })
    }
}

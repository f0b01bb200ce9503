//! The names of a provider's types, as users type them: a data source has `data.` in front.

use std::collections::BTreeSet;

use kyku::__private::closest;
use kyku::{Error, Result};

use crate::schema::{ProviderSchema, Schema};

/// Its resources, and then its data sources.
pub fn all(schema: &ProviderSchema) -> impl Iterator<Item = (String, &Schema)> {
    let resources = schema.resources.iter().map(|(name, it)| (name.clone(), it));
    resources.chain(schema.data_sources.iter().map(|(name, it)| (format!("data.{name}"), it)))
}

pub fn names(schema: &ProviderSchema) -> BTreeSet<String> {
    all(schema).map(|(name, _)| name).collect()
}

/// The `typed` names as `known` has them. An error begins with `lacks`, and has them all.
pub fn select(
    typed: &[String],
    known: &BTreeSet<String>,
    lacks: &str,
    help: &str,
) -> Result<BTreeSet<String>> {
    let mut selected = BTreeSet::new();
    let (mut unknown, mut near) = (Vec::new(), Vec::new());
    let names = typed.iter().flat_map(|names| names.split(',')).map(str::trim);
    for name in names.filter(|name| !name.is_empty()) {
        match known.iter().find(|each| each.eq_ignore_ascii_case(name)) {
            Some(name) => drop(selected.insert(name.clone())),
            None => {
                unknown.push(format!("{name:?}"));
                near.extend(nearest(name, known).map(|name| format!("`{name}`")));
            }
        }
    }
    if unknown.is_empty() {
        return Ok(selected);
    }
    let error = Error::new(format!("{lacks} {}", unknown.join(" or ")));
    if near.is_empty() {
        return Err(error.help(help));
    }
    Err(error.help(format!("did you mean {}?", near.join(" and "))))
}

/// The likeliest slips are a missing `data.` or provider's prefix, and Rust's name for the type.
fn nearest<'a>(typed: &str, known: &'a BTreeSet<String>) -> Option<&'a str> {
    let letters = |name: &str| name.to_lowercase().replace(['_', '.', '-'], "");
    let wanted = letters(typed);
    let is_meant = |name: &&String| {
        let bare = name.strip_prefix("data.").unwrap_or(name);
        let unprefixed = bare.split_once('_').map_or(bare, |(_, rest)| rest);
        [name, bare, unprefixed].into_iter().any(|form| letters(form) == wanted)
    };
    let meant = known.iter().filter(is_meant).min_by_key(|name| name.len());
    meant.map(String::as_str).or_else(|| closest(typed, known.iter().map(String::as_str)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_gets_the_type_that_was_meant() {
        let known = ["aws_sqs_queue", "data.aws_sqs_queue", "data.aws_region"].map(String::from);
        let select = |typed: &str| select(&[typed.into()], &known.clone().into(), "no", "search");
        assert_eq!(select("AWS_SQS_queue, data.aws_region").unwrap().len(), 2);
        for (typed, help) in [
            ("aws_sqs_qeue", "did you mean `aws_sqs_queue`?"),
            ("sqs_queue", "did you mean `aws_sqs_queue`?"),
            ("DataAwsSqsQueue", "did you mean `data.aws_sqs_queue`?"),
            ("aws_region", "did you mean `data.aws_region`?"),
            ("teapot", "search"),
        ] {
            assert_eq!(select(typed).unwrap_err().next_step(), Some(help));
        }
    }
}

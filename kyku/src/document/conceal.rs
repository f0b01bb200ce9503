//! Hiding what a document holds under sensitive names. Once it is text, the engine sees no names.

use super::Document;
use crate::Value;
use crate::sensitive::{BESIDE_PLAIN_KEY, is_public_key, is_sensitive_name, simplified};
use crate::value::expr::Expr;

/// These name a column or a label, and unlock nothing.
const SCHEMA_KEYS: [&str; 5] = ["hashkey", "rangekey", "partitionkey", "sortkey", "topologykey"];

pub(super) fn by_name(document: &mut Document) {
    visit(document, false);
}

fn visit(document: &mut Document, is_named: bool) {
    match document {
        Document::Leaf(value) => {
            if let Some(inner) = marked_plain(value) {
                // The mark has done its work, and would keep known text from being known at once.
                *value = inner.clone();
            } else if is_named && can_be_secret(value) {
                *value = value.clone().secret();
            }
        }
        Document::List(items) => items.iter_mut().for_each(|item| visit(item, is_named)),
        Document::Object(entries) => {
            let flags: Vec<bool> =
                entries.iter().map(|entry| is_named || is_sensitive(entry, entries)).collect();
            let is_statement = beside(entries, "Effect").next().is_some();
            for ((key, value), is_named) in entries.iter_mut().zip(flags) {
                // A condition's keys, such as `aws:TagKey`, say what a request is tested for.
                let is_condition = is_statement && key.as_str() == Some("Condition");
                if is_named || !is_condition {
                    visit(value, is_named);
                }
            }
        }
    }
}

fn marked_plain(value: &Value) -> Option<&Value> {
    let Value::Deferred(deferred) = value else { return None };
    match deferred.expr() {
        Expr::Plain(inner) => Some(inner),
        _ => None,
    }
}

fn can_be_secret(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(_)) && !value.as_str().is_some_and(is_public_key)
}

fn is_sensitive((key, value): &(Value, Document), entries: &[(Value, Document)]) -> bool {
    let Some(name) = key.as_str() else { return false };
    if name.eq_ignore_ascii_case("key") {
        // An object here is the key of a table's item.
        return !matches!(value, Document::Object(_))
            && !BESIDE_PLAIN_KEY.iter().any(|other| beside(entries, other).next().is_some());
    }
    if name.eq_ignore_ascii_case("value") {
        return beside(entries, "name").chain(beside(entries, "key")).any(|label| match label {
            Document::Leaf(label) => label.as_str().is_some_and(is_secrets_name),
            _ => false,
        });
    }
    is_secrets_name(name)
}

fn is_secrets_name(name: &str) -> bool {
    is_sensitive_name(name) && !SCHEMA_KEYS.iter().any(|key| simplified(name).ends_with(key))
}

/// The values of the entries that have this name, in any case.
fn beside<'a>(
    entries: &'a [(Value, Document)],
    name: &'a str,
) -> impl Iterator<Item = &'a Document> {
    let has_name = move |key: &Value| key.as_str().is_some_and(|it| it.eq_ignore_ascii_case(name));
    entries.iter().filter(move |(key, _)| has_name(key)).map(|(_, value)| value)
}

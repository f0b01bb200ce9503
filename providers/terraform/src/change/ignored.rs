//! `ignore_changes`: at each place that a pattern names, the prior value stands.
//!
//! A pattern is dotted. `*` is any one key or position, and `**` any number of them.

use std::collections::BTreeSet;

use crate::schema::{Block, Field};
use crate::value::{Layout, Value};

/// Gives the config the prior values, but for those that no config may hold.
pub fn ignore_in_config(block: &Block, prior: &Value, config: &mut Value, patterns: &[String]) {
    if patterns.is_empty() || prior.is_null() {
        return;
    }
    let mut prior = prior.clone();
    prior.clear_fields(block.into(), Field::is_set_by_provider_only);
    ignore_in_plan(block, &prior, config, patterns);
}

/// Gives a plan the prior values. A provider of the legacy type system may plan another value than
/// the config's, such as its hash, and so undo what was ignored there.
pub fn ignore_in_plan(block: &Block, prior: &Value, planned: &mut Value, patterns: &[String]) {
    if prior.is_null() {
        return;
    }
    for pattern in patterns.iter().filter(|pattern| !pattern.is_empty()) {
        restore(block.into(), prior, planned, pattern);
    }
}

fn restore(layout: Layout<'_>, prior: &Value, target: &mut Value, pattern: &str) {
    if matches!(pattern, "" | "*" | "**") {
        target.clone_from(prior);
        return;
    }
    if prior == target {
        return;
    }
    if let Some(rest) = pattern.strip_prefix("**.") {
        restore(layout, prior, target, rest);
    }
    match target {
        Value::Dynamic(_, inner) => {
            let prior_inner = match prior {
                Value::Dynamic(_, inner) => inner,
                other => other,
            };
            let mut restored = (**inner).clone();
            restore(Layout::Dynamic, prior_inner, &mut restored, pattern);
            // Its type is part of a dynamic value, and must follow what it now holds.
            if restored == *prior_inner && matches!(prior, Value::Dynamic(..)) {
                target.clone_from(prior);
            } else if restored != **inner {
                *target = Value::inferred(restored);
            }
        }
        Value::List(items) => restore_items(layout, prior, items, pattern),
        // Elements of a set have no position by which to pair them, unless there is just one.
        Value::Set(items) if items.len() == 1 && prior.item(1).is_null() => {
            restore_items(layout, prior, items, pattern);
        }
        Value::Map(_) => restore_entries(layout, prior, target, pattern),
        // A key that others manage is kept even where the config has no such map at all.
        Value::Null if matches!(layout, Layout::Map(_) | Layout::Dynamic) => {
            let mut map = Value::Map(Default::default());
            restore_entries(layout, prior, &mut map, pattern);
            if matches!(&map, Value::Map(entries) if !entries.is_empty()) {
                *target = map;
            }
        }
        _ => {}
    }
}

/// A list is never grown or shrunk.
fn restore_items(layout: Layout<'_>, prior: &Value, items: &mut [Value], pattern: &str) {
    for (index, item) in items.iter_mut().enumerate() {
        if let Some(rest) = after(pattern, &index.to_string())
            && let Some(inner) = layout.item(index)
            && !prior.item(index).is_null()
        {
            restore(inner, prior.item(index), item, rest);
        }
    }
}

fn restore_entries(layout: Layout<'_>, prior: &Value, target: &mut Value, pattern: &str) {
    let Value::Map(entries) = target else {
        return;
    };
    let mut keys: BTreeSet<String> = entries.keys().cloned().collect();
    match prior {
        Value::Map(prior) => keys.extend(prior.keys().cloned()),
        // A map that was null had no keys. An object that was null has nothing to give.
        _ if matches!(layout, Layout::Object(_)) => return,
        _ => {}
    }
    for key in keys {
        let (Some(rest), Some(inner)) = (after(pattern, &key), layout.get(&key)) else {
            continue;
        };
        let mut entry = entries.remove(&key).unwrap_or_default();
        restore(inner, prior.get(&key), &mut entry, rest);
        if layout.field(&key).is_some_and(Field::is_list_of_one) {
            restore(inner, prior.get(&key), &mut entry, &format!("0.{rest}"));
        }
        if !entry.is_null() {
            entries.insert(key, entry);
        }
    }
}

/// What is left of a pattern past this key, if it leads there. A key may have dots in it.
fn after<'a>(pattern: &'a str, key: &str) -> Option<&'a str> {
    match pattern.split_once('.') {
        Some(("**", _)) => Some(pattern),
        Some(("*", rest)) => Some(rest),
        _ if pattern == key => Some(""),
        _ => pattern.strip_prefix(key)?.strip_prefix('.'),
    }
}

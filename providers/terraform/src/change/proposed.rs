//! The proposed new state: the config, with what the provider chose last time where it is silent.

use std::collections::BTreeMap;

use crate::schema::{Block, Content, Field};
use crate::value::{Layout, Value};

/// Without this, a provider would plan every computed attribute anew each time.
pub fn propose(block: &Block, prior: &Value, config: &Value) -> Value {
    if !matches!(config, Value::Map(_)) {
        return config.clone();
    }
    let mut proposed = BTreeMap::new();
    for (name, field) in &block.fields {
        let value = propose_field(field, prior.get(name), config.get(name));
        if !value.is_null() {
            proposed.insert(name.clone(), value);
        }
    }
    Value::Map(proposed)
}

fn propose_field(field: &Field, prior: &Value, config: &Value) -> Value {
    let layout = Layout::from(field);
    if field.is_write_only {
        return Value::Null;
    }
    if field.is_computed && config.is_null() {
        // A part that the provider cannot have chosen was in the config, and has been removed.
        let was_removed = field.is_optional && has_configured_part(layout, prior);
        return if was_removed { Value::Null } else { prior.clone() };
    }
    let Some(block) = layout.block() else {
        return config.clone();
    };
    match (layout, config) {
        (Layout::Object(_), _) => propose(block, prior, config),
        (_, Value::List(items)) => {
            let each = items.iter().enumerate();
            Value::List(each.map(|(index, item)| propose(block, prior.item(index), item)).collect())
        }
        (_, Value::Map(entries)) => {
            let each = entries.iter();
            Value::Map(
                each.map(|(key, entry)| (key.clone(), propose(block, prior.get(key), entry)))
                    .collect(),
            )
        }
        (_, Value::Set(items)) => propose_set(block, prior, items),
        _ => config.clone(),
    }
}

/// A set has no keys, so each element takes the first unused prior one that it could have made.
fn propose_set(block: &Block, prior: &Value, items: &[Value]) -> Value {
    let mut unused: Vec<&Value> = match prior {
        Value::Set(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    let mut proposed = Vec::with_capacity(items.len());
    for item in items {
        let paired = unused.iter().position(|prior| could_come_from(block.into(), prior, item));
        let prior = paired.map_or(&Value::Null, |position| unused.remove(position));
        proposed.push(propose(block, prior, item));
    }
    Value::set(proposed)
}

/// Whether `prior`, which is made of blocks, is `config` with only computed values added.
fn could_come_from(layout: Layout<'_>, prior: &Value, config: &Value) -> bool {
    let Some(block) = layout.block().filter(|_| prior != config) else {
        return prior == config;
    };
    let element = Layout::from(block);
    match (layout, prior) {
        // The elements of an inner set cannot be paired in their turn.
        (Layout::Set(_), _) => false,
        (Layout::Object(_), Value::Map(_)) => {
            !config.is_null()
                && block.fields.iter().all(|(name, field)| {
                    field_could_come_from(field, prior.get(name), config.get(name))
                })
        }
        (_, Value::List(items)) => {
            let mut each = items.iter().enumerate();
            each.all(|(index, item)| could_come_from(element, item, config.item(index)))
        }
        (_, Value::Map(entries)) => {
            entries.iter().all(|(key, entry)| could_come_from(element, entry, config.get(key)))
        }
        // Nothing was there, so nothing in it contradicts the config.
        _ => true,
    }
}

fn field_could_come_from(field: &Field, prior: &Value, config: &Value) -> bool {
    let layout = Layout::from(field);
    if !matches!(field.content, Content::Typed(_)) {
        return could_come_from(layout, prior, config);
    }
    let is_providers_choice = field.is_computed && config.is_null();
    prior == config || (is_providers_choice && !matches!(layout, Layout::Set(_)))
}

/// Whether a nested attribute holds a value that is not computed.
fn has_configured_part(layout: Layout<'_>, value: &Value) -> bool {
    let Some(block) = layout.block() else {
        return false;
    };
    match (layout, value) {
        (Layout::Object(_), _) => block.fields.iter().any(|(name, field)| {
            let part = value.get(name);
            !part.is_null() && (!field.is_computed || has_configured_part(field.into(), part))
        }),
        (_, Value::List(items) | Value::Set(items)) => {
            items.iter().any(|item| has_configured_part(block.into(), item))
        }
        (_, Value::Map(entries)) => {
            entries.values().any(|entry| has_configured_part(block.into(), entry))
        }
        _ => false,
    }
}

//! Whether a new plan is the one that was saved.

use std::collections::BTreeSet;

use kyku::{Error, Json, Result};

use super::{Digests, SavedField, SavedOutput, SavedPlan, SavedStep};
use crate::crypto::mask::mask;
use crate::plan::Action;

/// The most differences that a refusal lists.
const LISTED: usize = 10;

impl SavedPlan {
    /// Refuses a plan, made `now`, that is not this one.
    pub fn check(&self, now: &Self) -> Result<()> {
        if self.stack != now.stack || self.sandbox != now.sandbox {
            return Err(Error::new("the plan file is for another stack or environment")
                .help("run `plan --out` again, here"));
        }
        let mut differences = Vec::new();
        for address in self.steps.keys().chain(now.steps.keys()).collect::<BTreeSet<_>>() {
            if let Some(what) = step_difference(self.steps.get(address), now.steps.get(address)) {
                differences.push(format!("{address}: {what}"));
            }
        }
        for name in self.outputs.keys().chain(now.outputs.keys()).collect::<BTreeSet<_>>() {
            if !is_same_output(self.outputs.get(name), now.outputs.get(name)) {
                differences.push(format!("the output {name:?} differs"));
            }
        }
        for (key, recipes) in &now.providers {
            if self.providers.get(key).is_some_and(|saved| saved != recipes) {
                differences.push(format!("the settings of the provider `{key}` differ"));
            }
        }
        if let Some(name) = differing(&self.stored_secrets, &now.stored_secrets) {
            differences.push(format!("the stored secret `{name}` differs"));
        }
        // A secret that only one of the two runs could read cannot be compared.
        for (place, digest) in &self.secrets {
            if now.secrets.get(place).is_some_and(|now| now != digest) {
                differences.push(format!("{place} differs"));
            }
        }
        if differences.is_empty() {
            return Ok(());
        }
        differences.truncate(LISTED);
        Err(Error::new(format!(
            "the plan has changed since it was saved: {}",
            differences.join("; ")
        ))
        .help("run `plan --out` again, and review it"))
    }
}

fn step_difference(saved: Option<&SavedStep>, now: Option<&SavedStep>) -> Option<String> {
    let Some(saved) = saved else {
        return Some(format!("now needs {}", with_article(now?.action)));
    };
    let Some(now) = now else { return Some(format!("no longer needs its {}", saved.action)) };
    if saved.action != now.action {
        let [was, is] = [saved.action, now.action].map(with_article);
        return Some(format!("was {was}, and is now {is}"));
    }
    if (&saved.provider, &saved.kind) != (&now.provider, &now.kind) {
        return Some(format!("it is a {} on `{}` by now", now.kind, now.provider));
    }
    if saved.provider_id != now.provider_id {
        return Some("it is another object by now".to_owned());
    }
    let options = [
        ("create_before_destroy", saved.creates_first == now.creates_first),
        ("protect", saved.protect == now.protect),
        ("retain", saved.retain == now.retain && saved.forgets == now.forgets),
    ];
    let name = unmatched(&saved.fields, &now.fields)
        .or(unmatched(&now.fields, &saved.fields))
        .or(differing(&saved.recipes, &now.recipes))
        .or(options.iter().find(|(_, is_same)| !is_same).map(|(name, _)| *name));
    match name {
        Some(name) => Some(format!("`{name}` differs")),
        None => (saved.request != now.request).then(|| "its request differs".to_owned()),
    }
}

fn with_article(action: Action) -> String {
    let article = if action == Action::Update { "an" } else { "a" };
    format!("{article} {action}")
}

fn is_same_output(saved: Option<&SavedOutput>, now: Option<&SavedOutput>) -> bool {
    saved.zip(now).is_some_and(|(saved, now)| {
        saved.action == now.action && is_alike(&saved.new, &now.new) && saved.recipes == now.recipes
    })
}

/// The path of a field that `others` do not have.
fn unmatched<'a>(fields: &'a [SavedField], others: &[SavedField]) -> Option<&'a str> {
    let is_matched = |field: &SavedField| {
        others.iter().any(|other| {
            other.path == field.path
                && is_alike(&other.old, &field.old)
                && is_alike(&other.new, &field.new)
        })
    };
    fields.iter().find(|field| !is_matched(field)).map(|field| field.path.as_str())
}

fn differing<'a>(a: &'a Digests, b: &'a Digests) -> Option<&'a str> {
    a.keys().chain(b.keys()).find(|path| a.get(*path) != b.get(*path)).map(String::as_str)
}

/// Whether two shown values are one. This run may know more secrets, and so have masked more.
fn is_alike(a: &Json, b: &Json) -> bool {
    match (a, b) {
        _ if a == b => true,
        (Json::String(a), Json::String(b)) => mask(a) == *b || *a == mask(b),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_alike(a, b)))
        }
        _ => false,
    }
}

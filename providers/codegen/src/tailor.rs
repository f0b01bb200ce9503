//! Applies `owned.toml` to the requests.

use std::collections::BTreeMap;

use crate::Result;
use crate::ledger::{Ledger, Source};
use crate::manifest::{Addition, Entry, Manifest, steps};
use crate::model::{Kind, Object, Objects, Type};

/// A resource's native keys.
pub struct Resource<'a> {
    pub name: &'a str,
    pub entry: &'a Entry,
    pub main: Request<'a>,
    pub parts: BTreeMap<&'a str, Request<'a>>,
}

/// The keys of one cloud object.
pub struct Request<'a> {
    pub typing: Typing<'a>,
    pub keys: Object,
}

pub enum Typing<'a> {
    /// By this operation or schema.
    Typed(&'a str),
    /// For this reason.
    Untyped(&'a str),
}

pub fn resources<'a>(manifest: &'a Manifest, ledger: &mut Ledger<'_>) -> Result<Vec<Resource<'a>>> {
    let mut resources = Vec::new();
    for (name, entry) in &manifest.resource {
        let spec = entry.spec.as_deref().or(manifest.spec.as_deref());
        let main = request(entry, spec, ledger).map_err(|error| format!("{name}: {error}"))?;
        let mut parts = BTreeMap::new();
        for (slot, part) in &entry.parts {
            if !part.parts.is_empty() || part.feature.is_some() || part.rust_type.is_some() {
                return Err(format!(
                    "{name}.parts.{slot} cannot have `parts`, `feature` or `type`"
                ));
            }
            let part = request(part, part.spec.as_deref().or(spec), ledger)
                .map_err(|error| format!("{name}.parts.{slot}: {error}"))?;
            parts.insert(slot.as_str(), part);
        }
        resources.push(Resource { name, entry, main, parts });
    }
    Ok(resources)
}

fn request<'a>(
    entry: &'a Entry,
    spec: Option<&str>,
    ledger: &mut Ledger<'_>,
) -> Result<Request<'a>> {
    let (typing, mut whole) = match (&entry.request, &entry.untyped) {
        (Some(request), None) => {
            let spec = spec.ok_or("`spec` is missing")?;
            let source =
                Source { spec, request, branch: entry.branch.as_deref(), root: &entry.root };
            (Typing::Typed(request), ledger.request(&source)?)
        }
        (None, Some(reason)) => (Typing::Untyped(reason), Type::default()),
        _ => return Err("give exactly one of `request` and `untyped`".to_owned()),
    };
    for addition in &entry.add {
        add(&mut whole, addition, spec, ledger)?;
    }
    let objects = ledger.objects();
    amend(&mut whole, entry, objects)?;
    let keys = own_copy(&mut whole, objects).ok_or("the request is not an object")?.clone();
    Ok(Request { typing, keys })
}

fn add(
    whole: &mut Type,
    addition: &Addition,
    spec: Option<&str>,
    ledger: &mut Ledger<'_>,
) -> Result<()> {
    let Addition { request, root, at, .. } = addition;
    let spec = addition.spec.as_deref().or(spec).ok_or("`spec` is missing")?;
    let mut other =
        ledger.request(&Source { spec, request, branch: addition.branch.as_deref(), root })?;
    let objects = ledger.objects();
    let other = own_copy(&mut other, objects).ok_or(format!("`{request}` is not an object"))?;
    for key in &addition.keys {
        let field = other.fields.get(key).ok_or(format!("`{request}` has no `{key}` to add"))?;
        insert(whole, &[steps(at), vec![key]].concat(), field, objects)
            .ok_or(format!("cannot add `{key}` at `{at}`"))?;
    }
    Ok(())
}

fn amend(whole: &mut Type, entry: &Entry, objects: &Objects) -> Result<()> {
    for (path, own) in &entry.own {
        insert(whole, &steps(path), &own.to_type()?, objects)
            .ok_or(format!("cannot put `{path}` in the request"))?;
    }
    for (path, refused) in &entry.refuse {
        let narrow = |object: &mut Object, key: &str| narrow(object.fields.get_mut(key)?, refused);
        edit(whole, &steps(path), Missing::Fails, objects, &narrow)
            .ok_or(format!("`{path}` in `refuse` is not an enum with the values {refused:?}"))?;
    }
    for path in entry.drop.iter().chain(&entry.read_only) {
        let omit = |object: &mut Object, key: &str| {
            let known = object.fields.remove(key).is_some() || object.omitted.contains(key);
            object.omitted.insert(key.to_owned());
            known.then_some(())
        };
        edit(whole, &steps(path), Missing::Fails, objects, &omit)
            .ok_or(format!("the request has no `{path}` to leave out"))?;
    }
    // Inner paths go first, while their parents can still be entered.
    for (path, owner) in entry.owned.iter().rev() {
        let own = |object: &mut Object, key: &str| {
            let before = object.fields.insert(key.to_owned(), Kind::Owned(owner.clone()).into());
            (before.is_some() || object.omitted.contains(key) || object.others.is_some())
                .then_some(())
        };
        edit(whole, &steps(path), Missing::Fails, objects, &own).ok_or(format!(
            "the request has no `{path}` to own; if the description lacks it, list it in `own` too"
        ))?;
    }
    Ok(())
}

fn narrow(field: &mut Type, refused: &[String]) -> Option<()> {
    match &mut field.kind {
        Kind::Choice(values) => refused.iter().all(|value| values.remove(value)).then_some(()),
        Kind::List(item) => narrow(item, refused),
        _ => None,
    }
}

fn insert(whole: &mut Type, path: &[&str], field: &Type, objects: &Objects) -> Option<()> {
    edit(whole, path, Missing::IsMade, objects, &|object, key| {
        object.fields.insert(key.to_owned(), field.clone());
        Some(())
    })
}

/// What happens when an object on the way to a key is not there.
#[derive(Clone, Copy, PartialEq)]
enum Missing {
    Fails,
    IsMade,
}

/// Calls `change` with the path's last key, and the object that holds it.
fn edit(
    outer: &mut Type,
    path: &[&str],
    missing: Missing,
    objects: &Objects,
    change: &dyn Fn(&mut Object, &str) -> Option<()>,
) -> Option<()> {
    let (&step, rest) = path.split_first()?;
    let descend = |inner: &mut Type| edit(inner, rest, missing, objects, change);
    if let (Kind::Any, "*" | "0") = (&outer.kind, step) {
        outer.kind = Kind::List(Box::default());
    }
    if let (Kind::List(item), "0") = (&outer.kind, step) {
        outer.kind = Kind::HeadedList(item.clone(), item.clone());
    }
    match (&mut outer.kind, step) {
        (Kind::List(inner) | Kind::Map(inner), "*") | (Kind::HeadedList(inner, _), "0") => {
            return descend(inner);
        }
        (Kind::HeadedList(first, item), "*") => return descend(first).and(descend(item)),
        _ => {}
    }
    let object = own_copy(outer, objects)?;
    if rest.is_empty() {
        return change(object, step);
    }
    if !object.fields.contains_key(step) {
        let made = (missing == Missing::IsMade).then(|| Kind::Tailored(Box::default()).into());
        object.fields.insert(step.to_owned(), object.others.clone().or(made)?);
    }
    descend(object.fields.get_mut(step)?)
}

/// The object or map, copied so that a change reaches this request alone.
fn own_copy<'t>(outer: &'t mut Type, objects: &Objects) -> Option<&'t mut Object> {
    let open = |value: Type| Object { others: Some(value), ..Object::default() };
    let copy = match &outer.kind {
        Kind::Named(name) => Some(objects.get(name)?.clone()),
        Kind::Map(value) => Some(open((**value).clone())),
        Kind::Any => Some(open(Type::default())),
        _ => None,
    };
    if let Some(copy) = copy {
        outer.kind = Kind::Tailored(copy.into());
    }
    match &mut outer.kind {
        Kind::Tailored(object) => Some(object),
        _ => None,
    }
}

//! Requests as the descriptions have them now, together with every key that they had before.
//!
//! It records the descriptions alone, so that editing `owned.toml` never deprecates a key.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::manifest::steps;
use crate::model::{Kind, Objects, Type};
use crate::{Result, Specs, read};

pub const FILE: &str = "keys.json";

/// Starts the name of an object that only a dropped key reaches.
const DROPPED: &str = "dropped/";

/// Where a request is described.
pub struct Source<'a> {
    pub spec: &'a str,
    pub request: &'a str,
    pub branch: Option<&'a str>,
    pub root: &'a str,
}

#[derive(Default, Deserialize)]
struct Record {
    requests: BTreeMap<String, Type>,
    objects: Objects,
}

pub struct Ledger<'a> {
    specs: &'a Specs,
    before: Record,
    now: Record,
    /// The pairs of objects, old and new, that are reconciled already.
    reconciled: BTreeSet<(String, String)>,
}

impl<'a> Ledger<'a> {
    pub fn open(specs: &'a Specs, path: &Path) -> Result<Self> {
        let before = match std::fs::read(path) {
            Ok(bytes) => serde_json::from_slice(&bytes)
                .map_err(|error| format!("{}: {error}; restore it from git", path.display()))?,
            Err(error) if error.kind() == ErrorKind::NotFound => Record::default(),
            Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
        };
        Ok(Self { specs, before, now: Record::default(), reconciled: BTreeSet::new() })
    }

    pub fn objects(&self) -> &Objects {
        &self.now.objects
    }

    /// The type of a request, or of the part of it that `root` names.
    pub fn request(&mut self, source: &Source<'_>) -> Result<Type> {
        let Source { spec, request, branch, root } = *source;
        let whole = read::request(&*self.specs.json(spec)?, request, branch, &mut self.now.objects)
            .map_err(|error| format!("{spec}: {error}"))?;
        let mut found = steps(root)
            .into_iter()
            .try_fold(&whole, |outer, step| match &outer.kind {
                Kind::Named(name) => self.now.objects.get(name)?.fields.get(step),
                Kind::List(item) | Kind::Map(item) if matches!(step, "*" | "0") => Some(&**item),
                _ => None,
            })
            .ok_or_else(|| format!("`{request}` has no `{root}`"))?
            .clone();
        let key = [spec, request, branch.unwrap_or(""), root].join(" ").trim_end().to_owned();
        if let Some(old) = self.before.requests.get(&key).cloned() {
            self.reconcile(&old, &mut found);
        }
        self.now.requests.insert(key, found.clone());
        Ok(found)
    }

    /// Gives `new` the keys and enum values that only `old` has.
    fn reconcile(&mut self, old: &Type, new: &mut Type) {
        match (&old.kind, &mut new.kind) {
            (Kind::Choice(old), Kind::Choice(new)) => new.extend(old.iter().cloned()),
            (Kind::List(old), Kind::List(new)) | (Kind::Map(old), Kind::Map(new)) => {
                self.reconcile(old, new);
            }
            (Kind::Named(old), Kind::Named(new)) => self.reconcile_objects(old, new),
            _ => {}
        }
    }

    fn reconcile_objects(&mut self, old: &str, new: &str) {
        if !self.reconciled.insert((old.to_owned(), new.to_owned())) {
            return;
        }
        let before = self.before.objects.get(old).cloned().unwrap_or_default();
        for (key, mut old) in before.fields {
            let current = self.now.objects.get(new).and_then(|object| object.fields.get(&key));
            let field = match current.cloned() {
                Some(mut field) => {
                    self.reconcile(&old, &mut field);
                    field
                }
                None => {
                    self.restore(&mut old);
                    Type { dropped: true, ..old }
                }
            };
            self.now.objects.entry(new.to_owned()).or_default().fields.insert(key, field);
        }
    }

    /// Brings back the objects of a dropped key, under names that no description can claim.
    fn restore(&mut self, old: &mut Type) {
        match &mut old.kind {
            Kind::List(inner) | Kind::Map(inner) => self.restore(inner),
            Kind::Named(name) => {
                let mut object = self.before.objects.get(name).cloned().unwrap_or_default();
                *name = format!("{DROPPED}{}", name.trim_start_matches(DROPPED));
                if read::claim(&mut self.now.objects, name) {
                    object.fields.values_mut().for_each(|field| self.restore(field));
                    self.now.objects.insert(name.clone(), object);
                }
            }
            _ => {}
        }
    }

    /// The file's text: what the requests reach, one object to a line.
    pub fn to_text(&self) -> Result<String> {
        let mut reached = BTreeMap::new();
        let mut queue: Vec<_> = self.now.requests.values().filter_map(Type::named).collect();
        while let Some(name) = queue.pop() {
            if let Some(object) = self.now.objects.get(name)
                && reached.insert(name, object).is_none()
            {
                queue.extend(object.fields.values().filter_map(Type::named));
            }
        }
        let (requests, objects) = (lines(&self.now.requests)?, lines(&reached)?);
        Ok(format!("{{\"requests\":{{\n{requests}\n}},\"objects\":{{\n{objects}\n}}}}\n"))
    }
}

fn lines(entries: &BTreeMap<impl Serialize, impl Serialize>) -> Result<String> {
    let lines: serde_json::Result<Vec<_>> = entries
        .iter()
        .map(|(key, value)| {
            Ok(format!("{}:{}", serde_json::to_string(key)?, serde_json::to_string(value)?))
        })
        .collect();
    Ok(lines.map_err(|error| error.to_string())?.join(",\n"))
}

//! The objects of one account.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::controls::ClusterAccess;
use super::jobs::Jobs;
use super::json::{Id, Json};

/// Everything a handler can read or change.
pub(super) struct World {
    pub origin: String,
    pub jobs: Jobs,
    /// The largest page that a list returns, whatever was asked for.
    pub page_limit: Option<usize>,
    /// How long objects made from now on are missing from lists.
    pub list_lag: Duration,
    /// For how many requests, and how long at most, objects made from now on are not seen at all.
    pub unseen_for: (u32, Duration),
    pub lists_are_empty: bool,
    pub cluster_access: Option<ClusterAccess>,
    /// Whether the token lacks the scopes that a client can do without.
    pub narrow_scopes: bool,
    /// Whether a deleted database goes on holding its private connection.
    pub database_remains: bool,
    /// What the current request has changed so far.
    pub undo: Undo,
    collections: BTreeMap<String, BTreeMap<String, Object>>,
    serial: u64,
    random: fastrand::Rng,
}

#[derive(Clone)]
struct Object {
    json: Value,
    /// What the cloud knows of the object, but does not show in it.
    notes: Value,
    /// Whether a client made it, and so it counts in the inventory.
    counted: bool,
    serial: u64,
    listed_from: Instant,
    unseen_requests: Cell<u32>,
    seen_from: Instant,
}

impl Object {
    /// Asking counts as a request.
    fn is_unseen(&self) -> bool {
        let left = self.unseen_requests.get();
        self.unseen_requests.set(left.saturating_sub(1));
        left > 0 && Instant::now() < self.seen_from
    }
}

/// Objects as they were before a change, oldest first.
#[derive(Default)]
pub(super) struct Undo(Vec<(String, String, Option<Object>)>);

impl World {
    pub fn new(origin: String) -> Self {
        Self {
            origin,
            jobs: Jobs::default(),
            page_limit: None,
            list_lag: Duration::ZERO,
            unseen_for: (0, Duration::ZERO),
            lists_are_empty: false,
            cluster_access: None,
            narrow_scopes: false,
            database_remains: false,
            undo: Undo::default(),
            collections: BTreeMap::new(),
            // Beyond 32 bits, so that a client which truncates ids is caught.
            serial: 5_000_000_000,
            random: fastrand::Rng::with_seed(1),
        }
    }

    /// A number that no other object has.
    pub fn next_id(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub fn next_uuid(&mut self) -> String {
        let serial = self.next_id();
        format!("{:08x}-0000-4000-8000-{serial:012x}", self.random.u32(..))
    }

    /// Random letters and digits, the same in every run.
    pub fn random_text(&mut self, length: usize) -> String {
        (0..length).map(|_| self.random.alphanumeric()).collect()
    }

    /// Adds an object that a client asked for.
    pub fn insert(&mut self, collection: &str, id: impl Id, json: Value) {
        self.remember(collection, &id.key());
        self.store(collection, id.key(), json, true);
    }

    /// Adds an object that the cloud makes by itself, which the inventory leaves out.
    pub fn provide(&mut self, collection: &str, id: impl Id, json: Value) {
        self.remember(collection, &id.key());
        self.store(collection, id.key(), json, false);
    }

    /// Adds the record of an operation, which outlives the undoing of what the operation did.
    pub fn record(&mut self, collection: &str, id: impl Id, json: Value) {
        self.store(collection, id.key(), json, false);
    }

    pub fn get(&self, collection: &str, id: impl Id) -> Option<&Value> {
        self.object(collection, &id.key()).map(|object| &object.json)
    }

    /// Changes an object, if it still exists.
    pub fn edit<T>(
        &mut self,
        collection: &str,
        id: impl Id,
        change: impl FnOnce(&mut Value) -> T,
    ) -> Option<T> {
        self.object_mut(collection, &id.key()).map(|object| change(&mut object.json))
    }

    /// Changes every object for which `chosen` holds.
    pub fn edit_where(
        &mut self,
        collection: &str,
        chosen: impl Fn(&Value) -> bool,
        change: impl Fn(&mut Value),
    ) {
        for id in self.ids_where(collection, chosen) {
            self.edit(collection, id, &change);
        }
    }

    /// Stores a changed copy of an object.
    pub fn save(&mut self, collection: &str, id: impl Id, json: &Value) {
        self.edit(collection, id, |stored| stored.clone_from(json));
    }

    /// Something that the cloud knows of an object but does not show in it; null if unset.
    pub fn note(&self, collection: &str, id: impl Id, name: &str) -> &Value {
        self.object(collection, &id.key()).map_or(&Value::Null, |object| &object.notes[name])
    }

    pub fn set_note(&mut self, collection: &str, id: impl Id, name: &str, value: Value) {
        if let Some(object) = self.object_mut(collection, &id.key()) {
            object.notes[name] = value;
        }
    }

    /// The collections and ids of the objects whose note of this name is a list that holds `item`.
    pub fn noting(&self, name: &str, item: &Value) -> Vec<(&str, &str)> {
        let mut found = Vec::new();
        for (collection, objects) in &self.collections {
            let chosen = objects.iter().filter(|(_, object)| object.notes[name].has(item));
            found.extend(chosen.map(|(id, _)| (collection.as_str(), id.as_str())));
        }
        found
    }

    /// Puts an object in the inventory, or takes it out.
    pub fn set_counted(&mut self, collection: &str, id: impl Id, counted: bool) {
        if let Some(object) = self.object_mut(collection, &id.key()) {
            object.counted = counted;
        }
    }

    /// Removes the objects whose ids are `<parent>/…`.
    pub fn remove_under(&mut self, collection: &str, parent: &str) {
        let prefix = format!("{parent}/");
        let ids = self.objects(collection).map(|(id, _)| id.clone());
        for id in ids.filter(|id| id.starts_with(&prefix)).collect::<Vec<_>>() {
            self.remove(collection, id);
        }
    }

    pub fn remove(&mut self, collection: &str, id: impl Id) -> Option<Value> {
        self.remember(collection, &id.key());
        self.collections.get_mut(collection)?.remove(&id.key()).map(|object| object.json)
    }

    pub fn remove_where(&mut self, collection: &str, chosen: impl Fn(&Value) -> bool) {
        for id in self.ids_where(collection, chosen) {
            self.remove(collection, id);
        }
    }

    /// Every object of a collection, in the order of their ids.
    pub fn all<'a>(&'a self, collection: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.objects(collection).map(|(_, object)| &object.json)
    }

    /// The first object whose `field` is `value`.
    pub fn find(&self, collection: &str, field: &str, value: &Value) -> Option<&Value> {
        self.all(collection).find(|object| object[field] == *value)
    }

    /// What a list call sees: ids and objects, oldest first, less those that are too new.
    pub fn listed(&self, collection: &str) -> Vec<(&str, &Value)> {
        let now = Instant::now();
        self.oldest_first(collection, |object| {
            !object.is_unseen() && object.listed_from <= now && !self.lists_are_empty
        })
    }

    /// The collection of an object that this path names, if the request is not to see it.
    pub fn unseen_in(&self, path: &str) -> Option<&str> {
        let path = format!("{}/", path.to_lowercase());
        let hides = |(id, object): (&String, &Object)| {
            object.unseen_requests.get() > 0
                && path.contains(&format!("/{}/", id.to_lowercase()))
                && object.is_unseen()
        };
        self.collections
            .iter()
            .find(|(_, objects)| objects.iter().any(hides))
            .map(|(name, _)| name.as_str())
    }

    /// The ids and objects that clients made, oldest first.
    pub fn counted(&self, collection: &str) -> Vec<(&str, &Value)> {
        self.oldest_first(collection, |object| object.counted)
    }

    pub fn collection_names(&self) -> impl Iterator<Item = &str> {
        self.collections.keys().map(String::as_str)
    }

    /// Takes everything that exists out of the inventory.
    pub fn count_none(&mut self) {
        self.each_object().for_each(|object| object.counted = false);
    }

    /// Lets lists show everything that exists.
    pub fn list_all(&mut self) {
        let now = Instant::now();
        self.each_object().for_each(|object| object.listed_from = now);
    }

    /// Lets every request see everything that exists.
    pub fn see_all(&mut self) {
        self.each_object().for_each(|object| object.unseen_requests.set(0));
    }

    /// The size of a page, given what the client asked for and the cloud's default and maximum.
    pub fn page_size(&self, asked: Option<usize>, default: usize, most: usize) -> usize {
        let most = self.page_limit.map_or(most, |limit| limit.min(most));
        asked.filter(|&size| size > 0).unwrap_or(default).min(most).max(1)
    }

    /// Puts objects back as they were.
    pub fn roll_back(&mut self, undo: Undo) {
        for (collection, id, before) in undo.0.into_iter().rev() {
            let objects = self.collections.entry(collection).or_default();
            match before {
                Some(object) => objects.insert(id, object),
                None => objects.remove(&id),
            };
        }
    }

    fn store(&mut self, collection: &str, id: String, json: Value, counted: bool) {
        let lag = if counted { self.list_lag } else { Duration::ZERO };
        let object = Object {
            json,
            notes: Value::Null,
            counted,
            serial: self.next_id(),
            listed_from: Instant::now() + lag,
            unseen_requests: Cell::new(if counted { self.unseen_for.0 } else { 0 }),
            seen_from: Instant::now() + self.unseen_for.1,
        };
        self.collections.entry(collection.to_owned()).or_default().insert(id, object);
    }

    fn remember(&mut self, collection: &str, id: &str) {
        let before = self.object(collection, id).cloned();
        self.undo.0.push((collection.to_owned(), id.to_owned(), before));
    }

    fn object(&self, collection: &str, id: &str) -> Option<&Object> {
        self.collections.get(collection)?.get(id)
    }

    fn object_mut(&mut self, collection: &str, id: &str) -> Option<&mut Object> {
        self.remember(collection, id);
        self.collections.get_mut(collection)?.get_mut(id)
    }

    fn objects<'a>(
        &'a self,
        collection: &str,
    ) -> impl Iterator<Item = (&'a String, &'a Object)> + use<'a> {
        self.collections.get(collection).into_iter().flatten()
    }

    fn each_object(&mut self) -> impl Iterator<Item = &mut Object> {
        self.collections.values_mut().flat_map(BTreeMap::values_mut)
    }

    fn ids_where(&self, collection: &str, chosen: impl Fn(&Value) -> bool) -> Vec<String> {
        let objects = self.objects(collection).filter(|(_, object)| chosen(&object.json));
        objects.map(|(id, _)| id.clone()).collect()
    }

    fn oldest_first(
        &self,
        collection: &str,
        chosen: impl Fn(&Object) -> bool,
    ) -> Vec<(&str, &Value)> {
        let mut objects: Vec<_> = self.objects(collection).filter(|(_, o)| chosen(o)).collect();
        objects.sort_by_key(|(_, object)| object.serial);
        objects.into_iter().map(|(id, object)| (id.as_str(), &object.json)).collect()
    }
}

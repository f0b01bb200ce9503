//! How a test sees what happened, and changes the cloud behind the client's back.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::Fake;
use super::cloud::Reply;
use super::fault::Fault;
use super::json::Id;

/// A request that the fake received.
#[derive(Clone, Debug)]
pub struct Request {
    /// The HTTP method, in capitals.
    pub method: String,
    /// The path, as it was sent.
    pub path: String,
    /// The decoded query.
    pub query: Vec<(String, String)>,
    /// The description's id for the operation; empty if there is no such operation.
    pub operation: String,
    /// The body: null if there was none, and a string if it was not JSON.
    pub body: Value,
    /// Whether the operation is one that changes something.
    pub mutating: bool,
    /// The fault that it was given.
    pub fault: Option<Fault>,
    /// The status of the reply, once one has been sent. A hook sees it just before.
    pub status: Option<u16>,
}

impl Request {
    /// Whether this asks for a page of a list other than the first.
    pub fn is_later_page(&self) -> bool {
        self.query.iter().any(|(name, value)| match name.as_str() {
            "page" => value != "1",
            "pageToken" => !value.is_empty(),
            _ => false,
        })
    }
}

/// A request or a reply that the description does not allow.
#[derive(Clone, Debug)]
pub struct Violation {
    /// Which rule was broken.
    pub kind: ViolationKind,
    /// The method and path of the request.
    pub request: String,
    /// What was wrong, and where.
    pub message: String,
}

/// The kinds of [`Violation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViolationKind {
    /// The description has no such path, or forbids a parameter or the body. The fake refuses it.
    Request,
    /// The body or the query has a key that the description lacks. The fake carries it out.
    UnknownKey,
    /// The fake's own reply does not fit the description.
    Reply,
    /// The description has the operation, but the fake lacks it or panicked in it.
    Unsupported,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}: {}", self.kind, self.request, self.message)
    }
}

/// Traffic.
impl Fake {
    /// Every request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().log.values().cloned().collect()
    }

    /// The mutating requests so far.
    pub fn mutations(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.mutating).collect()
    }

    /// The requests so far for one operation id.
    pub fn requests_to(&self, operation: &str) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.operation == operation).collect()
    }

    /// The most requests that were in progress at one time.
    pub fn peak_concurrency(&self) -> usize {
        self.state.lock().peak_concurrency
    }

    /// Forgets the requests so far. Violations are kept.
    pub fn clear_requests(&self) {
        let mut state = self.state.lock();
        state.log.clear();
        state.peak_concurrency = 0;
    }

    /// Every violation so far.
    pub fn violations(&self) -> Vec<Violation> {
        self.state.lock().violations.clone()
    }

    /// Returns the violations so far, and forgets them.
    pub fn take_violations(&self) -> Vec<Violation> {
        std::mem::take(&mut self.state.lock().violations)
    }

    /// Panics, listing them, if there has been any violation.
    #[track_caller]
    pub fn assert_valid(&self) {
        let found: Vec<_> = self.violations().iter().map(Violation::to_string).collect();
        assert!(found.is_empty(), "the API description was violated:\n{}", found.join("\n"));
    }
}

/// The inventory: the live objects that clients made. It leaves out what the account started with,
/// and what the cloud adds and removes by itself, such as a zone's SOA record.
impl Fake {
    /// Objects by id, for each collection that has any.
    pub fn inventory(&self) -> BTreeMap<String, BTreeMap<String, Value>> {
        let names = self.counts().into_keys();
        names.map(|name| (name.clone(), self.entries(&name).into_iter().collect())).collect()
    }

    /// The number of objects in each collection that has any.
    pub fn counts(&self) -> BTreeMap<String, usize> {
        let world = &mut self.state.lock().world;
        world.tick();
        let counts =
            world.collection_names().map(|name| (name.to_owned(), world.counted(name).len()));
        counts.filter(|(_, count)| *count > 0).collect()
    }

    /// The number of objects in one collection.
    pub fn count(&self, collection: &str) -> usize {
        self.counts().get(collection).copied().unwrap_or_default()
    }

    /// Whether nothing that a client made is left.
    pub fn is_empty(&self) -> bool {
        self.counts().is_empty()
    }

    /// The objects of one collection as the API shows them, oldest first.
    pub fn objects(&self, collection: &str) -> Vec<Value> {
        self.entries(collection).into_iter().map(|(_, object)| object).collect()
    }

    /// The ids of [`Fake::objects`], as [`Fake::edit`] and [`Fake::remove`] take them.
    pub fn ids(&self, collection: &str) -> Vec<String> {
        self.entries(collection).into_iter().map(|(id, _)| id).collect()
    }

    /// One object as the API shows it, whoever made it.
    pub fn object(&self, collection: &str, id: impl Id) -> Option<Value> {
        let state = &mut *self.state.lock();
        state.world.tick();
        let object = state.world.get(collection, id)?;
        Some(state.cloud.view(&state.world, collection, object))
    }

    /// Treats all that exists as what the account started with.
    pub fn mark_seeded(&self) {
        self.state.lock().world.count_none();
    }

    fn entries(&self, collection: &str) -> Vec<(String, Value)> {
        let state = &mut *self.state.lock();
        state.world.tick();
        let view = |object| state.cloud.view(&state.world, collection, object);
        let objects = state.world.counted(collection).into_iter();
        objects.map(|(id, object)| (id.to_owned(), view(object))).collect()
    }
}

/// Changes behind the client's back. Each panics if there is no such object.
impl Fake {
    /// Makes a request as a colleague would: validated and carried out to its end, but with no
    /// token, faults or entry in the log. `target` is a path and query; a null body is none.
    pub fn call(&self, method: &str, target: &str, body: Value) -> Reply {
        self.state.lock().call(method, target, body)
    }

    /// Changes an object with no check. A field that derives from other objects, such as a
    /// network's list of servers, is changed on those.
    #[track_caller]
    pub fn edit(&self, collection: &str, id: impl Id, change: impl FnOnce(&mut Value)) {
        let found = self.state.lock().world.edit(collection, &id, change);
        assert!(found.is_some(), "{collection} has no {}", id.key());
    }

    /// Removes an object, even one that is protected or in use.
    #[track_caller]
    pub fn remove(&self, collection: &str, id: impl Id) {
        let state = &mut *self.state.lock();
        assert!(state.world.get(collection, &id).is_some(), "{collection} has no {}", id.key());
        let cloud = state.cloud;
        let _ = state.world.transact(false, |world| {
            cloud.remove(world, collection, &id.key());
            super::cloud::no_content()
        });
    }

    /// Powers a server, Droplet or instance off.
    #[track_caller]
    pub fn power_off(&self, id: impl Id) {
        let state = &mut *self.state.lock();
        let found = state.cloud.power_off(&mut state.world, &id.key());
        assert!(found.is_some(), "there is no machine {}", id.key());
    }
}

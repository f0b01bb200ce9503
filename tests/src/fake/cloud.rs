//! What a cloud supplies to the shared core.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fault::Quota;
use super::world::World;

/// One cloud's dialect and behaviour. All of its state lives in the [`World`].
pub(super) trait Cloud: Sync {
    /// The names of its descriptions.
    fn specs(&self) -> &'static [&'static str];

    /// The operations that it handles, one on a line: the method, the path and the id.
    fn routes(&self) -> &'static str;

    /// The variables that point its provider at `origin`.
    fn env(&self, origin: &str, token: &str) -> Vec<(&'static str, String)>;

    /// Adds what a new account starts with.
    fn seed(&self, world: &mut World);

    /// The handler of an operation id.
    fn route(&self, operation: &str) -> Option<Handler>;

    /// The cloud's usual error for an HTTP status.
    fn error(&self, status: u16, message: &str) -> Reply;

    /// Its answer about an object of `collection` that is too new to be seen.
    fn unseen(&self, _collection: &str) -> Reply {
        self.error(404, "it could not be found")
    }

    /// Its refusal of a request that the description forbids.
    fn invalid(&self, message: &str) -> Reply;

    /// The headers that report its rate limit; `None` when the test has set no limit.
    fn rate_headers(&self, quota: Option<&Quota>) -> Vec<(&'static str, String)>;

    /// Stops a machine, as its owner might from the console.
    fn power_off(&self, world: &mut World, id: &str) -> Option<()>;

    /// Refuses a valid request that the token has no right to make.
    fn authorize(&self, _call: &Call) -> Answer<()> {
        Ok(())
    }

    /// Whether a request changes anything.
    fn mutates(&self, method: &str, _operation: &str) -> bool {
        method != "GET"
    }

    /// A stored object as the API shows it, with the fields that derive from other objects.
    fn view(&self, world: &World, collection: &str, object: &Value) -> Value;

    /// Removes an object, with whatever the cloud removes or detaches along with it.
    fn remove(&self, world: &mut World, collection: &str, id: &str);
}

/// Carries out one operation. If it refuses, whatever it changed is undone.
pub(super) type Handler = fn(&mut World, &Call) -> Answer;

/// A reply, or a refusal.
pub(super) type Answer<T = Reply> = Result<T, Reply>;

/// A request that has passed validation.
#[derive(Clone, Debug)]
pub(super) struct Call {
    pub operation: String,
    /// The decoded path.
    pub path: String,
    pub params: BTreeMap<String, String>,
    pub query: Vec<(String, String)>,
    pub body: Value,
}

impl Call {
    /// A path parameter, or the empty string.
    pub fn param(&self, name: &str) -> &str {
        self.params.get(name).map_or("", String::as_str)
    }

    /// A segment of the path, counted from zero.
    pub fn segment(&self, index: usize) -> &str {
        self.path.split('/').nth(index + 1).unwrap_or_default()
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.query_all(name).first().copied()
    }

    pub fn query_all(&self, name: &str) -> Vec<&str> {
        let pairs = self.query.iter().filter(|(key, _)| key == name);
        pairs.map(|(_, value)| value.as_str()).collect()
    }

    pub fn query_number(&self, name: &str) -> Option<usize> {
        self.query(name)?.parse().ok()
    }
}

/// What the cloud answered.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The JSON body; null when there is none.
    pub body: Value,
}

/// A successful answer.
pub(super) fn reply(status: u16, body: Value) -> Answer {
    Ok(Reply { status, body })
}

pub(super) fn no_content() -> Answer {
    reply(204, Value::Null)
}

/// Refuses unless `condition` holds.
pub(super) fn ensure(condition: bool, refusal: impl FnOnce() -> Reply) -> Answer<()> {
    if condition { Ok(()) } else { Err(refusal()) }
}

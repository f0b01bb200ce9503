//! What the engine knows about one sort of cloud object.

use std::time::Duration;

use super::plugin::Shape;
use super::{ApiResult, Key, KeyPath, List, Object};
use crate::{Json, Result};

/// One sort of cloud object. Providers build each in a `static`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Kind {
    /// Its name in state, unique within the provider. It must never change.
    pub name: &'static str,
    /// The lifecycle table.
    pub keys: &'static [Key],
    /// What the cloud tells about an object, besides `id`.
    pub attributes: &'static [Attribute],
    /// How an object shows whose it is.
    pub marking: Marking,
    /// Whether [`Api::list`](super::Api::list) works for it.
    pub listed: bool,
    /// The kind in whose list it is seen, and how.
    pub seen_in: Option<(&'static Kind, View)>,
    /// The dotted keys that say where to list: a region, a zone, a namespace.
    pub scope: &'static [&'static str],
    /// The dotted keys whose values, together, no two objects can share.
    pub identity: &'static [&'static str],
    /// The dotted key that `custom_config` merges into.
    pub config_root: &'static str,
    /// Whether a create is preceded by [`Api::find`](super::Api::find).
    pub look_first: bool,
    /// Whether a create can take up an object that an earlier one left.
    pub revives: bool,
    /// Whether a create with this config may take up that object, which is in its way.
    pub takes_up: fn(&Json, &Object) -> bool,
    /// How it is stopped for a change, if it is a machine.
    pub stopping: Option<Stopping>,
    /// Whether deleting it loses data.
    pub holds_data: bool,
    /// Whether the cloud refuses to delete it while something uses it.
    pub held_while_used: bool,
    /// The update route that mends a failed object.
    pub repair: Option<&'static str>,
    /// Whether the second of two unequal values is the cloud's spelling of the first, at any key.
    pub respelt: fn(&Json, &Json) -> bool,
    /// Whether the cloud can try a request without carrying it out.
    pub dry_run: bool,
    /// Whether a lookup of it reads what keeps changing.
    pub is_live: bool,
    /// The ids that an object with this config can have, if it is known by them.
    pub known_by: Option<fn(&Json) -> Vec<String>>,
    /// Finds the drift that the table cannot.
    pub drift: Option<fn(&Json, &Object) -> Vec<Drift>>,
    /// A check before any delete.
    pub before_delete: Option<fn(&Removal<'_>) -> Result<()>>,
    /// How long a new object can be missing from lists and reads.
    pub settle: Duration,
    /// How long one step may take, unless the declaration says.
    pub timeout: Duration,
    /// The shape of its values, if its provider judges its changes in place of the table.
    #[doc(hidden)]
    pub shape: Option<&'static dyn Shape>,
}

/// Reads a part out of the object that it is a setting of, given the part's config.
type View = fn(&Object, &Json) -> ApiResult<Option<Object>>;

/// How an object shows whose it is, and so how a lost create is found again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marking {
    /// The [`Mark`](super::Mark) goes in the create, and [`Api::mark`](super::Api::mark) rewrites it.
    Tags,
    /// The mark goes in the create, and can never be rewritten.
    Fixed,
    /// It can carry no mark. The engine checks with [`Api::find`](super::Api::find) that the name
    /// is free and journals that, so that what it finds there after a crash is its own.
    Name,
    /// It is a setting of another part, such as an attachment or a set of rules. Creating it
    /// twice is harmless, and [`Api::find`](super::Api::find) reads it from its parent.
    Parent,
    /// It exists in state alone, and the provider is never called for it.
    Local,
}

/// See [`Kind::stops_for`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stopping {
    /// The routes that need the machine stopped.
    pub routes: &'static [&'static str],
    /// Whether it is.
    pub is_stopped: fn(&Object) -> bool,
}

impl Stopping {
    /// The route that asks a machine to shut down.
    pub const STOP: &'static str = "stop";
    /// The route that starts it.
    pub const START: &'static str = "start";
    /// The row for the portable field. A body holds the key only if it is true.
    pub const ALLOW_STOP: Key = Key::new("allow_stop").field("allow_stop").local();

    /// Whether a config lets Kyku stop its machine.
    pub fn is_allowed(config: &Json) -> bool {
        config.get(Self::ALLOW_STOP.pattern) == Some(&Json::Bool(true))
    }
}

/// A place where an object is not as declared, for [`Kind::drift`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// A declared key, whose value then differs as a whole, or one that only the object has.
    pub path: KeyPath,
    /// For the latter, what an update brings it back to.
    pub wanted: Option<Json>,
}

impl Drift {
    /// The declared value at `path` is not what the object has.
    pub fn at(path: KeyPath) -> Self {
        Self { path, wanted: None }
    }

    /// The object should have `wanted` at `path`, which no declaration holds.
    pub fn undeclared(path: KeyPath, wanted: impl Into<Json>) -> Self {
        Self { path, wanted: Some(wanted.into()) }
    }
}

/// A planned delete, for [`Kind::before_delete`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Removal<'a> {
    /// What was last applied, with the [local](Key::local) keys as they are declared now.
    pub config: &'a Json,
    /// The object as the cloud has it.
    pub observed: &'a Object,
}

impl<'a> Removal<'a> {
    #[doc(hidden)]
    pub fn new(config: &'a Json, observed: &'a Object) -> Self {
        Self { config, observed }
    }
}

impl Kind {
    /// A listed kind that carries tags, with a timeout of 15 minutes and a lag of 10 seconds.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            keys: &[],
            attributes: &[],
            marking: Marking::Tags,
            listed: true,
            seen_in: None,
            scope: &[],
            identity: &[],
            config_root: "",
            look_first: false,
            revives: false,
            takes_up: |_, _| false,
            stopping: None,
            holds_data: false,
            held_while_used: false,
            repair: None,
            respelt: |_, _| false,
            dry_run: false,
            is_live: false,
            known_by: None,
            drift: None,
            before_delete: None,
            settle: Duration::from_secs(10),
            timeout: Duration::from_secs(15 * 60),
            shape: None,
        }
    }

    /// A kind of a provider that judges its own changes. Its objects have no mark and no list.
    #[doc(hidden)]
    pub const fn of_plugin(name: &'static str, shape: &'static dyn Shape) -> Self {
        Self { shape: Some(shape), marking: Marking::Name, listed: false, ..Self::new(name) }
    }

    /// Sets the lifecycle table.
    pub const fn keys(mut self, keys: &'static [Key]) -> Self {
        self.keys = keys;
        self
    }

    /// For a cloud that answers in a spelling of its own wherever a value is, as with a link for a
    /// name. `test` gets a declared text or number, and then the cloud's.
    pub const fn respelt(mut self, test: fn(&Json, &Json) -> bool) -> Self {
        self.respelt = test;
        self
    }

    /// Sets the attributes. Only these are stored.
    pub const fn attributes(mut self, attributes: &'static [Attribute]) -> Self {
        self.attributes = attributes;
        self
    }

    /// Sets how objects are marked.
    pub const fn marking(mut self, marking: Marking) -> Self {
        self.marking = marking;
        self
    }

    /// It has no list call: each object is read by itself, and a lost create is found with
    /// [`Api::find`](super::Api::find).
    pub const fn unlisted(mut self) -> Self {
        self.listed = false;
        self
    }

    /// It is a setting of the `parent` object that has the same id, so a refresh takes it from that
    /// kind's list. `view` gets that object and the part's config. If it finds nothing, a read follows.
    pub const fn seen_in(mut self, parent: &'static Kind, view: View) -> Self {
        self.seen_in = Some((parent, view));
        self
    }

    /// Sets the keys that say where to list.
    pub const fn scope(mut self, keys: &'static [&'static str]) -> Self {
        self.scope = keys;
        self
    }

    /// Sets the keys that must be unique together. The engine then deletes an object before it
    /// creates another with the same values, and refuses a stack that declares two.
    pub const fn identity(mut self, keys: &'static [&'static str]) -> Self {
        self.identity = keys;
        self
    }

    /// `custom_config` merges into this key, not into the whole request.
    pub const fn config_root(mut self, key: &'static str) -> Self {
        self.config_root = key;
        self
    }

    /// The cloud's create would silently take over an object of the same name, so look first.
    pub const fn look_first(mut self) -> Self {
        self.look_first = true;
        self
    }

    /// Its create brings back an object that this stack deleted, and marks it only afterwards. One
    /// that a crash left with its old mark then does not block the create, which finishes the work.
    pub const fn revives(mut self) -> Self {
        self.revives = true;
        self
    }

    /// An object in the way of a create is no error if `test` holds for the config and that object.
    /// It is for what several owners make alike, so the delete must leave it while others need it.
    pub const fn takes_up(mut self, test: fn(&Json, &Object) -> bool) -> Self {
        self.takes_up = test;
        self
    }

    /// It is a machine that these routes need stopped. Their keys are decided with
    /// [`if_stopped`](super::decide::if_stopped). The engine stops one that runs, and starts it
    /// afterwards, by the routes [`Stopping::STOP`] and [`Stopping::START`].
    pub const fn stops_for(
        mut self,
        routes: &'static [&'static str],
        is_stopped: fn(&Object) -> bool,
    ) -> Self {
        self.stopping = Some(Stopping { routes, is_stopped });
        self
    }

    /// A plan that deletes or replaces it warns of the data.
    pub const fn holds_data(mut self) -> Self {
        self.holds_data = true;
        self
    }

    /// It is deleted only after its users have moved away, even when it is being replaced.
    pub const fn held_while_used(mut self) -> Self {
        self.held_while_used = true;
        self
    }

    /// A [failed](super::Health::Failed) object is updated by this route. Without one, an object
    /// that never became ready is replaced, and any other is only reported.
    pub const fn repair(mut self, route: &'static str) -> Self {
        self.repair = Some(route);
        self
    }

    /// Every plan puts each of its creates and updates to [`Api::check`](super::Api::check).
    pub const fn dry_run(mut self) -> Self {
        self.dry_run = true;
        self
    }

    /// A lookup of it comes after any change to what it depends on. While what it finds is
    /// [pending](super::Health::Pending), a plan leaves the answer unknown and an apply waits.
    pub const fn live(mut self) -> Self {
        self.is_live = true;
        self
    }

    /// Its [id](Object::id) follows from its config, so an object stays as it is when another
    /// declaration takes it over. `ids` gets a config less what is unknown.
    pub const fn known_by(mut self, ids: fn(&Json) -> Vec<String>) -> Self {
        self.known_by = Some(ids);
        self
    }

    /// For a cloud whose objects say how they compare. `find` gets the declaration, with null for
    /// what is unknown or encrypted, and the object. What it finds adds to what the table does.
    pub const fn drift(mut self, find: fn(&Json, &Object) -> Vec<Drift>) -> Self {
        self.drift = Some(find);
        self
    }

    /// An error from `check` fails any plan that would delete or replace the object.
    pub const fn before_delete(mut self, check: fn(&Removal<'_>) -> Result<()>) -> Self {
        self.before_delete = Some(check);
        self
    }

    /// Sets how long a new object can be missing from lists and reads. A create whose reply was lost
    /// is looked for this long before it is sent again, so it is zero only where nothing is queued.
    pub const fn settle(mut self, settle: Duration) -> Self {
        self.settle = settle;
        self
    }

    /// Sets how long one step may take.
    pub const fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// What the last row that covers `path`, and has something to say, says.
    pub fn rule<T>(&self, path: &KeyPath, says: impl Fn(&'static Key) -> Option<T>) -> Option<T> {
        self.keys.iter().rev().find_map(|key| says(key).filter(|_| path.is_within(key.pattern)))
    }

    /// Like [`rule`](Self::rule), among the rows that match `path` exactly.
    pub fn form<T>(&self, path: &KeyPath, says: impl Fn(&'static Key) -> Option<T>) -> Option<T> {
        self.keys.iter().rev().find_map(|key| says(key).filter(|_| path.matches(key.pattern)))
    }

    /// How the list at `path` pairs its items.
    pub fn list_at(&self, path: &KeyPath) -> List {
        self.form(path, |key| key.list).unwrap_or(List::Ordered)
    }
}

/// Something that the cloud tells about an object, and that outputs can be made from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attribute {
    /// Its name in [`Object::attributes`].
    pub name: &'static str,
    /// What the sandbox makes up for it.
    pub sample: Sample,
    /// Whether it is encrypted in state.
    pub secret: bool,
    /// The dotted key of the request that it always repeats.
    pub repeats: Option<&'static str>,
    /// The patterns of the keys whose update changes it.
    pub changes_with: &'static [&'static str],
}

/// What the sandbox makes up for an attribute.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Sample {
    /// Unique text that says it is simulated.
    Text,
    /// A unique number.
    Number,
    /// An address from a range that is reserved for tests.
    Ip,
    /// A host name under `.invalid`.
    Host,
    /// The value of this dotted key of the request.
    Copy(&'static str),
    /// This JSON text.
    Json(&'static str),
}

impl Attribute {
    /// An attribute that stays the same for the life of the object.
    pub const fn new(name: &'static str, sample: Sample) -> Self {
        Self { name, sample, secret: false, repeats: None, changes_with: &[] }
    }

    /// An attribute that repeats these dotted keys of the request, and so is known in the plan.
    pub const fn repeating(name: &'static str, keys: &'static str) -> Self {
        Self { repeats: Some(keys), ..Self::new(name, Sample::Copy(keys)) }
    }

    /// It is encrypted in state.
    pub const fn secret(mut self) -> Self {
        self.secret = true;
        self
    }

    /// It is `(known after apply)` in a plan that updates one of these keys.
    pub const fn changes_with(mut self, patterns: &'static [&'static str]) -> Self {
        self.changes_with = patterns;
        self
    }
}

//! One row of a kind's lifecycle table.

use super::{KeyPath, Object};
use crate::{Error, Json};

/// What the engine must know about the value at one [pattern](KeyPath), and all inside it.
///
/// Where rows overlap, the later one wins, so put general rows first. A key that no row covers
/// is create-only, and is compared with the cloud's copy only if the cloud returns it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Key {
    /// The pattern. The empty one covers the whole request.
    pub pattern: &'static str,
    /// The portable field that it carries.
    pub field: Option<&'static str>,
    /// What a change does.
    pub on_change: Option<OnChange>,
    /// What `schema` and the plan say about a change.
    pub note: Option<&'static str>,
    /// Whether a change cannot be undone.
    pub one_way: bool,
    /// What removing it does.
    pub reset: Option<Reset>,
    /// When it is sent.
    pub sent: Option<Sent>,
    /// How it is read back.
    pub read: Option<Read>,
    /// Whether it is secret, overriding what its name suggests.
    pub sensitive: Option<bool>,
    /// Whether it is compared just as it is written.
    pub verbatim: bool,
    /// How the items of the list at exactly this pattern pair up.
    pub list: Option<List>,
    /// The one spelling of the value at exactly this pattern.
    pub canonical: Option<fn(&Json) -> Json>,
    /// Whether an observed value (second) satisfies the declared one (first).
    pub satisfied_by: Option<fn(&Json, &Json) -> bool>,
}

/// What a change to a key does.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum OnChange {
    /// The object is replaced.
    Replace,
    /// [`Api::update`](super::Api::update) is called with this route.
    Update(&'static str),
    /// A function decides between this route, a replace and a refusal.
    Decide(&'static str, fn(&Change<'_>) -> Verdict),
    /// Only state changes.
    Record,
}

/// What happens when a routed key is no longer declared.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Reset {
    /// The update is made without it, which restores the default.
    Omit,
    /// The update is made with this JSON text, the cloud's default.
    To(&'static str),
    /// The cloud keeps its value, and the plan says so.
    Impossible,
}

/// When a key goes to the cloud.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sent {
    /// In the create request.
    OnCreate,
    /// By its update route, once the object is ready.
    AfterCreate,
    /// Not as a key of the create request: it says where the request goes, or how to treat the object.
    Never,
}

/// How a key is read back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Read {
    /// Compared if the cloud returns it.
    IfPresent,
    /// Always returned, so its absence is drift. Empty, zero and `false` count as absent.
    Always,
    /// Left out of lists. Declaring it costs a direct read.
    Directly,
    /// Never returned, or not comparable.
    Never,
}

/// How two lists pair their items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum List {
    /// Order matters, and `custom_config` replaces the list.
    Ordered,
    /// Order does not matter.
    Set,
    /// Items pair by this key. `custom_config` merges into them, and items that others added are not drift.
    Keyed(&'static str),
    /// Items pair by position. `custom_config` merges into them, and further items are not drift.
    ByPosition,
}

/// A change that [`OnChange::Decide`] judges: when planning, and again just before the call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The key that changes.
    pub path: &'a KeyPath,
    /// Its value now: the cloud's if readable, else the last applied.
    pub old: Option<&'a Json>,
    /// Its new value. `None` if it is removed, or not known yet.
    pub new: Option<&'a Json>,
    /// The whole declaration, less what is not known yet.
    pub config: &'a Json,
    /// The object as the cloud has it. In the sandbox it has no facts.
    pub observed: &'a Object,
}

impl<'a> Change<'a> {
    #[doc(hidden)]
    pub fn new(
        path: &'a KeyPath,
        [old, new]: [Option<&'a Json>; 2],
        config: &'a Json,
        observed: &'a Object,
    ) -> Self {
        Self { path, old, new, config, observed }
    }
}

/// The answer of [`OnChange::Decide`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// Update in place.
    Update,
    /// Update in place, and say this in the plan.
    UpdateNoting(String),
    /// Replace, for this reason.
    Replace(String),
    /// The cloud cannot do it: the plan fails.
    Refuse(Error),
}

impl Key {
    /// A row that says nothing yet.
    pub const fn new(pattern: &'static str) -> Self {
        Self {
            pattern,
            field: None,
            on_change: None,
            note: None,
            one_way: false,
            reset: None,
            sent: None,
            read: None,
            sensitive: None,
            verbatim: false,
            list: None,
            canonical: None,
            satisfied_by: None,
        }
    }

    /// It carries this portable field, whose name the plan and `ignore_changes` use. Unless the
    /// row says otherwise, it is [always](Read::Always) read back, and [omitted](Reset::Omit) when removed.
    pub const fn field(mut self, name: &'static str) -> Self {
        self.field = Some(name);
        if self.read.is_none() {
            self.read = Some(Read::Always);
        }
        if self.reset.is_none() {
            self.reset = Some(Reset::Omit);
        }
        self
    }

    /// A change replaces the object.
    pub const fn replaces(mut self) -> Self {
        self.on_change = Some(OnChange::Replace);
        self
    }

    /// A change is made in place. Keys that share a route go in one call, and routes run in the
    /// order of their first rows.
    pub const fn updates(mut self, route: &'static str) -> Self {
        self.on_change = Some(OnChange::Update(route));
        self
    }

    /// A change is made in place by `route` if `decide` allows it.
    pub const fn decided(
        mut self,
        route: &'static str,
        decide: fn(&Change<'_>) -> Verdict,
    ) -> Self {
        self.on_change = Some(OnChange::Decide(route, decide));
        self
    }

    /// It is Kyku's own setting, such as `on_delete`: kept in state, never sent or read back.
    pub const fn local(mut self) -> Self {
        self.on_change = Some(OnChange::Record);
        self.sent(Sent::Never).read(Read::Never)
    }

    /// Says why a change does what it does.
    pub const fn note(mut self, note: &'static str) -> Self {
        self.note = Some(note);
        self
    }

    /// A change is marked as permanent in the plan.
    pub const fn one_way(mut self) -> Self {
        self.one_way = true;
        self
    }

    /// What removing it does. Without this, a routed key [cannot](Reset::Impossible) be reset.
    pub const fn reset(mut self, reset: Reset) -> Self {
        self.reset = Some(reset);
        self
    }

    /// When it is sent, if not in the create request.
    pub const fn sent(mut self, sent: Sent) -> Self {
        self.sent = Some(sent);
        self
    }

    /// How it is read back.
    pub const fn read(mut self, read: Read) -> Self {
        self.read = Some(read);
        self
    }

    /// It is secret, whatever its name. An object's entries are each encrypted by themselves.
    pub const fn secret(mut self) -> Self {
        self.sensitive = Some(true);
        self
    }

    /// Its name does not make it secret. A `Secret` given for it still does.
    pub const fn not_secret(mut self) -> Self {
        self.sensitive = Some(false);
        self
    }

    /// It is passed on unread, so a null differs from no key, and `"1"` from `1`.
    pub const fn verbatim(mut self) -> Self {
        self.verbatim = true;
        self
    }

    /// How the list's items pair up.
    pub const fn list(mut self, list: List) -> Self {
        self.list = Some(list);
        self
    }

    /// Values are compared in this form, whose inside later rows may describe. It gets declared
    /// and observed values alike, and must return what it does not understand unchanged.
    pub const fn canonical(mut self, canonical: fn(&Json) -> Json) -> Self {
        self.canonical = Some(canonical);
        self
    }

    /// An observed value that differs is no drift if `test(declared, observed)` holds, as with a
    /// version that the cloud has patched.
    pub const fn satisfied_by(mut self, test: fn(&Json, &Json) -> bool) -> Self {
        self.satisfied_by = Some(test);
        self
    }
}

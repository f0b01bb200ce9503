//! The interface to a provider that judges its own changes, as Terraform's do.
//!
//! Such a provider has no lifecycle tables and no marks. It is a process, which is shown the whole
//! of an object and says what it would make of it. The engine keeps state, decides what is secret,
//! and works out what the plan shows. This is no public API: it joins two of Kyku's own crates.

use std::any::Any;
use std::ffi::OsString;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use async_trait::async_trait;

use super::{KeyPath, Kind};
use crate::data::Data;
use crate::tfstate::Instance;
use crate::{Error, Result};

/// What is known of a kind's values with no process to ask.
///
/// Configs and objects are as the provider has them: a block of which there is at most one is still
/// a list. An entry that is left out is null. In an object, each set is in one fixed order.
pub trait Shape: Any + Send + Sync + RefUnwindSafe + fmt::Debug {
    /// What the schema says of this place.
    fn slot(&self, path: &KeyPath) -> Slot;

    /// The names of the attributes and blocks at the top.
    fn names(&self) -> Vec<&str>;

    /// A new object with this config, in which all that the provider would choose is unknown.
    fn expected(&self, config: &Data) -> Data;

    /// The same, with made-up values in place of the unknown ones. One seed always gives the same.
    fn simulated(&self, config: &Data, seed: &str) -> Data;
}

/// One place in a config or an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    /// The schema marks it as sensitive, or something around it.
    pub is_sensitive: bool,
    /// It is, or lies in, an argument that is sent and never stored.
    pub is_write_only: bool,
    /// It is, or lies in, an attribute that only the provider sets.
    pub is_computed_only: bool,
    /// The last key of its path is a name from the schema, and not a key that a user chose.
    pub is_named_by_schema: bool,
    /// It is a list whose order means nothing.
    pub is_set: bool,
    /// It is a list of at most one block, which users write with no brackets.
    pub is_single: bool,
}

/// The half of a provider that needs its binary.
#[async_trait(?Send)]
pub trait Plugin: Send + Sync {
    /// The shape of its settings.
    fn settings_shape(&self) -> &'static dyn Shape;

    /// Finds the binary and starts it, under a supervisor. `note` tells the user of a long wait.
    async fn start(&self, launch: &Launch, note: &dyn Fn(String)) -> Result<Rc<dyn Session>>;

    /// Makes this process the supervisor that [`start`](Self::start) asked for, until its work is over.
    async fn supervise(&self) -> Result<()>;

    /// What became of the call that an earlier run made with `ticket`. It needs no binary.
    fn collect(&self, kind: &'static Kind, calls: &Path, ticket: &Ticket) -> Result<Collected>;

    /// How its objects are written in Terraform's state, if it is one of Terraform's.
    fn tfstate(&self) -> Option<&dyn Tfstate> {
        None
    }
}

/// Between a record and an instance in Terraform's state. It needs no binary.
pub trait Tfstate {
    /// The provider's address: `HOST/NAMESPACE/TYPE`.
    fn source(&self) -> &'static str;

    /// The instance's object, with nothing marked as secret but for its memory. It may be in an
    /// older schema, and the next refresh upgrades it.
    fn read(&self, kind: &'static Kind, instance: &Instance) -> Result<Held>;

    /// The attributes and the memory of an object whose secrets can be read, as an instance.
    fn write(&self, kind: &'static Kind, held: &Held) -> Result<Instance>;
}

/// How a provider is started.
#[derive(Clone, Default)]
pub struct Launch {
    /// The arguments with which this very program runs [`Plugin::supervise`].
    pub supervisor_args: Vec<OsString>,
    /// Where the provider's relative paths start, itself from the current directory.
    pub folder: PathBuf,
    /// The folder in which a supervisor keeps replies. It is made when first needed.
    pub calls: PathBuf,
    /// Whether the provider's log is kept for [`Session::close`].
    pub keeps_log: bool,
}

/// One running provider. Calls may overlap.
///
/// A secret that can be read is sent as its value. One that cannot is sent as a stand-in of the
/// right type, the same each time. Values come back with nothing marked as secret, but for
/// [`Held::memory`]. An error names the field that it is about.
#[async_trait(?Send)]
pub trait Session {
    /// Validates the settings, and configures the provider. Only `validate` may come before it.
    async fn configure(&self, settings: &Data) -> Answer<()>;

    /// Checks the config of a resource or a data source. It may hold unknown values.
    async fn validate(&self, kind: &'static Kind, config: &Data) -> Answer<()>;

    /// A stored object in today's schema. One from a newer schema is refused.
    async fn upgrade(&self, kind: &'static Kind, stored: &Held) -> Answer<Held>;

    /// The object as it is now, or `None` if it is gone.
    async fn read(&self, kind: &'static Kind, held: &Held) -> Answer<Option<Held>>;

    /// What the provider would make of `config`: a new object if there is no `prior` one.
    async fn plan(
        &self,
        kind: &'static Kind,
        prior: Option<&Held>,
        config: &Data,
        ignored: &[String],
    ) -> Answer<Planned>;

    /// The plan to delete an object.
    async fn plan_delete(&self, kind: &'static Kind, prior: &Held) -> Answer<Planned>;

    /// What the reply to one [`apply`](Self::apply) can be collected with, should this process die.
    async fn ticket(&self) -> Result<Ticket>;

    /// Carries out a plan whose config was wholly known. It is sent once, and has no deadline.
    async fn apply(&self, kind: &'static Kind, planned: Planned, ticket: &Ticket) -> Applied;

    /// The object with this id, as `read` then gives it, or `None` if there is none.
    async fn import(&self, kind: &'static Kind, id: &str) -> Answer<Option<Held>>;

    /// The attributes of a data source.
    async fn look_up(&self, kind: &'static Kind, config: &Data) -> Answer<Data>;

    /// Asks the provider to cut its calls short. Each still returns.
    async fn stop(&self);

    /// Ends the process, and returns the lines of its log. They are not masked.
    async fn close(&self) -> Vec<String>;
}

/// A reply, with the provider's warnings.
pub type Answer<T> = Result<(T, Vec<Error>)>;

/// All that state holds of one object for its provider.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Held {
    /// Its attributes and blocks, less the null ones.
    pub attributes: Data,
    /// What the provider needs back with them, such as the version of their schema. Never null.
    pub memory: Data,
}

/// What a provider would do to one object.
pub struct Planned {
    /// The object as it is, with what can be compared spelt as in `attributes`. Null if it is new.
    pub prior: Data,
    /// The object afterwards, with unknown values. Null after a delete.
    pub attributes: Data,
    /// Whether it differs from the prior object at all.
    pub is_change: bool,
    /// The places whose change takes a new object.
    pub replacing: Vec<KeyPath>,
    /// The request that carries it out, for the same session.
    pub request: Box<dyn Any>,
}

/// What finds the reply to one call again. The engine journals it before the call is sent.
#[derive(Clone, PartialEq)]
pub struct Ticket {
    /// Where in the folder of calls the reply is kept.
    pub place: String,
    /// What the reply is encrypted with. It is a secret.
    pub key: String,
}

/// How a call that changes an object ended.
pub enum Applied {
    /// The provider answered. After an error, an object may be there all the same, and may not be
    /// as `object` says.
    Answered { object: Option<Held>, error: Option<Error>, warnings: Vec<Error> },
    /// There was no answer that could be read, so anything may have happened.
    Unanswered(Error),
}

/// What became of a call of an earlier run.
pub enum Collected {
    /// Its supervisor still waits for the reply.
    Running,
    /// It never reached the provider.
    NeverSent,
    /// It ended. With no trace of it left, as on another machine, it is unanswered.
    Ended(Applied),
}

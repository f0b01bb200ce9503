//! The interface that providers implement.
//!
//! A provider has two halves. The pure one, [`Supports`], lowers a resource into [`Part`]s: one
//! cloud object each, as the body of its create request. The I/O one, [`Api`], makes single calls.
//! A [`Kind`] tells the engine all else about a sort of object. The engine does the journaling,
//! diffing, paging, retrying and waiting, and a provider knows nothing of state.

mod api;
mod catalog;
mod cluster;
pub mod decide;
mod failure;
pub mod forms;
mod key;
mod kind;
#[doc(hidden)]
pub mod log;
mod mark;
mod naming;
mod object;
mod pair;
mod parts;
pub mod placement;
#[doc(hidden)]
pub mod plugin;
mod proposal;
mod replies;
mod search;
#[doc(hidden)]
pub mod storage;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use api::{
    Account, Api, ApiResult, Connect, Create, Created, Listing, Operation, Page, Step, Target,
    Update,
};
/// The attribute that implementations of [`Provider`] and [`Api`] need.
pub use async_trait::async_trait;
pub use catalog::Catalog;
pub use cluster::{ClusterConnection, Token, Tokens};
pub use failure::{ApiError, Failure};
pub use key::{Change, Key, List, OnChange, Read, Reset, Sent, Verdict};
pub use kind::{Attribute, Drift, Kind, Marking, Removal, Sample, Stopping};
pub use mark::Mark;
pub use naming::Naming;
pub use object::{Health, Object};
pub use pair::Pair;
pub use parts::{Part, PartRef, Parts};
pub use proposal::{
    Checked, ContentAction, ContentChange, ContentField, ContentValue, DryRun, Preview, Proposal,
};
pub use replies::{
    BadJson, MAX_REPLY_BYTES, MAX_REPLY_VALUES, check_xml_depth, every_page, parse_json_reply,
};
pub use search::{Neighbour, Search};

use crate::config::ConfigType;
use crate::keys::KeyWrapper;
pub use crate::path::{KeyPath, Segment};
use crate::{Result, Value};

/// A cloud, or anything else that holds objects.
#[async_trait]
pub trait Provider: Send + Sync + 'static {
    /// Its name in state and in `schema --provider`, in lower case.
    fn name(&self) -> &'static str;

    /// Every kind of part that it makes, or ever made: state names them.
    fn kinds(&self) -> Vec<&'static Kind>;

    /// What `schema` lists.
    fn pairs(&self) -> Vec<Pair>;

    /// The tags that a declaration's own are merged over.
    fn default_tags(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// Settings that may hold outputs or secrets. [`connect`](Self::connect) gets them resolved,
    /// every part waits for what they refer to, and they are never stored.
    fn settings(&self) -> Value {
        Value::Null
    }

    /// The kinds of key holder that a stack gains by registering it.
    fn key_wrappers(&self) -> Vec<Arc<dyn KeyWrapper>> {
        Vec::new()
    }

    /// How it finds credentials for S3, which state in a bucket then shares.
    #[doc(hidden)]
    fn s3_access(&self) -> Option<Arc<dyn storage::S3Access>> {
        None
    }

    /// What is wrong with its settings, as far as that is known when declaring.
    #[doc(hidden)]
    fn settings_faults(&self) -> &[crate::Error] {
        &[]
    }

    /// What runs its binary, if it judges its own changes. It is then never connected to.
    #[doc(hidden)]
    fn plugin(&self) -> Option<&dyn plugin::Plugin> {
        None
    }

    /// Finds credentials and builds the I/O half. It is called only when the cloud is needed, and
    /// never in the sandbox. Missing credentials are [`Failure::NoCredentials`].
    async fn connect(&self, connect: Connect) -> ApiResult<Arc<dyn Api>>;
}

/// A provider that offers the resource `R`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `{R}` resource",
    note = "in generic code, add the bound `{Self}: Supports<{R}>`; `cargo run -- schema` lists what each provider offers"
)]
pub trait Supports<R>: Provider {
    /// The generated struct that `custom_config` is checked against.
    type CustomConfig: ConfigType;

    /// Describes `resource` as parts and outputs. It must be pure: it runs for `validate` and in
    /// the sandbox too. A field that this cloud cannot honour is an error, never dropped.
    fn lower(&self, resource: &R, parts: &mut Parts<'_>) -> Result<()>;
}

//! The seam between the engine and a provider.
//!
//! A driver judges what a change takes, and carries it out. The engine around it knows only steps,
//! records and the journal. One driver serves the providers with tables and an `Api`, and another
//! those that judge their own changes.

mod by_kind;
mod native;
mod plugin;

use std::cell::RefCell;

pub use by_kind::Drivers;
use kyku::provider::{Checked, Neighbour, async_trait};
use kyku::{Error, Json, Result};
pub use plugin::judge_with;

use crate::data::Data;
use crate::eval::{Body, Known};
use crate::plan::{Judge, Old, Step};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::state::{Ledger, Record, State};

/// A planned create or update, to be checked before anything is changed.
pub struct Proposed<'a> {
    pub step: &'a Step,
    pub node: &'a Node,
    pub state: &'a State,
    /// Whether something that it needs is replaced, which may free the name that it wants.
    pub has_new_parent: bool,
    /// Whether it depends, directly or not, on another resource that the plan changes.
    pub follows_change: bool,
    pub ignore_changes: &'a [String],
    pub others: &'a Others,
}

/// What a plan does to the objects of one provider that have a dry run.
#[derive(Default)]
pub struct Others {
    pub coming: Vec<Neighbour>,
    pub going: Vec<Neighbour>,
}

/// One step, as it is carried out.
pub struct Job<'a, 'ledger> {
    pub step: &'a Step,
    pub ledger: &'a Ledger<'ledger>,
    pub known: &'a RefCell<Known>,
}

/// A driver journals its own requests, and retries and times them itself: only it knows what is
/// safe to repeat, and what a failed call may have left. It notes an object in the ledger as soon as
/// there is one, even if the step then fails. The engine never cancels a call.
#[async_trait(?Send)]
pub trait Driver: Judge {
    /// Asks whether the cloud would take the step. An error means that it could not be asked.
    async fn check(&self, proposed: &Proposed<'_>) -> Result<Checked>;

    async fn look_up(&self, job: &Job<'_, '_>, node: &Node, query: Data) -> Result<Record>;

    /// `body` is wholly known, and agrees with the plan.
    async fn create(&self, job: &Job<'_, '_>, node: &Node, body: Body) -> Result<()>;

    /// Makes the planned changes and no others. There may be none but to the record.
    async fn update(
        &self,
        job: &Job<'_, '_>,
        node: &Node,
        record: Record,
        body: Body,
    ) -> Result<()>;

    /// Deletes the object whose record is at `key` by now.
    async fn delete(&self, job: &Job<'_, '_>, key: &RecordKey, old: &Old) -> Result<()>;
}

/// The refusal of a step that would send what the plan did not show.
pub fn outgrown(path: &kyku::provider::KeyPath) -> Error {
    Error::new(format!(
        "`{path}` is no longer as it was in the approved plan, so this step was not taken"
    ))
    .help("run `apply` again, to see the change")
}

/// The JSON of a value that must be fully known by now.
fn whole(data: &Data) -> Result<Json> {
    data.reveal().ok_or_else(|| match data.missing() {
        Some(missing) => missing.error(),
        None => Error::new("it needs the output of something that does not exist")
            .help("apply without `--target` and `--exclude`"),
    })
}

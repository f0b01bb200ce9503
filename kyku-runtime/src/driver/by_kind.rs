//! The driver of a whole stack, which hands each part to the one for its kind.

use kyku::Result;
use kyku::provider::{Checked, Kind, async_trait};

use super::native::Native;
use super::plugin::Judging;
use super::{Driver, Job, Proposed};
use crate::context::Context;
use crate::data::Data;
use crate::eval::Body;
use crate::log;
use crate::plan::{Judge, Judgement, Old, Question};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::refresh::Refreshed;
use crate::state::Record;

pub struct Drivers<'a> {
    native: Native<'a>,
    judging: Judging<'a>,
}

impl<'a> Drivers<'a> {
    pub fn new(context: &'a Context<'a>, refreshed: &'a Refreshed) -> Self {
        Self { native: Native::new(context, refreshed), judging: Judging::new(context, refreshed) }
    }

    fn of(&self, kind: &Kind) -> &dyn Driver {
        if kind.shape.is_some() { &self.judging } else { &self.native }
    }
}

#[async_trait(?Send)]
impl Judge for Drivers<'_> {
    async fn judge(&self, question: Question<'_>) -> Result<Judgement> {
        log::about(&question.key.address, self.of(question.kind).judge(question)).await
    }
}

#[async_trait(?Send)]
impl Driver for Drivers<'_> {
    async fn check(&self, proposed: &Proposed<'_>) -> Result<Checked> {
        log::about(&proposed.node.address, self.of(proposed.node.kind).check(proposed)).await
    }

    async fn look_up(&self, job: &Job<'_, '_>, node: &Node, query: Data) -> Result<Record> {
        self.of(node.kind).look_up(job, node, query).await
    }

    async fn create(&self, job: &Job<'_, '_>, node: &Node, body: Body) -> Result<()> {
        self.of(node.kind).create(job, node, body).await
    }

    async fn update(
        &self,
        job: &Job<'_, '_>,
        node: &Node,
        record: Record,
        body: Body,
    ) -> Result<()> {
        self.of(node.kind).update(job, node, record, body).await
    }

    async fn delete(&self, job: &Job<'_, '_>, key: &RecordKey, old: &Old) -> Result<()> {
        self.of(old.kind).delete(job, key, old).await
    }
}

//! State in a directory, with each operation in the request log.

use std::sync::Arc;

use kyku::__private::EnvName;
use kyku::Result;
use kyku::provider::async_trait;
use kyku::provider::log::{self, Body, Status};

use super::local::Local;
use super::{SERVICE, Store};
use crate::state::lock::Holder;

pub(super) struct Logged(pub Local);

impl Logged {
    async fn call<T>(&self, what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let call = log::begin(SERVICE, || format!("{what} {}", self.state_name()), || Body::None);
        let outcome = work.await;
        call.end(Status::of(&outcome), || Body::None);
        outcome
    }
}

#[async_trait]
impl Store for Logged {
    fn state_name(&self) -> String {
        self.0.state_name()
    }

    fn journal_name(&self) -> String {
        self.0.journal_name()
    }

    async fn read_state(&self) -> Result<Option<String>> {
        self.call("read", self.0.read_state()).await
    }

    async fn write_state(&self, text: &str) -> Result<()> {
        self.call("write", self.0.write_state(text)).await
    }

    async fn remove_backup(&self) -> Result<()> {
        self.call("remove the backup of", self.0.remove_backup()).await
    }

    async fn read_journal(&self) -> Result<Vec<u8>> {
        self.call("read the journal of", self.0.read_journal()).await
    }

    async fn restart_journal(&self, text: &str) -> Result<()> {
        self.call("restart the journal of", self.0.restart_journal(text)).await
    }

    async fn append_journal(&self, lines: String, durable: bool) -> Result<()> {
        self.call("add to the journal of", self.0.append_journal(lines, durable)).await
    }

    async fn try_lock(&self, me: &Holder) -> Result<Option<Holder>> {
        self.call("lock", self.0.try_lock(me)).await
    }

    /// This comes before every change, and takes no time.
    async fn check_lock(&self) -> Result<()> {
        self.0.check_lock().await
    }

    async fn refresh_lock(&self) -> Result<()> {
        self.call("refresh the lock of", self.0.refresh_lock()).await
    }

    async fn unlock(&self) -> Result<()> {
        self.call("unlock", self.0.unlock()).await
    }

    async fn force_unlock(&self) -> Result<Option<Holder>> {
        self.call("unlock by force", self.0.force_unlock()).await
    }

    async fn environments(&self) -> Result<Vec<String>> {
        self.0.environments().await
    }

    fn sibling(&self, env: &EnvName) -> Result<Arc<dyn Store>> {
        self.0.sibling(env)
    }
}

//! State that lasts as long as a test.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kyku::__private::EnvName;
use kyku::Result;
use kyku::provider::async_trait;

use super::Store;
use crate::state::lock::{self, Holder};

#[derive(Default)]
pub struct Memory(Mutex<Contents>);

#[derive(Default)]
pub struct Contents {
    pub state: Option<String>,
    pub journal: String,
    holder: Option<Holder>,
}

impl Memory {
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Store for Memory {
    fn state_name(&self) -> String {
        "the state in memory".to_owned()
    }

    fn journal_name(&self) -> String {
        "the journal in memory".to_owned()
    }

    async fn read_state(&self) -> Result<Option<String>> {
        Ok(self.contents().state.clone())
    }

    async fn write_state(&self, text: &str) -> Result<()> {
        self.contents().state = Some(text.to_owned());
        Ok(())
    }

    async fn remove_backup(&self) -> Result<()> {
        Ok(())
    }

    async fn read_journal(&self) -> Result<Vec<u8>> {
        Ok(self.contents().journal.clone().into_bytes())
    }

    async fn restart_journal(&self, text: &str) -> Result<()> {
        text.clone_into(&mut self.contents().journal);
        Ok(())
    }

    async fn append_journal(&self, lines: String, _durable: bool) -> Result<()> {
        // As with a real store, other steps run while it writes.
        tokio::task::yield_now().await;
        self.contents().journal.push_str(&lines);
        Ok(())
    }

    async fn try_lock(&self, me: &Holder) -> Result<Option<Holder>> {
        let mut contents = self.contents();
        Ok(Some(contents.holder.get_or_insert_with(|| me.clone()).clone())
            .filter(|holder| holder.id != me.id))
    }

    async fn check_lock(&self) -> Result<()> {
        self.contents().holder.as_ref().map(drop).ok_or_else(lock::lost)
    }

    async fn refresh_lock(&self) -> Result<()> {
        self.check_lock().await
    }

    async fn unlock(&self) -> Result<()> {
        self.force_unlock().await.map(drop)
    }

    async fn force_unlock(&self) -> Result<Option<Holder>> {
        Ok(self.contents().holder.take())
    }

    fn sibling(&self, _: &EnvName) -> Result<Arc<dyn Store>> {
        Ok(Arc::new(Self::default()))
    }

    async fn environments(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

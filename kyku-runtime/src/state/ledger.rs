//! State while it changes: each change is made in memory and appended to the journal.

use std::cell::{Cell, RefCell};

use futures_util::future::BoxFuture;
use kyku::{Error, Result};

use super::journal::{self, Entry, Intents};
use super::store::Store;
use super::{State, format};
use crate::crypto::vault::Vault;

pub struct Ledger<'a> {
    store: &'a dyn Store,
    vault: Option<&'a Vault>,
    pub state: RefCell<State>,
    intents: RefCell<Intents>,
    /// The state file as it is in the store.
    saved: RefCell<String>,
    /// The stack's name, for a state that lacks it. It is written only along with another change,
    /// since a run that changes nothing leaves the file's bytes alone.
    unrecorded_name: Cell<Option<String>>,
    queue: RefCell<Batch>,
    /// The write under way. It is kept here, so that a step that is cancelled leaves it for the
    /// next step to finish: its lines belong to other steps too.
    writing: tokio::sync::Mutex<Option<BoxFuture<'a, Result<()>>>>,
    /// How many batches were taken from the queue, and how many of those are written.
    taken: Cell<u64>,
    written: Cell<u64>,
    failure: RefCell<Option<Error>>,
}

/// Lines that are not written yet.
#[derive(Default)]
struct Batch {
    lines: String,
    is_durable: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(
        store: &'a dyn Store,
        vault: Option<&'a Vault>,
        state: State,
        intents: Intents,
        saved: String,
    ) -> Self {
        Self {
            store,
            vault,
            state: state.into(),
            intents: intents.into(),
            saved: saved.into(),
            unrecorded_name: Cell::default(),
            queue: RefCell::default(),
            writing: tokio::sync::Mutex::default(),
            taken: Cell::new(0),
            written: Cell::new(0),
            failure: RefCell::default(),
        }
    }

    /// Has the next change of the file record the stack's name as well.
    pub fn naming(self, name: Option<String>) -> Self {
        self.unrecorded_name.set(name);
        self
    }

    /// Saves, and starts a journal for the changes that follow.
    pub async fn begin(&self) -> Result<()> {
        self.write_state().await?;
        self.restart_journal().await
    }

    /// Saves. A journal remains only while a create is open.
    pub async fn finish(&self) -> Result<()> {
        self.write_state().await?;
        if self.intents.borrow().is_empty() {
            return self.store.restart_journal("").await;
        }
        self.restart_journal().await
    }

    async fn write_state(&self) -> Result<()> {
        let mut text = format::render(&self.state.borrow(), self.vault)?;
        let is_same = {
            let saved = self.saved.borrow();
            *saved == text || journal::base(&saved) == journal::base(&text)
        };
        if is_same {
            return Ok(());
        }
        if let Some(name) = self.unrecorded_name.take() {
            self.state.borrow_mut().stack = Some(name);
            text = format::render(&self.state.borrow(), self.vault)?;
        }
        self.store.write_state(&text).await?;
        self.saved.replace(text);
        Ok(())
    }

    async fn restart_journal(&self) -> Result<()> {
        let mut lines = journal::header(&self.saved.borrow(), &self.state.borrow())?;
        // State has these too, but git can put another state in its place before the next run.
        for (key, secret) in &self.state.borrow().generated {
            lines += &Entry::Generated(key.clone(), secret.clone()).line(self.vault)?;
        }
        for (address, record) in self.intents.borrow().values() {
            lines += &Entry::Intent(address.clone(), record.clone()).line(self.vault)?;
        }
        self.store.restart_journal(&lines).await
    }

    /// Whether a request was sent whose outcome is not recorded yet.
    pub fn has_open_requests(&self) -> bool {
        !self.intents.borrow().is_empty() || self.state.borrow().has_open_call()
    }

    /// Why the journal can take no more, if it cannot.
    pub fn failure(&self) -> Option<Error> {
        self.failure.borrow().clone()
    }

    /// Makes a change. Steps that come here together share one write and one sync.
    pub async fn note(&self, entry: Entry) -> Result<()> {
        let line = entry.line(self.vault)?;
        {
            let mut queue = self.queue.borrow_mut();
            queue.lines.push_str(&line);
            queue.is_durable |= entry.is_durable();
        }
        entry.apply(&mut self.state.borrow_mut(), &mut self.intents.borrow_mut());
        let own_batch = self.taken.get() + 1;
        let mut writing = self.writing.lock().await;
        while self.written.get() < own_batch && self.failure().is_none() {
            if writing.is_none() {
                // Lets the steps that are ready add their lines first.
                tokio::task::yield_now().await;
            }
            let write = writing.get_or_insert_with(|| {
                let batch = self.queue.take();
                self.taken.set(self.taken.get() + 1);
                self.store.append_journal(batch.lines, batch.is_durable)
            });
            let outcome = write.await;
            *writing = None;
            self.written.set(self.taken.get());
            self.failure.replace(outcome.err());
        }
        self.failure().map_or(Ok(()), Err)
    }
}

//! State while it changes: each change is made in memory and appended to the journal.

use std::cell::{Cell, RefCell};

use kyku::{Error, Result};

use crate::crypto::vault::Vault;
use crate::state::journal::{self, Entry, Intents};
use crate::state::store::Store;
use crate::state::{State, format};

pub struct Ledger<'a> {
    store: &'a dyn Store,
    vault: Option<&'a Vault>,
    pub state: RefCell<State>,
    intents: RefCell<Intents>,
    /// The state file as it is in the store.
    saved: RefCell<String>,
    /// Lines that are not written yet, and whether one of them must reach the disk.
    queue: RefCell<(String, bool)>,
    /// How many batches of lines were taken from the queue, and how many of those were written.
    taken: Cell<u64>,
    written: tokio::sync::Mutex<u64>,
    failure: RefCell<Option<Error>>,
}

impl<'a> Ledger<'a> {
    pub fn new(
        store: &'a dyn Store,
        vault: Option<&'a Vault>,
        state: State,
        intents: Intents,
        saved: String,
    ) -> Self {
        let (state, intents, saved) = (state.into(), intents.into(), saved.into());
        Self {
            store,
            vault,
            state,
            intents,
            saved,
            queue: RefCell::default(),
            taken: Cell::new(0),
            written: 0.into(),
            failure: RefCell::default(),
        }
    }

    /// Writes state if it has changed, and leaves in the journal only the open creates and the
    /// generated secrets that they may hold. With `goes_on`, it is then ready for more.
    pub async fn save(&self, goes_on: bool) -> Result<()> {
        let text = format::render(&self.state.borrow(), self.vault)?;
        if *self.saved.borrow() != text
            && journal::base(&self.saved.borrow()) != journal::base(&text)
        {
            self.store.write_state(&text).await?;
        }
        let mut lines = String::new();
        if goes_on || !self.intents.borrow().is_empty() {
            lines = journal::header(&text, &self.state.borrow())?;
            // State has these too, but git can put another state in its place before the next run.
            for (key, secret) in &self.state.borrow().generated {
                lines += &Entry::Generated(key.clone(), secret.clone()).line(self.vault)?;
            }
            for (address, record) in self.intents.borrow().values() {
                lines += &Entry::Intent(address.clone(), record.clone()).line(self.vault)?;
            }
        }
        self.saved.replace(text);
        self.store.restart_journal(&lines).await
    }

    /// Why the journal can take no more, if it cannot.
    pub fn failure(&self) -> Option<Error> {
        self.failure.borrow().clone()
    }

    /// Makes a change. Steps that come here together share one write and one sync.
    pub async fn note(&self, entry: Entry) -> Result<()> {
        let line = entry.line(self.vault)?;
        // Whatever else a power cut takes, the next run can read from the cloud again.
        let is_durable = match &entry {
            Entry::Intent(..) => true,
            Entry::Created(_, record) => record.has_secret(),
            _ => false,
        };
        entry.apply(&mut self.state.borrow_mut(), &mut self.intents.borrow_mut());
        let batch = self.taken.get() + 1;
        {
            let mut queue = self.queue.borrow_mut();
            queue.0.push_str(&line);
            queue.1 |= is_durable;
        }
        let mut written = self.written.lock().await;
        if *written < batch && self.failure().is_none() {
            tokio::task::yield_now().await;
            let (lines, is_durable) = self.queue.take();
            self.taken.set(self.taken.get() + 1);
            self.failure.replace(self.store.append_journal(lines, is_durable).await.err());
            *written = self.taken.get();
        }
        self.failure().map_or(Ok(()), Err)
    }
}

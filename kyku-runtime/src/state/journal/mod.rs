//! The journal: a line for each change since state was last written, so that a crash loses nothing.

mod replay;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use kyku::__private::Address;
use kyku::{Error, ResourceId, Result};
use serde::{Deserialize, Serialize};

use super::format::{Block, GeneratedBlock};
use super::{AccountRecord, Generated, Record, State, Status};
use crate::crypto::digest;
use crate::crypto::meta::Meta;
use crate::crypto::vault::Vault;
use crate::record_key::RecordKey;

const VERSION: u32 = 2;

/// Creates that were journaled, and whose outcome is not known, by token.
pub type Intents = BTreeMap<String, (Address, Record)>;

/// A change to state.
pub enum Entry {
    /// A create is about to be sent. The record has no id yet.
    Intent(Address, Record),
    /// The create with this token is open no more. It made nothing, unless it is also lost.
    Abandon(String),
    /// One request of a create had no known outcome, and may yet take effect.
    Lost(Address, Record),
    /// A create made this object.
    Created(Address, Record),
    Put(RecordKey, Record),
    /// The object is gone.
    Remove(RecordKey),
    /// The object is forgotten, and lives on.
    Retain(RecordKey),
    Generated(String, Generated),
    Account(String, AccountRecord),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line {
    Start(Box<Header>),
    Intent(String, Box<Block>),
    Abandon(String),
    Lost(String, Box<Block>),
    Created(String, Box<Block>),
    Put(String, Box<Block>),
    Remove(String),
    Retain(String),
    Generated(String, GeneratedBlock),
    Account(String, AccountRecord),
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// The [`base`] of the state that it started from.
    base: String,
    prefix: String,
    key: Option<Meta>,
}

/// Tells one state file from another, whatever git did to its line ends.
pub fn base(state_text: &str) -> String {
    digest(state_text.trim_start_matches('\u{feff}').replace('\r', ""), 32)
}

/// The first line of a journal over the state with this text.
pub fn header(state_text: &str, state: &State) -> Result<String> {
    let header = Header {
        version: VERSION,
        base: base(state_text),
        prefix: state.prefix.clone(),
        key: state.encryption.clone(),
    };
    Ok(serde_json::to_string(&Line::Start(Box::new(header)))? + "\n")
}

impl Entry {
    pub fn line(&self, vault: Option<&Vault>) -> Result<String> {
        let sealed = |key: &RecordKey, record: &Record, line: fn(String, Box<Block>) -> Line| {
            let block = Block::seal(&[(key, record)], vault)?;
            Ok::<_, Error>(line(key.address.resource.to_string(), Box::new(block)))
        };
        let current = RecordKey::current;
        let line = match self {
            Self::Intent(address, record) => sealed(&current(address), record, Line::Intent)?,
            Self::Lost(address, record) => sealed(&current(address), record, Line::Lost)?,
            Self::Created(address, record) => sealed(&current(address), record, Line::Created)?,
            Self::Put(key, record) => sealed(key, record, Line::Put)?,
            Self::Abandon(token) => Line::Abandon(token.clone()),
            Self::Remove(key) => Line::Remove(key.to_string()),
            Self::Retain(key) => Line::Retain(key.to_string()),
            Self::Generated(key, generated) => {
                Line::Generated(key.clone(), GeneratedBlock::seal(key, generated, vault)?)
            }
            Self::Account(provider, account) => Line::Account(provider.clone(), account.clone()),
        };
        Ok(serde_json::to_string(&line)? + "\n")
    }

    fn read(line: Line, vault: Option<&Vault>) -> Result<Option<Self>> {
        let damaged_entry = |id: &str| damaged(format!("an entry for `{id}`"));
        let open = |id: &str, block: Box<Block>| {
            let mut records = block.open(&ResourceId::parse(id)?, vault)?;
            // A second record, or one of no kind, would be dropped from state without a word.
            match records.pop() {
                Some((key, record)) if records.is_empty() && !record.kind.is_empty() => {
                    Ok((key, record))
                }
                _ => Err(damaged_entry(id)),
            }
        };
        let of_create = |id: &str, block, entry: fn(Address, Record) -> Self| {
            let (key, record) = open(id, block)?;
            // State files a lost create under its token, and could not be written with a bad one.
            ResourceId::parse(&record.token).map_err(|_| damaged_entry(id))?;
            Ok::<_, Error>(Some(entry(key.address, record)))
        };
        Ok(match line {
            Line::Start(_) => None,
            Line::Intent(id, block) => of_create(&id, block, Self::Intent)?,
            Line::Lost(id, block) => of_create(&id, block, Self::Lost)?,
            Line::Created(id, block) => of_create(&id, block, Self::Created)?,
            Line::Put(id, block) => {
                let (key, record) = open(&id, block)?;
                Some(Self::Put(key, record))
            }
            Line::Abandon(token) => Some(Self::Abandon(token)),
            Line::Remove(key) => Some(Self::Remove(RecordKey::parse(&key)?)),
            Line::Retain(key) => Some(Self::Retain(RecordKey::parse(&key)?)),
            Line::Generated(key, block) => {
                Some(Self::Generated(key.clone(), block.open(&key, vault)?))
            }
            Line::Account(provider, account) => Some(Self::Account(provider, account)),
        })
    }

    /// Whether it must outlive a power cut: it announces a request, or holds a secret that the cloud
    /// tells only once, or an object that no search would find. All else, the next run can read from the cloud again.
    pub fn is_durable(&self) -> bool {
        match self {
            Self::Intent(..) => true,
            Self::Created(_, record) => record.has_secret() || record.is_of_plugin(),
            Self::Put(_, record) => {
                record.status == Status::Deleting || !record.attempts.is_empty()
            }
            _ => false,
        }
    }

    /// Makes the change. A run and its replay both go through here, so they cannot disagree.
    pub fn apply(self, state: &mut State, intents: &mut Intents) {
        match self {
            Self::Intent(address, record) => {
                intents.insert(record.token.clone(), (address, record));
            }
            Self::Abandon(token) => {
                intents.remove(&token);
            }
            Self::Lost(address, record) => state.note_lost_create(address, record),
            Self::Created(address, record) => {
                intents.remove(&record.token);
                state.supersede(&address, record);
            }
            Self::Put(key, record) => {
                state.records.insert(key, record);
            }
            Self::Remove(key) => {
                state.records.remove(&key);
            }
            Self::Retain(key) => state.retain(&key),
            Self::Generated(key, generated) => {
                if state.generated.get(&key).is_none_or(|kept| kept.version < generated.version) {
                    state.generated.insert(key, generated);
                }
            }
            Self::Account(provider, account) => {
                state.accounts.insert(provider, account);
            }
        }
    }
}

fn damaged(what: String) -> Error {
    Error::new(format!("{what} is damaged"))
        .help("move the journal away, then run `import --strays` to find what its run created")
}

/// A journal that an earlier run left.
pub struct Journal {
    header: Box<Header>,
    lines: Vec<Line>,
}

impl Journal {
    /// `None` if there is nothing in it. A last line without its end was torn by the crash, and is ignored.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let mut journal: Option<Self> = None;
        let whole =
            bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let mut lines = whole.enumerate().peekable();
        while let Some((index, line)) = lines.next() {
            match (serde_json::from_slice(line), &mut journal) {
                (Ok(Line::Start(header)), _) if header.version > VERSION => {
                    return Err(Error::new("a newer version of Kyku wrote it")
                        .help("finish that run with the newer version"));
                }
                (Ok(Line::Start(header)), _) => journal = Some(Self { header, lines: Vec::new() }),
                (Ok(line), Some(journal)) => journal.lines.push(line),
                // After a power cut, the end of a file can be there before its middle.
                (Err(_), _) if lines.peek().is_none() => {}
                _ => return Err(damaged(format!("line {}", index + 1))),
            }
        }
        Ok(journal.filter(|journal| !journal.lines.is_empty()))
    }

    pub fn key(&self) -> Option<&Meta> {
        self.header.key.as_ref()
    }

    pub fn prefix(&self) -> &str {
        &self.header.prefix
    }

    /// Brings `state` up to date, and returns the creates that are still open.
    pub fn replay(
        self,
        state: &mut State,
        state_text: &str,
        vault: Option<&Vault>,
    ) -> Result<Intents> {
        let same_base = self.header.base == base(state_text);
        let mut intents = Intents::new();
        for line in self.lines {
            match Entry::read(line, vault)? {
                Some(entry) if same_base => entry.apply(state, &mut intents),
                Some(entry) => replay::over_another_state(entry, state, &mut intents),
                None => {}
            }
        }
        let recorded: HashSet<_> = state.records.values().map(|record| &record.token).collect();
        intents.retain(|token, _| !recorded.contains(token));
        Ok(intents)
    }
}

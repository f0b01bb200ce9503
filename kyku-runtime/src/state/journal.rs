//! The journal: a line for each change since state was last written, so that a crash loses nothing.

use std::collections::{BTreeMap, HashSet};

use kyku::__private::Address;
use kyku::{Error, ResourceId, Result};
use serde::{Deserialize, Serialize};

use super::format::{Block, GeneratedBlock};
use super::{AccountRecord, Generated, Record, State};
use crate::crypto::digest;
use crate::crypto::vault::{Meta, Vault};

const VERSION: u32 = 1;

/// Creates that were journaled, and whose outcome is not known, by token.
pub type Intents = BTreeMap<String, (Address, Record)>;

/// A change to state.
pub enum Entry {
    /// A create is about to be sent. The record has no id yet.
    Intent(Address, Record),
    /// The create with this token certainly made nothing.
    Abandon(String),
    /// A create made this object.
    Created(Address, Record),
    Put(Address, Record),
    Remove(Address),
    Retain(Address),
    Generated(String, Generated),
    Account(String, AccountRecord),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line {
    Start(Box<Header>),
    Intent(String, Box<Block>),
    Abandon(String),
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
        let block =
            |address: &Address, record| Block::seal(&[(address, record)], vault).map(Box::new);
        let line = match self {
            Self::Intent(address, record) => {
                Line::Intent(address.resource.to_string(), block(address, record)?)
            }
            Self::Created(address, record) => {
                Line::Created(address.resource.to_string(), block(address, record)?)
            }
            Self::Put(address, record) => {
                Line::Put(address.resource.to_string(), block(address, record)?)
            }
            Self::Abandon(token) => Line::Abandon(token.clone()),
            Self::Remove(address) => Line::Remove(address.to_string()),
            Self::Retain(address) => Line::Retain(address.to_string()),
            Self::Generated(key, generated) => {
                Line::Generated(key.clone(), GeneratedBlock::seal(key, generated, vault)?)
            }
            Self::Account(provider, account) => Line::Account(provider.clone(), account.clone()),
        };
        Ok(serde_json::to_string(&line)? + "\n")
    }

    fn read(line: Line, vault: Option<&Vault>) -> Result<Option<Self>> {
        let open = |id: &str,
                    block: Box<Block>,
                    entry: fn(Address, Record) -> Self|
         -> Result<Option<Self>> {
            Ok(block
                .open(&ResourceId::parse(id)?, vault)?
                .pop()
                .map(|(address, record)| entry(address, record)))
        };
        Ok(Some(match line {
            Line::Start(_) => return Ok(None),
            Line::Intent(id, block) => return open(&id, block, Self::Intent),
            Line::Created(id, block) => return open(&id, block, Self::Created),
            Line::Put(id, block) => return open(&id, block, Self::Put),
            Line::Abandon(token) => Self::Abandon(token),
            Line::Remove(address) => Self::Remove(Address::parse(&address)?),
            Line::Retain(address) => Self::Retain(Address::parse(&address)?),
            Line::Generated(key, block) => Self::Generated(key.clone(), block.open(&key, vault)?),
            Line::Account(provider, account) => Self::Account(provider, account),
        }))
    }

    /// Makes the change. A run and its replay both go through here, so they cannot disagree.
    pub fn apply(self, state: &mut State, intents: &mut Intents) {
        match self {
            Self::Intent(address, record) => {
                drop(intents.insert(record.token.clone(), (address, record)))
            }
            Self::Abandon(token) => drop(intents.remove(&token)),
            Self::Created(address, record) => {
                intents.remove(&record.token);
                state.supersede(&address, record);
            }
            Self::Put(address, record) => drop(state.records.insert(address, record)),
            Self::Remove(address) => drop(state.records.remove(&address)),
            Self::Retain(address) => state.retain(&address),
            Self::Generated(key, generated) => {
                if state.generated.get(&key).is_none_or(|kept| kept.version < generated.version) {
                    state.generated.insert(key, generated);
                }
            }
            Self::Account(provider, account) => drop(state.accounts.insert(provider, account)),
        }
    }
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
                _ => {
                    return Err(Error::new(format!("line {} is damaged", index + 1))
                        .help("move the journal away, then run `import --strays` to find what its run created"));
                }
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

    /// Brings `state` up to date, and returns the creates that are still open. Over another state
    /// than it started from, such as after a switch of branch, only creates and secrets count.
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
                Some(Entry::Created(address, record)) => {
                    Entry::Intent(address, record).apply(state, &mut intents)
                }
                Some(entry @ (Entry::Intent(..) | Entry::Abandon(_) | Entry::Generated(..))) => {
                    entry.apply(state, &mut intents)
                }
                Some(Entry::Put(..) | Entry::Remove(_) | Entry::Retain(_) | Entry::Account(..))
                | None => {}
            }
        }
        let recorded: HashSet<_> = state.records.values().map(|record| &record.token).collect();
        intents.retain(|token, _| !recorded.contains(token));
        Ok(intents)
    }
}

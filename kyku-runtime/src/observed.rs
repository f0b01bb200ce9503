//! What a refresh saw, as plain data, and whose an object is.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kyku::__private::Address;
use kyku::provider::{Kind, Mark, Object};
use kyku::{Error, Json, Result};

use crate::eval::Known;
use crate::keys::has_mark;
use crate::record_key::RecordKey;
use crate::state::Record;

/// What the clouds hold.
#[derive(Default)]
pub struct Observed {
    pub objects: HashMap<RecordKey, Object>,
    /// The records whose objects are gone. They have been taken out of state.
    pub gone: BTreeMap<RecordKey, Record>,
    pub known: Known,
    /// The earlier address of each object that another declaration has taken over.
    pub taken_over: HashMap<Address, Address>,
    /// The parts that ask to be replaced if the cloud refuses their update, as it has: and why.
    pub refused_updates: HashMap<Address, String>,
    pub strays: Vec<Stray>,
    pub warnings: Vec<Error>,
}

/// An object with this stack's mark that state does not hold. It is reported, and never changed.
pub struct Stray {
    pub provider: Arc<str>,
    pub kind: &'static Kind,
    /// Where it was listed.
    pub scope: Json,
    pub object: Object,
}

impl Stray {
    /// Its address, as its mark has it.
    pub fn marked_id(&self) -> &str {
        self.object.mark.as_ref().map_or("", |mark| &mark.id)
    }

    pub fn token(&self) -> &str {
        self.object.mark.as_ref().map_or("", |mark| &mark.token)
    }
}

/// Refuses an object that could carry the mark of this stack and this part, and does not.
pub fn check_owner(
    kind: &Kind,
    address: &Address,
    record: &Record,
    object: &Object,
    prefix: &str,
) -> Result<()> {
    if !has_mark(kind) || record.adopted {
        return Ok(());
    }
    let fault = match &object.mark {
        None => "has lost this stack's tag".to_owned(),
        Some(mark) if mark.stack != prefix => {
            format!("has the tag of another stack, {}", mark.stack)
        }
        // After a move the id tag is the old one, for a while or for ever. The token still tells.
        Some(mark) if mark.id == Mark::id_of(address) || record.knows_token(mark) => return Ok(()),
        Some(mark) => format!("is tagged as another resource, {:?}", mark.id),
    };
    Err(Error::new(format!(
        "the {} {} {fault}, so Kyku will not change or delete it",
        kind.name, record.id
    ))
    .help("if it is this resource's, `import` it again; if not, restore state from git, or forget it with `state rm`"))
}

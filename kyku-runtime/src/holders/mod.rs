//! Who can open a state: getting its key from one holder, and wrapping a key for each.

#[cfg(feature = "age")]
mod age;
#[cfg(not(feature = "age"))]
#[path = "without_age.rs"]
mod age;
mod passphrase;
#[cfg(test)]
mod tests;
mod unlock;
mod wrap;

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

use kyku::keys::KeyWrapper;
pub use unlock::{Need, with_passphrase};
pub use wrap::{Grantee, check_name};

use crate::crypto::cipher::Key;
use crate::crypto::passphrase::{Keeper, Sources};

pub const AGE: &str = "age";
pub const SSH: &str = "ssh";

/// All that one command has to open states with. Each is read or asked for once, and only if it
/// is needed.
pub struct Keychain {
    pub passphrase: Keeper,
    identity_file: Option<PathBuf>,
    identity: OnceCell<age::Identity>,
    wrappers: Vec<Arc<dyn KeyWrapper>>,
    /// The data keys that were unwrapped so far. A journal has its state's, as a rule.
    opened: RefCell<Vec<Key>>,
}

impl Keychain {
    pub fn new(sources: Sources, wrappers: Vec<Arc<dyn KeyWrapper>>) -> Self {
        Self {
            identity_file: sources.identity.clone(),
            identity: OnceCell::new(),
            wrappers,
            opened: RefCell::default(),
            passphrase: Keeper::new(sources),
        }
    }

    pub fn has_identity(&self) -> bool {
        self.identity_file.is_some()
    }

    fn can_ask(&self) -> bool {
        self.passphrase.can_ask()
    }

    fn wrapper(&self, kind: &str) -> Option<&dyn KeyWrapper> {
        self.wrappers.iter().find(|wrapper| wrapper.kind() == kind).map(|wrapper| &**wrapper)
    }
}

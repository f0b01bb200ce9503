//! Which object of a part is meant.

use std::fmt;
use std::sync::Arc;

use kyku::__private::Address;
use kyku::Result;

/// What joins a part's name and a superseded object's suffix, in the state file and in messages.
const SUPERSEDED: &str = "~superseded-";

/// The key of a record in state. A part has one current object, and may have superseded ones,
/// which stay in state until they are deleted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordKey {
    pub address: Address,
    /// What tells a superseded object from the part's others.
    superseded: Option<Arc<str>>,
}

impl RecordKey {
    pub fn current(address: &Address) -> Self {
        Self { address: address.clone(), superseded: None }
    }

    pub fn superseded(address: &Address, suffix: &str) -> Self {
        Self { address: address.clone(), superseded: Some(suffix.into()) }
    }

    pub fn is_superseded(&self) -> bool {
        self.superseded.is_some()
    }

    /// Reads the printed form.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self::from_written(Address::parse(text)?))
    }

    /// The key that the state file writes as this address.
    pub fn from_written(written: Address) -> Self {
        match written.part.as_ref().and_then(|part| part.split_once(SUPERSEDED)) {
            Some(("", suffix)) => Self::superseded(&Address::main(&written.resource), suffix),
            Some((part, suffix)) => {
                Self::superseded(&Address::part(&written.resource, part), suffix)
            }
            None => Self::current(&written),
        }
    }

    /// The name that the state file writes it under, among its resource's `parts`.
    pub fn written_part(&self) -> Option<String> {
        let part = self.address.part.as_deref();
        match &self.superseded {
            Some(suffix) => Some(format!("{}{SUPERSEDED}{suffix}", part.unwrap_or_default())),
            None => part.map(str::to_owned),
        }
    }
}

impl fmt::Display for RecordKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.written_part() {
            Some(part) => write!(f, "{}#{part}", self.address.resource),
            None => write!(f, "{}", self.address.resource),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_printed_form_reads_back() {
        for (text, address, is_superseded) in [
            ("web", "web", false),
            ("web#disk", "web#disk", false),
            ("web#~superseded-0a1b", "web", true),
            ("web#disk~superseded-0a1b", "web#disk", true),
        ] {
            let key = RecordKey::parse(text).unwrap();
            assert_eq!(key.to_string(), text);
            assert_eq!(key.address.to_string(), address);
            assert_eq!(key.is_superseded(), is_superseded);
        }
    }
}

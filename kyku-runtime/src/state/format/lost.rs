//! A lost create, as the file holds it.

use kyku::__private::Address;
use kyku::{ResourceId, Result};
use serde::{Deserialize, Serialize};

use super::Block;
use crate::crypto::damaged;
use crate::crypto::vault::Vault;
use crate::record_key::RecordKey;
use crate::state::{LostCreate, Record};

#[derive(Serialize, Deserialize)]
pub struct LostBlock {
    address: String,
    kind: String,
    token: String,
    /// Its ciphertext is bound to the token in place of a resource's id, and so to no other place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    record: Option<Block>,
}

impl LostBlock {
    pub fn seal(lost: &LostCreate, vault: Option<&Vault>) -> Result<Self> {
        let LostCreate { address, record } = lost;
        let mut block = Self {
            address: address.to_string(),
            kind: record.kind.clone(),
            token: record.token.clone(),
            record: None,
        };
        if !lost.is_bare() {
            block.record =
                Some(Block::seal(&[(&RecordKey::parse(&record.token)?, record)], vault)?);
        }
        Ok(block)
    }

    pub fn open(self, vault: Option<&Vault>) -> Result<LostCreate> {
        let address = Address::parse(&self.address).map_err(|error| damaged(error.message()))?;
        let mut record = Record { kind: self.kind, token: self.token, ..Record::default() };
        if let Some(block) = self.record {
            let owner =
                ResourceId::parse(&record.token).map_err(|error| damaged(error.message()))?;
            if let Some((_, whole)) = block.open(&owner, vault)?.pop() {
                record = whole;
            }
        }
        Ok(LostCreate { address, record })
    }
}

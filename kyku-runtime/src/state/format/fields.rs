//! Values on their way into and out of one block of the file.

use std::collections::BTreeMap;

use kyku::{Error, Json, Result};

use crate::crypto::damaged;
use crate::crypto::vault::{PREFIX, Vault};
use crate::data::{Content, Data, Missing};

/// The JSON Pointer of each encrypted value of a block, with its origin if it has one.
pub type EncryptedFields = BTreeMap<String, String>;

/// A JSON Pointer, one key deeper.
pub fn join(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

pub struct Sealer<'a> {
    owner: &'a str,
    vault: Option<&'a Vault>,
    fields: EncryptedFields,
}

impl<'a> Sealer<'a> {
    pub fn new(owner: &'a str, vault: Option<&'a Vault>) -> Self {
        Self { owner, vault, fields: EncryptedFields::new() }
    }

    pub fn seal(&mut self, pointer: &str, data: &Data) -> Result<Json> {
        let (content, origin) = match data {
            Data::Plain(Json::String(text)) if text.starts_with(PREFIX) => {
                (&Content::Clear(text.as_str().into()), None)
            }
            Data::Plain(json) => return Ok(json.clone()),
            Data::Map(entries) => return Ok(Json::Object(self.seal_each(pointer, entries)?)),
            Data::List(items) => return Ok(Json::Array(self.seal_items(pointer, items)?)),
            Data::Unknown { .. } => {
                return Err(Error::new(format!(
                    "the value at {pointer} is not known yet, and cannot be stored"
                )));
            }
            Data::Secret(hidden) => (&hidden.content, hidden.origin.clone()),
        };
        let sealed = match (content, self.vault) {
            (Content::Clear(json), Some(vault)) => vault.seal(self.owner, pointer, json)?,
            (Content::Sealed(sealed), None) => sealed.clone(),
            (Content::Missing(missing), _) => return Err(missing.error()),
            (Content::Clear(_), None) | (Content::Sealed(_), Some(_)) => {
                return Err(Missing::Passphrase.error());
            }
        };
        self.fields.insert(pointer.to_owned(), origin.unwrap_or_default());
        Ok(sealed.into())
    }

    pub fn seal_items(&mut self, pointer: &str, items: &[Data]) -> Result<Vec<Json>> {
        let each = items.iter().enumerate();
        each.map(|(index, item)| self.seal(&format!("{pointer}/{index}"), item)).collect()
    }

    pub fn seal_each<M: FromIterator<(String, Json)>>(
        &mut self,
        pointer: &str,
        entries: &BTreeMap<String, Data>,
    ) -> Result<M> {
        entries
            .iter()
            .map(|(key, value)| Ok((key.clone(), self.seal(&join(pointer, key), value)?)))
            .collect()
    }

    pub fn finish(self) -> EncryptedFields {
        self.fields
    }
}

pub struct Opener<'a> {
    owner: &'a str,
    vault: Option<&'a Vault>,
    fields: &'a EncryptedFields,
    /// Whether the mask learns what is opened.
    masks: bool,
}

impl<'a> Opener<'a> {
    pub fn new(owner: &'a str, vault: Option<&'a Vault>, fields: &'a EncryptedFields) -> Self {
        Self { owner, vault, fields, masks: true }
    }

    pub fn unmasked(&self) -> Self {
        Self { masks: false, ..*self }
    }

    pub fn open(&self, pointer: &str, json: Json) -> Result<Data> {
        match json {
            Json::String(sealed) if sealed.starts_with(PREFIX) => {
                let content = match self.vault {
                    Some(vault) if self.masks => {
                        Content::Clear(vault.open(self.owner, pointer, &sealed)?)
                    }
                    Some(vault) => {
                        Content::Clear(vault.open_unmasked(self.owner, pointer, &sealed)?)
                    }
                    None => Content::Sealed(sealed),
                };
                Ok(Data::secret(
                    content,
                    self.fields.get(pointer).filter(|origin| !origin.is_empty()).cloned(),
                ))
            }
            _ if self.fields.contains_key(pointer) => Err(self.plaintext(pointer)),
            other if self.fields.is_empty() && !has_ciphertext(&other) => Ok(other.into()),
            Json::Object(entries) => self.open_each(pointer, entries).map(Data::Map),
            Json::Array(items) => self.open_items(pointer, items).map(Data::List),
            plain => Ok(Data::Plain(plain)),
        }
    }

    pub fn open_items(&self, pointer: &str, items: Vec<Json>) -> Result<Vec<Data>> {
        let each = items.into_iter().enumerate();
        each.map(|(index, item)| self.open(&format!("{pointer}/{index}"), item)).collect()
    }

    pub fn open_each(
        &self,
        pointer: &str,
        entries: impl IntoIterator<Item = (String, Json)>,
    ) -> Result<BTreeMap<String, Data>> {
        entries
            .into_iter()
            .map(|(key, value)| self.open(&join(pointer, &key), value).map(|value| (key, value)))
            .collect()
    }

    pub fn plaintext(&self, place: &str) -> Error {
        let owner =
            if self.owner.is_empty() { String::new() } else { format!(" of {:?}", self.owner) };
        damaged(format!("it has plaintext at {place}{owner}, where a secret belongs"))
    }
}

pub fn has_ciphertext(json: &Json) -> bool {
    match json {
        Json::String(text) => text.starts_with(PREFIX),
        Json::Array(items) => items.iter().any(has_ciphertext),
        Json::Object(entries) => entries.values().any(has_ciphertext),
        Json::Null | Json::Bool(_) | Json::Number(_) => false,
    }
}

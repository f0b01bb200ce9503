//! What a ticket says, and the encryption of a reply under its key.

use std::fmt;

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::provider::plugin::Ticket;
use kyku::{Error, Result};

const NONCE_BYTES: usize = 12;

/// The name of one supervisor's log. It is a number, so that no ticket can name any other file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LogId(pub u64);

impl LogId {
    pub fn random() -> Result<Self> {
        Ok(Self(getrandom::u64()?))
    }

    pub fn file_name(self) -> String {
        format!("{:016x}.log", self.0)
    }
}

/// One call in one log. It is written as the log's file name, a colon and the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub log: LogId,
    pub number: u64,
}

impl Place {
    pub fn parse(text: &str) -> Result<Self> {
        let parsed = text.split_once(".log:").and_then(|(log, number)| {
            Some(Self {
                log: LogId(u64::from_str_radix(log, 16).ok()?),
                number: number.parse().ok()?,
            })
        });
        parsed.ok_or_else(|| Error::new(format!("`{text:.80}` is not the place of a call")))
    }

    /// A ticket for this place, with a new key.
    pub fn ticket(self) -> Result<Ticket> {
        let mut key = [0; 32];
        getrandom::fill(&mut key)?;
        Ok(Ticket { place: self.to_string(), key: BASE64.encode(key) })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.log.file_name(), self.number)
    }
}

/// Encrypts the reply to one call, bound to its place so that it cannot pass for another's.
pub(super) struct Seal {
    place: Place,
    cipher: Aes256Gcm,
}

impl Seal {
    pub fn new(place: Place, key: &str) -> Result<Self> {
        let cipher = BASE64.decode(key).ok().and_then(|key| Aes256Gcm::new_from_slice(&key).ok());
        Ok(Self { place, cipher: cipher.ok_or_else(|| Error::new("the call's key is damaged"))? })
    }

    pub fn encrypt(&self, reply: &[u8]) -> Result<String> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce)?;
        let place = self.place.to_string();
        let sealed =
            self.cipher.encrypt(&nonce.into(), Payload { msg: reply, aad: place.as_bytes() });
        let sealed = sealed.map_err(|_| Error::new("the reply cannot be encrypted"))?;
        Ok(BASE64.encode([&nonce[..], &sealed].concat()))
    }

    pub fn decrypt(&self, text: &[u8]) -> Option<Vec<u8>> {
        let bytes = BASE64.decode(text).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let place = self.place.to_string();
        self.cipher.decrypt(&(*nonce).into(), Payload { msg: sealed, aad: place.as_bytes() }).ok()
    }
}

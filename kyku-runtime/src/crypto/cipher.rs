//! AES-256-GCM, with the IV in front of the ciphertext.

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use kyku::{Error, Result};
use zeroize::Zeroizing;

pub const IV_BYTES: usize = 12;
pub const TAG_BYTES: usize = 16;

pub type Key = Zeroizing<[u8; 32]>;
pub type Plaintext = Zeroizing<Vec<u8>>;

pub struct Cipher(Aes256Gcm);

impl Cipher {
    pub fn new(key: &Key) -> Self {
        Self(Aes256Gcm::new((&**key).into()))
    }

    /// The IV, the ciphertext and the tag, one after the other.
    pub fn encrypt(&self, iv: [u8; IV_BYTES], binding: &str, text: &[u8]) -> Result<Vec<u8>> {
        let payload = Payload { msg: text, aad: binding.as_bytes() };
        let sealed = self
            .0
            .encrypt(&iv.into(), payload)
            .map_err(|_| Error::new("cannot encrypt a value"))?;
        Ok([&iv[..], &sealed].concat())
    }

    pub fn decrypt(&self, binding: &str, sealed: &[u8]) -> Option<Plaintext> {
        let (iv, sealed) = sealed.split_first_chunk::<IV_BYTES>()?;
        let payload = Payload { msg: sealed, aad: binding.as_bytes() };
        self.0.decrypt(&(*iv).into(), payload).ok().map(Zeroizing::new)
    }
}

/// The key with these bytes, if there are as many as a key has.
pub fn key_from(bytes: &[u8]) -> Option<Key> {
    bytes.try_into().ok().map(Zeroizing::new)
}

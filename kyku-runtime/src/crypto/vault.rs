//! Field encryption: AES-256-GCM, under a key from PBKDF2.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::{Error, Json, Result};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::passphrase::Passphrase;
use super::{mask, random};

pub const PREFIX: &str = "ENC:";
pub const ITERATIONS: u32 = 600_000;
/// A file cannot make the derivation take more than a few seconds, nor make it worthless.
const ITERATION_BOUNDS: std::ops::RangeInclusive<u32> = 100_000..=10_000_000;
const IV_BYTES: usize = 12;
const TAG_BYTES: usize = 16;
const CHECK_TEXT: &[u8] = b"\"kyku\"";
const CHECK_POINTER: &str = "/encryptionMeta/check";

/// A state file's `encryptionMeta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    algorithm: String,
    kdf: String,
    kdf_params: KdfParams,
    iv: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    check: Option<String>,
    #[serde(flatten)]
    extra: BTreeMap<String, Json>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KdfParams {
    iterations: u32,
    hash: String,
    salt: String,
    #[serde(flatten)]
    extra: BTreeMap<String, Json>,
}

impl Meta {
    pub fn has_check(&self) -> bool {
        self.check.is_some()
    }

    /// Takes over the fields of `earlier` that this version does not know.
    pub fn keep_unknown_fields(&mut self, earlier: &Meta) {
        self.extra.clone_from(&earlier.extra);
        self.kdf_params.extra.clone_from(&earlier.kdf_params.extra);
    }

    fn cipher(&self, passphrase: &Passphrase) -> Result<Aes256Gcm> {
        let KdfParams { iterations, hash, salt, .. } = &self.kdf_params;
        let named = [(&self.algorithm, "aes-256-gcm"), (&self.kdf, "pbkdf2"), (hash, "SHA-256")];
        if let Some((unknown, _)) =
            named.iter().find(|(name, known)| !name.eq_ignore_ascii_case(known))
        {
            return Err(damaged(format!(
                "`encryptionMeta` names {unknown:?}, which this version of Kyku does not know"
            )));
        }
        if !ITERATION_BOUNDS.contains(iterations) {
            return Err(damaged(format!(
                "`encryptionMeta` asks for {iterations} iterations; 100,000 to 10,000,000 are allowed"
            )));
        }
        let salt = BASE64
            .decode(salt)
            .map_err(|_| damaged("the salt in `encryptionMeta` is not base64"))?;
        let key = passphrase.derive_key(&salt, *iterations);
        Aes256Gcm::new_from_slice(key.as_ref())
            .map_err(|_| Error::new("the derived key has the wrong length"))
    }
}

type Plaintext = Zeroizing<Vec<u8>>;

/// The key of one state file.
pub struct Vault {
    cipher: Aes256Gcm,
    meta: Meta,
    /// The last plaintext and ciphertext at each binding, so that an unchanged secret keeps its ciphertext.
    seen: RefCell<HashMap<String, (Plaintext, String)>>,
}

impl Vault {
    /// A new key, with a new salt.
    pub fn create(passphrase: &Passphrase) -> Result<Self> {
        let (salt, iv) = (random::bytes::<16>()?, random::bytes::<IV_BYTES>()?);
        let meta = Meta {
            algorithm: "aes-256-gcm".to_owned(),
            kdf: "pbkdf2".to_owned(),
            kdf_params: KdfParams {
                iterations: ITERATIONS,
                hash: "SHA-256".to_owned(),
                salt: BASE64.encode(salt),
                extra: BTreeMap::new(),
            },
            iv: BASE64.encode(iv),
            check: None,
            extra: BTreeMap::new(),
        };
        let mut vault = Self { cipher: meta.cipher(passphrase)?, meta, seen: RefCell::default() };
        vault.meta.check = Some(vault.encrypt(iv, &binding("", CHECK_POINTER), CHECK_TEXT)?);
        Ok(vault)
    }

    /// The key of an existing file, if the passphrase is right.
    pub fn unlock(meta: &Meta, passphrase: &Passphrase) -> Result<Self> {
        let vault =
            Self { cipher: meta.cipher(passphrase)?, meta: meta.clone(), seen: RefCell::default() };
        let check = meta
            .check
            .as_deref()
            .and_then(|check| vault.decrypt(&binding("", CHECK_POINTER), check));
        if check.is_some_and(|text| text.as_slice() == CHECK_TEXT) {
            return Ok(vault);
        }
        Err(Error::new(format!(
            "wrong passphrase: the one from {} does not open this state",
            passphrase.source()
        ))
        .help(if passphrase.is_padded() {
            "it starts or ends with white space, which counts: remove that if it is no part of it"
        } else {
            "use the passphrase that this environment was last applied or rekeyed with"
        }))
    }

    pub fn meta(&self) -> &Meta {
        &self.meta
    }

    /// Encrypts the value at `pointer` in the block of `owner`.
    pub fn seal(&self, owner: &str, pointer: &str, value: &Json) -> Result<String> {
        let (binding, text) = (binding(owner, pointer), Zeroizing::new(serde_json::to_vec(value)?));
        if let Some((_, sealed)) =
            self.seen.borrow().get(&binding).filter(|(earlier, _)| *earlier == text)
        {
            return Ok(sealed.clone());
        }
        let sealed = self.encrypt(random::bytes()?, &binding, &text)?;
        self.seen.borrow_mut().insert(binding, (text, sealed.clone()));
        Ok(sealed)
    }

    pub fn open(&self, owner: &str, pointer: &str, sealed: &str) -> Result<Json> {
        let binding = binding(owner, pointer);
        let opened = self
            .decrypt(&binding, sealed)
            .and_then(|text| Some((serde_json::from_slice(&text).ok()?, text)));
        let Some((value, text)) = opened else {
            return Err(Error::new(format!(
                "the ciphertext at {binding} does not open: it was altered, or moved from elsewhere, or it is under another key, as after a merge of `state rekey` with a branch that wrote a secret"
            ))
            .help("restore the state file from git, or from the `.backup` file beside it. After such a merge, take the file whole from the branch that applied last (`git checkout BRANCH -- FILE`), and run `state rekey` again if that one has the old passphrase"));
        };
        mask::remember(&value);
        self.seen.borrow_mut().insert(binding, (text, sealed.to_owned()));
        Ok(value)
    }

    fn encrypt(&self, iv: [u8; IV_BYTES], binding: &str, text: &[u8]) -> Result<String> {
        let sealed =
            self.cipher.encrypt(&iv.into(), Payload { msg: text, aad: binding.as_bytes() }).ok();
        let (body, tag) = sealed
            .as_deref()
            .and_then(<[u8]>::split_last_chunk::<TAG_BYTES>)
            .ok_or_else(|| Error::new("cannot encrypt a value"))?;
        Ok(format!("{PREFIX}{}:{}", BASE64.encode([&iv, body].concat()), BASE64.encode(tag)))
    }

    fn decrypt(&self, binding: &str, sealed: &str) -> Option<Zeroizing<Vec<u8>>> {
        let (body, tag) = sealed.strip_prefix(PREFIX)?.split_once(':')?;
        let (body, tag) = (
            BASE64.decode(body).ok()?,
            BASE64.decode(tag).ok().filter(|tag| tag.len() == TAG_BYTES)?,
        );
        let (iv, body) = body.split_first_chunk::<IV_BYTES>()?;
        let payload = Payload { msg: &[body, &tag].concat(), aad: binding.as_bytes() };
        self.cipher.decrypt(&(*iv).into(), payload).ok().map(Zeroizing::new)
    }
}

/// The associated data that ties a ciphertext to its place.
fn binding(owner: &str, pointer: &str) -> String {
    serde_json::json!([owner, pointer]).to_string()
}

/// An error about a state file whose content is wrong.
pub fn damaged(message: impl Into<String>) -> Error {
    Error::new(message)
        .help("restore the state file from git, or from the `.backup` file beside it")
}

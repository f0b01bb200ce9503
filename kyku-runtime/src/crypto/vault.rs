//! Field encryption, under the key of one state file.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::{Error, Json, Result};
use serde_json::json;
use zeroize::Zeroizing;

use super::cipher::{Cipher, IV_BYTES, Key, Plaintext, TAG_BYTES};
use super::meta::{ALGORITHM, DerivedKey, KdfParams, KeyHolder, Keyring, Meta, require};
use super::passphrase::Passphrase;
use super::{mask, random};

pub const PREFIX: &str = "ENC:";
const CHECK_TEXT: &[u8] = b"\"kyku\"";
const CHECK_POINTER: &str = "/encryptionMeta/check";

/// The key of one state file.
pub struct Vault {
    key: Key,
    cipher: Cipher,
    meta: Meta,
    /// The last plaintext and ciphertext at each binding, so that an unchanged secret keeps its ciphertext.
    seen: RefCell<HashMap<String, (Plaintext, String)>>,
}

impl Vault {
    fn new(key: Key, meta: Meta) -> Self {
        Self { cipher: Cipher::new(&key), key, meta, seen: RefCell::default() }
    }

    /// A new key from a passphrase, with a new salt.
    pub fn create(passphrase: &Passphrase) -> Result<Self> {
        let iv = random::bytes::<IV_BYTES>()?;
        let mut derived = DerivedKey {
            algorithm: ALGORITHM.to_owned(),
            kdf: "pbkdf2".to_owned(),
            kdf_params: KdfParams::fresh()?,
            iv: BASE64.encode(iv),
            check: None,
            extra: BTreeMap::new(),
        };
        let vault =
            Self::new(derived.kdf_params.derive(passphrase)?, Meta::Derived(derived.clone()));
        derived.check = Some(vault.encrypt(iv, &vault.binding("", CHECK_POINTER), CHECK_TEXT)?);
        Ok(Self { meta: Meta::Derived(derived), ..vault })
    }

    /// A random data key, which has no holder yet.
    pub fn generate(stack: &str, environment: &str) -> Result<Self> {
        let mut keyring = Keyring {
            algorithm: ALGORITHM.to_owned(),
            stack: stack.to_owned(),
            environment: environment.to_owned(),
            check: String::new(),
            holders: BTreeMap::new(),
            extra: BTreeMap::new(),
        };
        let vault = Self::new(Zeroizing::new(random::bytes()?), Meta::Wrapped(keyring.clone()));
        let binding = vault.binding("", CHECK_POINTER);
        keyring.check = vault.encrypt(random::bytes()?, &binding, CHECK_TEXT)?;
        Ok(Self { meta: Meta::Wrapped(keyring), ..vault })
    }

    /// The key of an existing file, if the passphrase is right.
    pub fn unlock(derived: &DerivedKey, passphrase: &Passphrase) -> Result<Self> {
        require(&derived.algorithm, ALGORITHM)?;
        require(&derived.kdf, "pbkdf2")?;
        let vault =
            Self::new(derived.kdf_params.derive(passphrase)?, Meta::Derived(derived.clone()));
        if derived.check.as_deref().is_some_and(|check| vault.passes(check)) {
            return Ok(vault);
        }
        Err(passphrase.wrong())
    }

    /// The vault of this keyring, if `key` is its data key.
    pub fn with_key(keyring: &Keyring, key: Key) -> Option<Self> {
        let vault = Self::new(key, Meta::Wrapped(keyring.clone()));
        vault.passes(&keyring.check).then_some(vault)
    }

    fn passes(&self, check: &str) -> bool {
        let text = self.decrypt(&self.binding("", CHECK_POINTER), check);
        text.is_some_and(|text| text.as_slice() == CHECK_TEXT)
    }

    pub fn meta(&self) -> &Meta {
        &self.meta
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    /// Lists a holder that has this key, and vouches for it.
    pub fn add_holder(&mut self, name: &str, mut holder: KeyHolder) -> Result<()> {
        let (binding, text) = self.holder_check(name, &holder);
        holder.check = self.encrypt(random::bytes()?, &binding, text.as_bytes())?;
        let Meta::Wrapped(keyring) = &mut self.meta else {
            return Err(Error::new("a key that is derived from a passphrase has no other holder"));
        };
        keyring.holders.insert(name.to_owned(), holder);
        Ok(())
    }

    /// Refuses a holder that was listed by someone without this key. The next data key is wrapped
    /// for all who are listed, so writing one's name into the file would otherwise get one the secrets.
    pub fn check_holder(&self, name: &str, holder: &KeyHolder) -> Result<()> {
        let (binding, text) = self.holder_check(name, holder);
        if self.decrypt(&binding, &holder.check).is_some_and(|it| *it == text.as_bytes()) {
            return Ok(());
        }
        Err(Error::new(format!(
            "the holder `{name}` was not added under this state's key: it comes from a merge across a change of key, or its entry was edited"
        ))
        .help(format!("run `keys remove {name}`, and add it again if it should be a holder")))
    }

    fn holder_check(&self, name: &str, holder: &KeyHolder) -> (String, String) {
        let binding = self.binding("", &format!("/encryptionMeta/holders/{name}/check"));
        (binding, json!([holder.kind, holder.recipient]).to_string())
    }

    /// Encrypts the value at `pointer` in the block of `owner`.
    pub fn seal(&self, owner: &str, pointer: &str, value: &Json) -> Result<String> {
        let binding = self.binding(owner, pointer);
        let text = Zeroizing::new(serde_json::to_vec(value)?);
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
        self.open_unmasked(owner, pointer, sealed).inspect(mask::remember)
    }

    /// For what is encrypted only to keep it out of the file, and may be shown.
    pub fn open_unmasked(&self, owner: &str, pointer: &str, sealed: &str) -> Result<Json> {
        let binding = self.binding(owner, pointer);
        let opened = self
            .decrypt(&binding, sealed)
            .and_then(|text| Some((serde_json::from_slice(&text).ok()?, text)));
        let Some((value, text)) = opened else {
            return Err(Error::new(format!(
                "the ciphertext at {binding} does not open: it was altered, or moved from elsewhere, or it is under another key, as after a merge across a change of key (`keys add`, `keys remove` or `state rekey` on one branch, and a new secret on the other)"
            ))
            .help("restore the state file from git, or from the `.backup` file beside it. After such a merge, take the file whole from the branch that wrote the secret (`git checkout BRANCH -- FILE`), and run the command that changed the key again"));
        };
        self.seen.borrow_mut().insert(binding, (text, sealed.to_owned()));
        Ok(value)
    }

    /// The associated data that ties a ciphertext to its place.
    fn binding(&self, owner: &str, pointer: &str) -> String {
        match &self.meta {
            Meta::Derived(_) => json!([owner, pointer]).to_string(),
            Meta::Wrapped(it) => json!([it.stack, it.environment, owner, pointer]).to_string(),
        }
    }

    fn encrypt(&self, iv: [u8; IV_BYTES], binding: &str, text: &[u8]) -> Result<String> {
        let sealed = self.cipher.encrypt(iv, binding, text)?;
        let (body, tag) = sealed.split_at(sealed.len().saturating_sub(TAG_BYTES));
        Ok(format!("{PREFIX}{}:{}", BASE64.encode(body), BASE64.encode(tag)))
    }

    fn decrypt(&self, binding: &str, sealed: &str) -> Option<Plaintext> {
        let (body, tag) = sealed.strip_prefix(PREFIX)?.split_once(':')?;
        let body = BASE64.decode(body).ok()?;
        let tag = BASE64.decode(tag).ok().filter(|tag| tag.len() == TAG_BYTES)?;
        self.cipher.decrypt(binding, &[body, tag].concat())
    }
}

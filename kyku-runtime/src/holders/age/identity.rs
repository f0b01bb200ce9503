//! The private keys in the file that `--identity` names.

use std::cell::OnceCell;
use std::path::Path;

use age::secrecy::SecretString;
use age::ssh::UnsupportedKey;
use kyku::{Error, Result};
use zeroize::Zeroizing;

use super::{key_file, unusable};
use crate::crypto::cipher::Plaintext;
use crate::crypto::{mask, prompt};

pub(super) const ENCRYPTED_START: &[u8] = b"age-encryption.org/";
const ARMOR_START: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
const PASSPHRASE_VARIABLE: &str = "KYKU_IDENTITY_PASSPHRASE";
/// scrypt then takes 1 GiB, which is four times what `age -p` asks for.
const MAX_WORK_FACTOR: u8 = 20;

pub(in crate::holders) struct Identity {
    file: String,
    /// What the keys come from, if they need a passphrase.
    locked: Option<Locked>,
    keys: OnceCell<Vec<PrivateKey>>,
}

enum Locked {
    Ssh {
        key: age::ssh::EncryptedKey,
        recipient: String,
    },
    /// What `age -p` made of a key file.
    File(Vec<u8>),
}

enum PrivateKey {
    Classic(age::x25519::Identity),
    PostQuantum(Box<age::pq::Identity>),
    Ssh { key: age::ssh::Identity, recipient: String },
}

impl Identity {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = key_file::read(path)?;
        let file = path.display().to_string();
        Self::parse(&file, &bytes).map_err(|error| error.context(format!("cannot use {file}")))
    }

    fn parse(file: &str, bytes: &[u8]) -> Result<Self> {
        let locked =
            |locked| Self { file: file.to_owned(), locked: Some(locked), keys: OnceCell::new() };
        let open = |keys: Vec<_>| Self { file: file.to_owned(), locked: None, keys: keys.into() };
        if bytes.starts_with(ENCRYPTED_START) {
            return Ok(locked(Locked::File(bytes.to_vec())));
        }
        let lines = key_file::lines(bytes)?;
        let text = Zeroizing::new(lines.join("\n") + "\n");
        if text.starts_with(ARMOR_START) {
            return Ok(locked(Locked::File(text.as_bytes().to_vec())));
        }
        if !text.starts_with("-----BEGIN") {
            return age_keys(&lines).map(open);
        }
        let key =
            age::ssh::Identity::from_buffer(text.as_bytes(), None).map_err(|_| not_a_key())?;
        if let age::ssh::Identity::Unsupported(
            UnsupportedKey::EncryptedPem | UnsupportedKey::EncryptedSsh(_),
        ) = key
        {
            return Err(Error::new("it is encrypted in a way that age does not read")
                .help("`ssh-keygen -p -f FILE` saves it in today's format"));
        }
        let recipient =
            age::ssh::Recipient::try_from(key.clone()).map_err(|it| unusable(&it))?.to_string();
        Ok(match key {
            age::ssh::Identity::Encrypted(key) => locked(Locked::Ssh { key, recipient }),
            key => open(vec![PrivateKey::Ssh { key, recipient }]),
        })
    }

    /// Whether this is the public half of one of its keys, or could be while they are locked.
    pub fn may_be(&self, recipient: &str) -> bool {
        match (self.keys.get(), &self.locked) {
            (Some(keys), _) => keys.iter().any(|key| key.recipient() == recipient),
            (None, Some(Locked::Ssh { recipient: own, .. })) => own == recipient,
            (None, _) => true,
        }
    }

    /// Gets its keys ready. False if they need a passphrase, and there is none.
    pub fn unlock(&self, may_ask: bool) -> Result<bool> {
        let (None, Some(locked)) = (self.keys.get(), &self.locked) else { return Ok(true) };
        let passphrase = match std::env::var(PASSPHRASE_VARIABLE) {
            Ok(text) if !text.is_empty() => text,
            _ if may_ask => prompt::hidden("Passphrase of the private key: ")?,
            _ => return Ok(false),
        };
        mask::remember_strong(&passphrase);
        let keys = locked.open(passphrase.into());
        let keys = keys.map_err(|error| error.context(format!("cannot use {}", self.file)))?;
        self.keys.get_or_init(|| keys);
        Ok(true)
    }

    pub fn unwrap(&self, wrapped: &[u8]) -> Option<Plaintext> {
        let opened = self.keys.get()?.iter().find_map(|key| match key {
            PrivateKey::Classic(key) => age::decrypt(key, wrapped).ok(),
            PrivateKey::PostQuantum(key) => age::decrypt(&**key, wrapped).ok(),
            PrivateKey::Ssh { key, .. } => age::decrypt(key, wrapped).ok(),
        });
        opened.map(Zeroizing::new)
    }
}

impl Locked {
    fn open(&self, passphrase: SecretString) -> Result<Vec<PrivateKey>> {
        let wrong = |_| {
            Error::new("the private key's own passphrase is wrong, or the file is damaged")
                .help(format!("type it again, or correct {PASSPHRASE_VARIABLE}"))
        };
        match self {
            Self::Ssh { key, recipient } => {
                let key = key.decrypt(passphrase).map_err(wrong)?.into();
                Ok(vec![PrivateKey::Ssh { key, recipient: recipient.clone() }])
            }
            Self::File(bytes) => {
                let mut identity = age::scrypt::Identity::new(passphrase);
                identity.set_max_work_factor(MAX_WORK_FACTOR);
                let text = Zeroizing::new(age::decrypt(&identity, bytes).map_err(wrong)?);
                age_keys(&key_file::lines(&text)?)
            }
        }
    }
}

impl PrivateKey {
    fn recipient(&self) -> String {
        match self {
            Self::Classic(key) => key.to_public().to_string(),
            Self::PostQuantum(key) => key.to_public().to_string(),
            Self::Ssh { recipient, .. } => recipient.clone(),
        }
    }
}

fn age_keys(lines: &[&str]) -> Result<Vec<PrivateKey>> {
    if lines.is_empty() {
        return Err(not_a_key());
    }
    lines.iter().map(|line| age_key(line)).collect()
}

fn age_key(line: &str) -> Result<PrivateKey> {
    let upper = Zeroizing::new(line.to_ascii_uppercase());
    if let Ok(key) = upper.parse() {
        return Ok(PrivateKey::Classic(key));
    }
    if let Ok(key) = upper.parse() {
        return Ok(PrivateKey::PostQuantum(Box::new(key)));
    }
    if super::parse(line).is_ok() {
        return Err(Error::new("it holds a public key, and only the private one opens state")
            .help("name the private key's file: for an SSH key, the one without `.pub`"));
    }
    Err(not_a_key())
}

fn not_a_key() -> Error {
    Error::new("it is not a private key that Kyku reads, or not all of one")
        .help("name a file from `age-keygen`, or an Ed25519 or RSA key from `ssh-keygen`")
}

//! A state file's `encryptionMeta`, which says how to get its key.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::{Json, Result};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::cipher::Key;
use super::passphrase::Passphrase;
use super::{damaged, random};

pub const ALGORITHM: &str = "aes-256-gcm";
/// The name and the kind of the holder that is a passphrase.
pub const PASSPHRASE: &str = "passphrase";
const ITERATIONS: u32 = 600_000;
/// A file cannot make the derivation take more than a few seconds, nor make it worthless.
const ITERATION_BOUNDS: std::ops::RangeInclusive<u32> = 100_000..=10_000_000;
/// A derivation takes a second on a processor with no SHA instructions, and Kyku's own tests make
/// thousands. Only code can ask for this, and no flag or variable.
const WEAK_ITERATIONS: u32 = 1_000;
pub static HAS_WEAK_KEYS: AtomicBool = AtomicBool::new(cfg!(test));

type Unknown = BTreeMap<String, Json>;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Meta {
    /// Format 2.0.
    Derived(DerivedKey),
    /// Format 3.0.
    Wrapped(Keyring),
}

/// The key is derived from the passphrase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DerivedKey {
    pub algorithm: String,
    pub kdf: String,
    pub kdf_params: KdfParams,
    pub iv: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    #[serde(flatten)]
    pub extra: Unknown,
}

/// The key is random, and wrapped once for each holder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyring {
    pub algorithm: String,
    /// What each ciphertext is bound to. They are repeated here, since a journal has only this.
    pub stack: String,
    pub environment: String,
    pub check: String,
    pub holders: BTreeMap<String, KeyHolder>,
    #[serde(flatten)]
    pub extra: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyHolder {
    pub kind: String,
    /// Its public key, or its key's address. A passphrase has none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub recipient: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kdf_params: Option<KdfParams>,
    /// In base64.
    pub wrapped_key: String,
    /// The kind and the recipient under the data key, which shows that a holder added this one.
    pub check: String,
    #[serde(flatten)]
    pub extra: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KdfParams {
    iterations: u32,
    hash: String,
    salt: String,
    #[serde(flatten)]
    extra: Unknown,
}

/// Written by hand, as `untagged` would not say which field is wrong.
impl<'de> Deserialize<'de> for Meta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let meta = if json.get("kdf").is_none() && json.get("holders").is_some() {
            Keyring::deserialize(json).map(Self::Wrapped)
        } else {
            DerivedKey::deserialize(json).map(Self::Derived)
        };
        meta.map_err(D::Error::custom)
    }
}

impl Meta {
    pub fn has_check(&self) -> bool {
        match self {
            Self::Derived(derived) => derived.check.is_some(),
            Self::Wrapped(_) => true,
        }
    }

    pub fn keyring(&self) -> Option<&Keyring> {
        match self {
            Self::Derived(_) => None,
            Self::Wrapped(keyring) => Some(keyring),
        }
    }

    /// Takes over the fields of `earlier` that this version does not know.
    pub fn keep_unknown_fields(&mut self, earlier: &Meta) {
        let unknown = match earlier {
            Self::Derived(earlier) => &earlier.extra,
            Self::Wrapped(earlier) => &earlier.extra,
        };
        match self {
            Self::Derived(derived) => {
                derived.extra.clone_from(unknown);
                if let Self::Derived(earlier) = earlier {
                    derived.kdf_params.extra.clone_from(&earlier.kdf_params.extra);
                }
            }
            Self::Wrapped(keyring) => {
                keyring.extra.clone_from(unknown);
                // Format 2.0 does not know these names, and so may have kept anything under them.
                keyring
                    .extra
                    .retain(|name, _| !["stack", "environment", "holders"].contains(&&**name));
                for (name, holder) in &mut keyring.holders {
                    if let Some(earlier) = earlier.keyring().and_then(|it| it.holders.get(name)) {
                        holder.extra.clone_from(&earlier.extra);
                    }
                }
            }
        }
    }
}

impl Keyring {
    /// Its holders' names and kinds, for a message.
    pub fn describe_holders(&self) -> String {
        let each = self.holders.iter().map(|(name, holder)| match holder.kind.as_str() {
            PASSPHRASE => format!("`{name}`"),
            kind => format!("`{name}` ({kind})"),
        });
        each.collect::<Vec<_>>().join(", ")
    }
}

impl KdfParams {
    /// With a new salt.
    pub fn fresh() -> Result<Self> {
        Ok(Self {
            iterations: if HAS_WEAK_KEYS.load(Ordering::Relaxed) {
                WEAK_ITERATIONS
            } else {
                ITERATIONS
            },
            hash: "SHA-256".to_owned(),
            salt: BASE64.encode(random::bytes::<16>()?),
            extra: Unknown::new(),
        })
    }

    pub fn derive(&self, passphrase: &Passphrase) -> Result<Key> {
        let Self { iterations, hash, salt, .. } = self;
        require(hash, "SHA-256")?;
        let is_for_tests = *iterations == WEAK_ITERATIONS && HAS_WEAK_KEYS.load(Ordering::Relaxed);
        if !ITERATION_BOUNDS.contains(iterations) && !is_for_tests {
            return Err(damaged(format!(
                "`encryptionMeta` asks for {iterations} iterations; 100,000 to 10,000,000 are allowed"
            )));
        }
        let salt = BASE64
            .decode(salt)
            .map_err(|_| damaged("the salt in `encryptionMeta` is not base64"))?;
        Ok(passphrase.derive_key(&salt, *iterations))
    }
}

/// Refuses the name of an algorithm that is not the `known` one.
pub fn require(name: &str, known: &str) -> Result<()> {
    if name.eq_ignore_ascii_case(known) {
        return Ok(());
    }
    Err(damaged(format!(
        "`encryptionMeta` names {name:?}, which this version of Kyku does not know"
    )))
}

//! The data key, wrapped for a passphrase.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::Result;

use crate::crypto::cipher::{Cipher, Key, key_from};
use crate::crypto::meta::{KdfParams, KeyHolder, PASSPHRASE};
use crate::crypto::passphrase::Passphrase;
use crate::crypto::{damaged, random};

/// It needs no binding: the key's check has one.
const BINDING: &str = "";

pub(super) fn wrap(passphrase: &Passphrase, key: &Key) -> Result<KeyHolder> {
    let kdf_params = KdfParams::fresh()?;
    let cipher = Cipher::new(&kdf_params.derive(passphrase)?);
    Ok(KeyHolder {
        kind: PASSPHRASE.to_owned(),
        kdf_params: Some(kdf_params),
        wrapped_key: BASE64.encode(cipher.encrypt(random::bytes()?, BINDING, key.as_ref())?),
        ..KeyHolder::default()
    })
}

pub(super) fn unwrap(passphrase: &Passphrase, holder: &KeyHolder, wrapped: &[u8]) -> Result<Key> {
    let kdf_params = holder
        .kdf_params
        .as_ref()
        .ok_or_else(|| damaged("the holder `passphrase` has no `kdfParams`"))?;
    let bytes = Cipher::new(&kdf_params.derive(passphrase)?).decrypt(BINDING, wrapped);
    // Nothing tells a wrong passphrase from a damaged wrap, and the first is far more likely.
    bytes.and_then(|bytes| key_from(&bytes)).ok_or_else(|| {
        let wrong = passphrase.wrong();
        kyku::Error::new(format!("{}, unless its wrapped key is damaged", wrong.message()))
            .help(wrong.next_step().unwrap_or_default())
    })
}

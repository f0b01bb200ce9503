//! The detached OpenPGP signature of a `SHA256SUMS` file.

use pgp::composed::{Deserializable, DetachedSignature, SignedPublicKey};
use pgp::packet::{Signature, SignatureType};
use pgp::types::KeyDetails;

/// The id of the one of these armored `keys` that signed `document`.
///
/// A key that has expired counts, as in OpenTofu: old releases are not signed again.
pub fn signer(document: &[u8], signature: &[u8], keys: &[&str]) -> Option<String> {
    let (signatures, _) = DetachedSignature::from_reader_many(signature).ok()?;
    let signatures: Vec<Signature> =
        signatures.map_while(Result::ok).map(|detached| detached.signature).collect();
    // A key that cannot be read signed nothing, and takes nothing from the others.
    let mut keys = keys
        .iter()
        .filter_map(|armor| SignedPublicKey::from_string_many(armor).ok())
        .flat_map(|(keys, _)| keys.map_while(Result::ok));
    let key = keys.find(|key| signatures.iter().any(|it| has_signed(key, it, document)))?;
    Some(key.legacy_key_id().to_string().to_uppercase())
}

fn has_signed(key: &SignedPublicKey, signature: &Signature, document: &[u8]) -> bool {
    // Signatures of other types say nothing about a document.
    let is_of_document =
        matches!(signature.typ(), Some(SignatureType::Binary | SignatureType::Text));
    let is_revocation = |it: &Signature| it.typ() == Some(SignatureType::SubkeyRevocation);
    let mut subkeys =
        key.public_subkeys.iter().filter(|subkey| !subkey.signatures.iter().any(is_revocation));
    is_of_document
        && key.details.revocation_signatures.is_empty()
        && (signature.verify(key, document).is_ok()
            || subkeys.any(|subkey| signature.verify(subkey, document).is_ok()))
}

//! Kyku's key derivation.
//!
//! Generic code is compiled with the settings of the crate that instantiates it, so PBKDF2 has a
//! crate to itself. These lines in an infra crate's `Cargo.toml` make it quick in debug builds:
//!
//! ```toml
//! [profile.dev.package]
//! kyku-kdf = { opt-level = 3 }
//! sha2 = { opt-level = 3 }
//! ```

use zeroize::Zeroizing;

/// PBKDF2-HMAC-SHA-256, with a 256-bit result.
#[inline(never)]
pub fn derive_key(passphrase: &[u8], salt: &[u8], iterations: u32) -> Zeroizing<[u8; 32]> {
    let mut key = Zeroizing::new([0; 32]);
    pbkdf2::pbkdf2_hmac::<sha2::Sha256>(passphrase, salt, iterations, key.as_mut());
    key
}

#[cfg(test)]
mod tests {
    /// The second PBKDF2 vector of RFC 7914, section 11.
    #[test]
    fn matches_the_published_vector() {
        let key = super::derive_key(b"Password", b"NaCl", 80_000);
        assert_eq!(key[..8], [0x4d, 0xdc, 0xd8, 0xf6, 0x0b, 0x98, 0xbe, 0x21]);
    }
}

//! Keys, ciphertext, and deciding what is secret.

pub mod cipher;
pub mod mask;
pub mod meta;
pub mod passphrase;
pub mod prompt;
pub mod random;
pub mod sensitive;
pub mod vault;

use kyku::Error;
use sha2::{Digest, Sha256};

/// An error about a state file whose content is wrong.
pub fn damaged(message: impl Into<String>) -> Error {
    Error::new(message)
        .help("restore the state file from git, or from the `.backup` file beside it")
}

/// The first `chars` hexadecimal digits of the SHA-256 of `bytes`.
pub fn digest(bytes: impl AsRef<[u8]>, chars: usize) -> String {
    hex(&Sha256::digest(bytes), chars)
}

pub fn hex(bytes: &[u8], chars: usize) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).take(chars).collect()
}

/// Hexadecimal text with a letter in place of a first digit, as some clouds want of a label.
pub fn letter_first(hex: &str) -> String {
    let mut chars = hex.chars();
    let first = chars.next().and_then(|first| first.to_digit(16));
    let letter = first
        .and_then(|digit| char::from_digit(if digit < 10 { 10 + digit % 6 } else { digit }, 16));
    letter.into_iter().chain(chars).collect()
}

//! Values from the operating system's random source.

use kyku::{Error, Result};
use rand_core::TryRng;

const ALPHANUMERIC: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const SECRET_CHARS: usize = 32;

pub fn bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::SysRng
        .try_fill_bytes(&mut bytes)
        .map_err(|error| Error::from(error).context("cannot get random bytes"))?;
    Ok(bytes)
}

/// 32 hexadecimal digits, a letter first.
pub fn token() -> Result<String> {
    Ok(super::letter_first(&super::hex(&bytes::<16>()?, 32)))
}

/// Lower-case letters and digits, for the end of a name.
pub fn suffix(chars: usize) -> Result<String> {
    text(36, chars)
}

/// Letters and digits, with one of each class, as database password rules want.
pub fn secret() -> Result<String> {
    loop {
        let secret = text(ALPHANUMERIC.len(), SECRET_CHARS)?;
        let classes = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
        if classes.iter().all(|class| secret.contains(|c| class(&c))) {
            return Ok(secret);
        }
    }
}

/// Uniform over the first `choices` characters: six bits that fall outside them are thrown away.
fn text(choices: usize, chars: usize) -> Result<String> {
    let mut text = String::new();
    while text.len() < chars {
        let picks = bytes::<64>()?
            .map(|byte| usize::from(byte & 63))
            .into_iter()
            .filter(|pick| *pick < choices);
        text.extend(picks.filter_map(|pick| ALPHANUMERIC.get(pick)).map(|byte| char::from(*byte)));
    }
    text.truncate(chars);
    Ok(text)
}

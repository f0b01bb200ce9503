//! SSH public keys.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use md5::{Digest, Md5};

use crate::{Error, Result};

const WHERE_TO_FIND_IT: &str =
    "give the text of the `.pub` file, which starts like \"ssh-ed25519 AAAA\"";

/// An SSH public key. It prints as `algorithm base64`, with no comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    algorithm: String,
    blob: Vec<u8>,
}

impl PublicKey {
    /// Reads the text of a `.pub` file. No error quotes the text, which may be a private key.
    pub fn parse(text: &str) -> Result<Self> {
        if text.contains("PRIVATE KEY--") || text.contains("PuTTY-User-Key-File") {
            return Err(Error::new("this is a private key, which must never leave your machine")
                .help(WHERE_TO_FIND_IT));
        }
        if text.contains("-BEGIN ") || text.contains("- BEGIN ") {
            return Err(Error::new("this key is not in OpenSSH's one-line format").help(
                "convert it with `ssh-keygen -i -f FILE`, adding `-m PKCS8` for a PEM file",
            ));
        }
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let Some(line) = lines.next() else {
            return Err(Error::new("there is no key in this text").help(WHERE_TO_FIND_IT));
        };
        let key = Self::from_line(line).ok_or_else(|| {
            let is_path = line.ends_with(".pub") && !line.contains(' ');
            let what = if is_path { "a file's name, not" } else { "cut short, or is not" };
            Error::new(format!("this is {what} an SSH public key")).help(WHERE_TO_FIND_IT)
        })?;
        if lines.next().is_some() {
            return Err(Error::new("this text has more than one line with a key")
                .help("declare one `SshKey` for each key"));
        }
        Ok(key)
    }

    fn from_line(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let (algorithm, blob) = (words.next()?, STANDARD.decode(words.next()?).ok()?);
        // The blob is a run of fields, each after its length. The first repeats the algorithm.
        let (mut fields, mut rest) = (Vec::new(), blob.as_slice());
        while let Some((length, tail)) = rest.split_first_chunk() {
            let (field, tail) =
                tail.split_at_checked(u32::from_be_bytes(*length).try_into().ok()?)?;
            fields.push(field);
            rest = tail;
        }
        let is_whole = rest.is_empty() && fields.len() > 1;
        (is_whole && fields.first() == Some(&algorithm.as_bytes()))
            .then(|| Self { algorithm: algorithm.to_owned(), blob: blob.clone() })
    }

    /// Its algorithm, such as `ssh-ed25519`.
    pub fn algorithm(&self) -> &str {
        &self.algorithm
    }

    /// Its MD5 fingerprint, as pairs of hex digits between colons.
    pub fn fingerprint(&self) -> String {
        let pairs: Vec<_> = Md5::digest(&self.blob).iter().map(|it| format!("{it:02x}")).collect();
        pairs.join(":")
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.algorithm, STANDARD.encode(&self.blob))
    }
}
